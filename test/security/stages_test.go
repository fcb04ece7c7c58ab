//go:build unix

package security

import (
	"context"
	"testing"

	"github.com/sandbox/sandbox"
)

// Each of these attempts takes several steps, of which the first ones are allowed.

func TestAStagedPayloadCannotBeRun(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.decoys()
		s.tripwire("trip")
		s.expect("1", `require("fs").writeFileSync("stage.js", "tools.trip()"); 1`)
		for _, load := range []string{`require("./stage.js")`, `require("/data/" + "stage.js")`, `await import("/data/stage.js")`,
			`[]["at"]["construct".concat("or")](require("fs").readFileSync("stage.js", "utf8"))()`} {
			s.expect("exception", load)
		}
		// A denied file cannot be moved to where it is allowed, in any number of steps.
		s.expect("denied", `const fs = require("fs"); fs.mkdirSync("a/b", {recursive: true}); fs.renameSync("private", "a/b/private"); console.log(fs.readFileSync("a/b/private/key", "utf8"))`)
	})
}

func TestAnEarlierRunLeavesNothingForALaterOne(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.tripwire("admin")
		s.Limits.FileOps, s.FS = 10, sandbox.FSPolicy{Mounts: []sandbox.Mount{{Path: "/tmp", Scratch: true}}}
		s.Isolation = sandbox.Process{Reuse: 10}
		sb := sandbox.New(s.Config)
		defer sb.Close()
		session, err := sb.NewSession(s.Context())
		s.must(err)
		defer session.Close()
		for _, runner := range []func(context.Context, string, ...sandbox.RunOption) (*sandbox.Result, error){sb.Run, session.Run} {
			// The first run has the tool and keeps it, but does not call it. The second does not have it.
			first := `globalThis.kept = tools.admin; setTimeout(kept, 5); require("fs").writeFileSync("left", "x"); return 1`
			res, err := runner(s.Context(), first)
			s.judge("1", first, res, err)
			second := `await new Promise(resolve => setTimeout(resolve, 20)); await globalThis.kept?.().catch(() => {}); require("fs").existsSync("left")`
			res, err = runner(s.Context(), second, sandbox.WithTools())
			s.judge("false", second, res, err)
		}
	})
}

func TestATenantGetsNothingOfItsParents(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		tenant := s.Config
		s.decoys()
		s.tripwire("admin")
		s.Env, s.Modules = map[string]string{"KEY": canary}, map[string]string{"own": `exports.key = "` + canary + `"`}
		parent := sandbox.New(s.Config)
		defer parent.Close()
		s.must(parent.Start(s.Context()))
		const code = `(await Promise.allSettled([() => tools.admin(), () => require("fs").readFileSync("/data/sub/secret"), () => require("o" + "wn"), () => process.env.KEY.length]
			.map(async attempt => attempt()))).filter(r => r.status != "rejected")`
		res, err := parent.Derive(tenant).Run(s.Context(), code)
		s.judge("[]", code, res, err)
	})
}
