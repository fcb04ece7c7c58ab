package files

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sandbox/sandbox/internal/wire"
)

type watchedFS struct {
	fstest.MapFS
	lookup func()
}

func (w watchedFS) Lstat(name string) (fs.FileInfo, error) { w.lookup(); return w.MapFS.Lstat(name) }

func TestAWalkEndsWithItsRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	lookups := 0
	maze := watchedFS{fstest.MapFS{"d/f": {}, "link": {Mode: fs.ModeSymlink, Data: []byte(strings.Repeat("d/../", 800) + "none")}}, func() {
		if lookups++; lookups == 10 {
			cancel()
		}
	}}
	s := &SourceService{Sources: NewSources(maze, nil)}
	task, err := s.Call(&wire.Call{Args: wire.Marshal(&wire.SourceRequest{Paths: slices.Repeat([]string{"/project/link"}, wire.MaxCandidates)})})
	if err != nil {
		t.Fatal(err)
	}
	if task(ctx); lookups != 10 {
		t.Errorf("%d lookups after the run had ended", lookups-10)
	}
}
