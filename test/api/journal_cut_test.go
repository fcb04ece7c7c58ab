package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

var (
	cutScripts = flag.Int("cut-scripts", 3, "how many generated scripts are cut at every entry")
	kills      = flag.Int("kills", 10, "how many times a host is killed")
)

// generate writes a script in which every call carries all that the script has seen so far. So an
// attempt that sees anything else, or in another order, diverges. It returns what its effects gave.
func generate(seed uint64) string {
	r, n := rand.New(rand.NewPCG(seed, 1)), 0
	var step func(depth int) string
	step = func(depth int) string {
		n++
		several := func() string { return step(depth+1) + ", " + step(depth+1) + ", " + step(depth+1) }
		kind := r.IntN(12)
		if depth == 0 {
			kind = 9 + r.IntN(3)
		} else if depth > 1 {
			kind = r.IntN(9)
		}
		return []func() string{
			func() string { return fmt.Sprintf(`effect("charge", %d)`, n) },
			func() string { return fmt.Sprintf(`effect("put", %d)`, n) },
			func() string { return fmt.Sprintf(`tools.get([%d, seen]).then(() => see(%[1]d))`, n) },
			func() string { return fmt.Sprintf(`sleep(%d).then(() => see(Date.now()))`, r.IntN(4)) },
			func() string { return `see([Math.random(), crypto.randomUUID(), performance.now()])` },
			func() string {
				return `fs.promises.appendFile("/tmp/log", seen).then(() => see(fs.readFileSync("/tmp/log", "utf8")))`
			},
			func() string {
				return fmt.Sprintf(`fs.promises.appendFile("/out/log", "%d\n").then(() => done.push("line %[1]d"), cutOff)`, n)
			},
			func() string { return fmt.Sprintf(`copy(%d)`, n) },
			func() string { return `new Promise(setImmediate).then(() => console.log("printed", see(0)))` },
			func() string { return "Promise.all([" + several() + "])" },
			func() string { return "race([" + several() + "])" },
			func() string {
				return "Promise.resolve(" + step(depth+1) + ").then(() => Promise.all([" + several() + "]))"
			},
		}[kind]()
	}
	return `import fs from "node:fs"; import {createHash} from "node:crypto"; import {setTimeout as sleep} from "node:timers/promises"
let seen = ""; const done = [], losers = []
const see = v => seen = createHash("md5").update(seen + JSON.stringify(v)).digest("hex")
const cutOff = e => { if (e.code != "ERR_CUT_OFF") throw e; see(e.code) }
const effect = (tool, n) => tools[tool]([n, seen]).then(() => { done.push(tool + " " + n); see(n) }, cutOff)
const race = all => (losers.push(...all), Promise.race(all.map((p, i) => Promise.resolve(p).then(() => i))).then(see))
async function copy(n) {
	const from = await fs.promises.open("/out/source"), to = await fs.promises.open("/out/copy" + n, "w")
	for (let i = 0; i < 2; i++) await to.write((await from.read(Buffer.alloc(2), 0, 2)).buffer)
	await from.close(); await to.close().then(() => done.push("copy " + n), cutOff)
}
await ` + step(0) + "\nawait " + step(0) + `
for (let n = -1; n < losers.length;) { n = losers.length; await Promise.all(losers) }
return done`
}

