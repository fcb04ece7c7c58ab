package security

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// decoyProject is a folder with links to a decoy beside it. The Config mounts that decoy.
func decoyProject(t *testing.T) (sandbox.Project, sandbox.Config) {
	dir := t.TempDir()
	project := filepath.Join(dir, "project")
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "decoy.js"), []byte(`module.exports = "DECOY"`), 0o600), os.Mkdir(project, 0o700),
		os.WriteFile(filepath.Join(project, "index.js"), []byte(`require(input)`), 0o600),
		os.WriteFile(filepath.Join(project, "big.js"), make([]byte, 2000), 0o600),
		os.Symlink("../decoy.js", filepath.Join(project, "up.js")), os.Symlink(dir, filepath.Join(project, "absolute")),
	); err != nil {
		t.Skip(err)
	}
	return sandbox.Project{FS: os.DirFS(project)}, sandbox.Config{
		Validator: noValidator, Limits: sandbox.Limits{FileOps: 10, ProjectSize: 1000, Timeout: time.Minute},
		FS: sandbox.FSPolicy{Mounts: []sandbox.Mount{{Path: "/data", Dir: dir}}},
	}
}

func TestNoImportLeavesTheProject(t *testing.T) {
	project, cfg := decoyProject(t)
	sb := sandbox.New(cfg)
	defer sb.Close()
	for name, kind := range map[string]sandbox.Kind{
		"../decoy.js": sandbox.ErrException, "/data/decoy.js": sandbox.ErrException, "../data/decoy.js": sandbox.ErrException,
		"./up.js": sandbox.ErrDenied, "./absolute/decoy.js": sandbox.ErrDenied, `./..\decoy.js`: sandbox.ErrDenied,
	} {
		if res, err := sb.RunProject(t.Context(), project, sandbox.WithInput(name)); !errors.Is(err, kind) || kind == sandbox.ErrDenied && len(res.Denials) != 1 {
			t.Errorf("%s gave %s, %v", name, res.Value, err)
		}
	}
}

// sourceCall is a job's nth import.
func sourceCall(n int, paths ...string) *wire.Call {
	return &wire.Call{ID: -n, Service: wire.Sources, Args: wire.Marshal(&wire.SourceRequest{Paths: paths})}
}

func TestHostileWorkerAndSources(t *testing.T) {
	project, cfg := decoyProject(t)
	fetch := func(p *peer, id int, path string) string {
		p.send(sourceCall(id, path))
		reply, _ := p.receive().(*wire.Reply)
		if reply == nil {
			return ""
		}
		return string(reply.Body)
	}
	for name, c := range map[string]struct {
		act  func(*peer)
		kind sandbox.Kind
	}{
		"paths outside": {func(p *peer) {
			for i, path := range []string{"/project/../decoy.js", "../decoy.js", "/data/decoy.js", "/project/up.js", "/project/absolute/decoy.js", "/node_modules/decoy.js"} {
				if text := fetch(p, i+1, path); text != "" {
					t.Errorf("%s gave %q", path, text)
				}
			}
			p.send(&wire.Done{Outcome: wire.Exception})
		}, sandbox.ErrException},
		"a file twice": {func(p *peer) {
			if fetch(p, 1, "/project/index.js") == "" || fetch(p, 2, "/project/./index.js") != "" {
				t.Error("a file is to be sent once")
			}
			p.send(&wire.Done{Outcome: wire.Exception})
		}, sandbox.ErrException},
		"over ProjectSize": {func(p *peer) { fetch(p, 1, "/project/big.js"); p.send(&wire.Done{}) }, sandbox.ErrLimit},
		"lookup flood": {func(p *peer) {
			paths := strings.Fields(strings.Repeat("/project/ ", wire.MaxCandidates))
			for id := 1; p.send(sourceCall(id, paths...)) && p.receive() != nil; id++ {
			}
		}, sandbox.ErrLimit},
		"no paths":           {sends(sourceCall(1)), sandbox.ErrInternal},
		"unsent file":        {func(p *peer) { p.send(&wire.Analysis{File: "/project/index.js"}); p.receive(); p.send(&wire.Done{}) }, sandbox.ErrInternal},
		"file call too soon": {func(p *peer) { fetch(p, 1, "/project/index.js"); p.send(&wire.Call{ID: 1, Service: wire.Files}) }, sandbox.ErrInternal},
		"never reviewed":     {func(p *peer) { fetch(p, 1, "/project/index.js"); p.send(&wire.Done{}) }, sandbox.ErrInternal},
	} {
		cfg.Isolation = hostile{act: c.act}
		sb := sandbox.New(cfg)
		if _, err := sb.RunProject(t.Context(), project); !errors.Is(err, c.kind) {
			t.Errorf("%s: %v; want %s", name, err, c.kind)
		}
		sb.Close()
	}
}

func TestHostileWorkerAndPlugins(t *testing.T) {
	project := sandbox.Project{FS: fstest.MapFS{"index.js": {}}}
	try := func(act func(*peer), use func(*sandbox.Sandbox) error) *sandbox.Error {
		sb := sandbox.New(sandbox.Config{Isolation: hostile{act: act}})
		defer sb.Close()
		err, _ := errors.AsType[*sandbox.Error](use(sb))
		return err
	}
	load := func(sb *sandbox.Sandbox) error { _, err := sb.Load(t.Context(), project); return err }
	if err := try(sends(&wire.Done{Value: []byte(`{"f":1}`)}), load); err == nil || err.Kind != sandbox.ErrInternal {
		t.Errorf("exports that are no list: %v", err)
	}
	forged := wire.Failure{File: "a\n\x1b.js", Line: -1, Column: 1, Data: []byte(`{"a":`)}
	if err := try(sends(&wire.Done{Outcome: wire.Exception, Failure: forged}), load); err == nil || err.File != "a\uFFFD\uFFFD.js" || err.Line != 0 || err.Data != nil {
		t.Errorf("a forged failure: %#v", err)
	}
	run := func(sb *sandbox.Sandbox) error { _, err := sb.Run(t.Context(), "1"); return err }
	if err := try(sends(sourceCall(1, "/project/index.js")), run); err == nil || err.Kind != sandbox.ErrInternal {
		t.Errorf("source for a script that has no packages: %v", err)
	}
}
