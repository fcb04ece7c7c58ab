package api

import "testing"

// Globals are made on first use, which no script may notice. The values are Node's.
func TestGlobalsBeforeTheirFirstRead(t *testing.T) {
	cfg := roomy()
	cfg.Modules = map[string]string{
		"polyfill": `"use strict"; WeakSet = 1; setTimeout = 2`,
		"umd":      `module.exports = (function () { return this })().hasOwnProperty("Map")`,
	}
	sb := open(t, cfg)
	const g = `const g = (function () { return this })();`
	for code, want := range map[string]string{
		`"use strict"; Map = 1; fetch = 2; [Map, fetch]`:                                             `[1,2]`,
		`import "fs"; [Set, {a: Date, b: URL = 3}, ...Proxy] = [1, {a: 2}]; [Set, Date, URL, Proxy]`: `[1,2,3,[]]`,
		`"use strict"; for (Promise of [1]); Promise`:                                                `1`,
		`require("polyfill"); [WeakSet, setTimeout]`:                                                 `[1,2]`,
		`require("umd")`: `true`,
		`Map = 1; Object.keys(globalThis).includes("Map")`:                                `false`,
		`delete Map; typeof Map`:                                                          `"undefined"`,
		g + `[g.hasOwnProperty("Map"), typeof Object.getOwnPropertyDescriptor(g, "Set")]`: `[true,"object"]`,
		g + `delete g.Promise; typeof Promise`:                                            `"undefined"`,
		g + `Object.defineProperty(g, "Map", {value: 3}); g.Map = 4; Map`:                 `4`,
	} {
		wantValue(t, sb, code, want)
		session := openSession(t, sb)
		wantValue(t, session, code, want)
		session.Close()
	}
}

func TestAValuesThenIsReadOnce(t *testing.T) {
	sb := open(t, roomy())
	for _, form := range []string{"", "return ", "export default ", "await 0; "} {
		wantValue(t, sb, `let n = 0; `+form+`({five: 5, get then() { return n++ ? undefined : function (resolve) { resolve(this.five) } }})`, `5`)
		wantValue(t, sb, `process.on("uncaughtException", () => {}); `+form+`({get then() { throw new Error("x") }})`, `null`)
	}
}