// durableConfig has tools that write their effects to dir/effects, which a kill does not lose.
func durableConfig(dir string) sandbox.Config {
	cfg := roomy()
	cfg.Limits.FileOps, cfg.Limits.Memory = 1000, 128<<20
	cfg.FS.Mounts = []sandbox.Mount{{Path: "/out", Dir: dir, Writable: true}, {Path: "/tmp", Scratch: true}}
	for _, name := range []string{"charge", "put", "get"} {
		cfg.Tools = append(cfg.Tools, sandbox.Tool{Name: name, Idempotent: name == "put", ReadOnly: name == "get",
			Call: func(ctx context.Context, in json.RawMessage) (json.RawMessage, error) {
				time.Sleep(rand.N(time.Millisecond)) // so that replies come in any order
				info, _ := sandbox.RunInfoFrom(ctx)
				n, seen, _ := strings.Cut(strings.Trim(string(in), "[]"), ",")
				f, err := os.OpenFile(filepath.Join(dir, "effects"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
				if err == nil {
					_, err = fmt.Fprintln(f, name, n, seen, info.CallKey)
					err = errors.Join(err, f.Close())
				}
				return nil, err
			}})
	}
	return cfg
}

func durableDir(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range map[string]string{"source": "abcd", "effects": "", "log": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// checkEffects finishes the run, and checks that each effect was made once, under one key.
func checkEffects(t *testing.T, sb *sandbox.Sandbox, dir, code string, j sandbox.Journal) {
	t.Helper()
	res, err := sb.Run(t.Context(), code, sandbox.WithJournal(j))
	var done []string
	if err != nil || res.Decode(&done) != nil {
		t.Fatalf("%v\n%s", err, code)
	}
	wantValue(t, sb, code, string(res.Value), sandbox.WithReplay(j))
	made, keys := map[string]string{}, map[string]string{}
	for line := range strings.Lines(readFile(t, filepath.Join(dir, "effects"))) {
		f := strings.Fields(line)
		call, again := f[0]+" "+f[1], made[f[0]+" "+f[1]]
		if again != "" && (f[0] == "charge" || f[0] == "put" && again != line) || keys[f[3]] != "" && keys[f[3]] != line {
			t.Errorf("%q after %q and %q", line, again, keys[f[3]])
		}
		made[call], keys[f[3]] = line, line
	}
	for n := range strings.FieldsSeq(readFile(t, filepath.Join(dir, "log"))) {
		if made["line "+n] != "" {
			t.Errorf("line %s was appended twice", n)
		}
		made["line "+n] = n
	}
	for _, call := range done {
		if n, ok := strings.CutPrefix(call, "copy "); ok && readFile(t, filepath.Join(dir, "copy"+n)) != "abcd" || !ok && made[call] == "" {
			t.Errorf("the script was told that %s was done", call)
		}
	}
}

func TestARunCanBeCutAtEveryEntry(t *testing.T) {
	parent := open(t, roomy())
	for seed := range uint64(*cutScripts) {
		code := generate(seed)
		for at, cut := 1, true; cut && !t.Failed(); at++ {
			dir, j := durableDir(t), &memoryJournal{failAt: at, keep: (at+int(seed))%2 == 0}
			sb := parent.Derive(durableConfig(dir))
			_, err := sb.Run(t.Context(), code, sandbox.WithJournal(j))
			if cut = errors.Is(err, errFull); err != nil && !cut {
				t.Fatalf("seed %d: %v\n%s", seed, err, code)
			}
			if checkEffects(t, sb, dir, code, &memoryJournal{entries: j.snapshot()}); t.Failed() {
				t.Logf("seed %d, cut at %d", seed, at)
			}
		}
	}
}

// A tellingJournal says when it is about to append, so that the kill comes at such a moment.
type tellingJournal struct{ sandbox.Journal }

func (j tellingJournal) Append(ctx context.Context, index int, entry []byte) error {
	fmt.Println("append")
	return j.Journal.Append(ctx, index, entry)
}

func TestAHostCanBeKilled(t *testing.T) {
	if dir := os.Getenv("DURABLE_DIR"); dir != "" {
		j := tellingJournal{sandbox.FileJournal(filepath.Join(dir, "journal"))}
		if _, err := open(t, durableConfig(dir)).Run(t.Context(), os.Getenv("DURABLE_CODE"), sandbox.WithJournal(j)); err != nil {
			t.Fatal(err)
		}
		return
	}
	r := rand.New(rand.NewPCG(1, 2))
	for seed, left := uint64(100), *kills; left > 0; seed++ {
		dir, code := durableDir(t), generate(seed)
		for killed := true; killed && left > 0; {
			host := exec.Command(os.Args[0], "-test.run=^TestAHostCanBeKilled$")
			host.Env = append(os.Environ(), "DURABLE_DIR="+dir, "DURABLE_CODE="+code)
			out, _ := host.StdoutPipe()
			if err := host.Start(); err != nil {
				t.Fatal(err)
			}
			var said []string
			for lines, n := bufio.NewScanner(out), 1+r.IntN(8); len(said) < n && lines.Scan(); {
				said = append(said, lines.Text())
			}
			time.Sleep(time.Duration(r.IntN(1500)) * time.Microsecond) // not a wait, but where the kill falls
			_ = host.Process.Kill()
			_ = host.Wait()
			if killed = !slices.Contains(said, "PASS"); killed && said[len(said)-1] != "append" {
				t.Fatal(said)
			} else if killed {
				left--
			}
		}
		checkEffects(t, open(t, durableConfig(dir)), dir, code, sandbox.FileJournal(filepath.Join(dir, "journal")))
	}
}

var suspendedRuns = flag.Int("suspended", 20, "how many runs are suspended at once")

func TestSuspendedRunsHoldNothing(t *testing.T) {
	cfg := roomy()
	cfg.Isolation = sandbox.Process{Spares: sandbox.None}
	sb := open(t, cfg)
	for range *suspendedRuns {
		wantError(t, sb, `await new Promise(done => setTimeout(done, 1e9))`, sandbox.ErrSuspended, sandbox.WithJournal(new(memoryJournal)))
	}
	for sb.Stats().Workers > 0 { // the last is reaped in the background
		time.Sleep(time.Millisecond)
	}
	if s := sb.Stats(); s.ReservedMemory != 0 || s.Running+s.AwaitingApproval != 0 || s.Runs["suspended"] != int64(*suspendedRuns) {
		t.Errorf("%+v", s)
	}
}
