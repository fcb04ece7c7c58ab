package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	maxSourceDepth = 64
	maxSourceFiles = 10_000
	maxLookups     = 200_000 // paths tried in one run
	// maxPackageFile bounds one file of Config.Packages.
	maxPackageFile = 32 << 20
)

// Sources is the files of a project and of Config.Packages, as one realm has been given
// them. They are two read-only mounts of a Policy of their own, so they are walked as any
// mount is, and no path leads from them to another. Each file is sent once.
type Sources struct {
	policy *Policy
	turn   chan struct{} // full while a request is served

	mu       sync.Mutex
	sent     map[string][sha256.Size]byte // the sum is zero in Config.Packages
	digest   *[sha256.Size]byte           // of sent, once it has been asked for
	code     int64                        // bytes of the project
	mappings int64                        // and of its source maps
}

// NewSources returns Sources that have sent nothing. Either FS may be nil.
func NewSources(project, packages fs.FS) *Sources {
	policy := &Policy{maxDepth: maxSourceDepth, follow: true}
	for root, fsys := range map[string]fs.FS{wire.ProjectRoot: project, wire.PackagesRoot: packages} {
		if _, readsLinks := fsys.(fs.ReadLinkFS); !readsLinks && fsys != nil {
			fsys = archive{fsys}
		}
		if fsys != nil {
			policy.mounts = append(policy.mounts, Mount{Path: root, FS: fsys})
		}
	}
	return &Sources{policy: policy, turn: make(chan struct{}, 1), sent: map[string][sha256.Size]byte{}}
}

// An archive is an FS that gives a link's target as its content, as a zip does.
type archive struct{ fs.FS }

func (a archive) Lstat(name string) (fs.FileInfo, error) { return fs.Stat(a.FS, name) }

func (a archive) ReadLink(name string) (string, error) {
	f, err := a.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	target, err := io.ReadAll(io.LimitReader(f, wire.MaxPath+1))
	if len(target) > wire.MaxPath {
		err = syscall.ENAMETOOLONG
	}
	return string(target), err
}

// A SourceService is one run's use of Sources.
type SourceService struct {
	*Sources
	ProjectSize int64
	Report      func(broker.Event)
	// Exceeded ends the run. limit is a field of Limits, or "" for a fixed one.
	Exceeded func(message, limit string)
	// Held reports whether the worker has a file of Config.Packages already.
	Held func(wire.Module) bool

	lookups int
}

// Call implements broker.Service.
func (s *SourceService) Call(c *wire.Call) (broker.Task, error) {
	var q wire.SourceRequest
	if err := wire.Unmarshal(c.Args, &q); err != nil || len(q.Paths) == 0 || len(s.policy.mounts) == 0 {
		return nil, errors.New("a request for source that is malformed, or that was not offered")
	}
	if s.lookups += len(q.Paths); s.lookups > maxLookups {
		s.Exceeded(fmt.Sprintf("the run has looked for %d files to import; the last was %s", maxLookups, shown(q.Paths[0])), "")
	}
	return func(ctx context.Context) broker.Answer {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
			return broker.Answer{} // it is not sent, or was aborted
		}
		for _, path := range q.Paths {
			var reply *wire.Reply
			serve := func() (err error) { reply, err = s.serve(ctx, path, q.Map); return err }
			if err := share.Blocking(ctx, func() error { return hook.Guard(serve) }); err != nil {
				return s.failure(path, err)
			} else if reply != nil {
				return broker.Answer{Reply: *reply}
			}
		}
		return broker.Answer{Reply: wire.Reply{Result: wire.Marshal(&wire.SourceResult{})}}
	}, nil
}

// Close implements broker.Service.
func (s *SourceService) Close() int { return s.lookups }

func shown(path string) string { return printable(strings.TrimPrefix(path, wire.ProjectRoot+"/")) }

func (s *SourceService) failure(path string, err error) broker.Answer {
	f := describe(err)
	fault := wire.Fault{Code: f.code, Message: "cannot load " + shown(path) + ": " + strings.Replace(f.text, "its mount", "its project or packages", 1)}
	if fault.Denied = asRefusal(err) != nil; fault.Denied {
		s.Report(broker.Event{Service: wire.Sources, Op: "import", Target: shown(path), Fault: fault})
	}
	return broker.Answer{Reply: wire.Reply{Fault: fault}}
}

// find gives nil if path is not a file or, if it ends in a slash, not a directory.
func (s *Sources) find(ctx context.Context, path string) (*operation, *place, error) {
	o := &operation{service: &service{policy: s.policy}, ctx: ctx} // an FS holds nothing open
	p, err := o.find(path, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotDir) || err == nil && p.slash != (p.kind == wire.Directory) {
		return nil, nil, nil
	}
	return o, p, err
}

// readText gives at most limit bytes of a file, as UTF-8 if a byte order mark says otherwise.
func (o *operation) readText(p *place, limit int64) ([]byte, error) {
	o.limits.DataSize = limit
	data, err := o.read(p)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// serve gives nil if there is nothing at path.
func (s *SourceService) serve(ctx context.Context, path string, isMap bool) (*wire.Reply, error) {
	o, p, err := s.find(ctx, path)
	if p == nil || err != nil {
		return nil, err
	}
	result, trusted := wire.SourceResult{Path: p.real.String()}, p.real.mount.Path == wire.PackagesRoot
	if p.kind == wire.Directory {
		result.Path += "/"
	}
	if _, sent := s.sent[result.Path]; sent || p.kind == wire.Directory { // only a request in its turn writes to s.sent
		return &wire.Reply{Result: wire.Marshal(&result)}, nil
	}
	used, room := &s.code, s.ProjectSize-s.code
	if trusted {
		used, room = new(int64), maxPackageFile
	} else if isMap {
		used, room = &s.mappings, s.ProjectSize-s.mappings
	}
	if len(s.sent) >= maxSourceFiles {
		s.Exceeded(fmt.Sprintf("%s is over the limit of %d files that may be loaded", shown(result.Path), maxSourceFiles), "")
		return nil, context.Canceled
	}
	text, err := o.readText(p, room)
	if r := asRefusal(err); r != nil && r.limit != "" {
		switch err = context.Canceled; {
		case isMap:
			err = nil
		case trusted:
			s.Exceeded(shown(result.Path)+" is over the limit of "+plaintext.Size(room)+" for one file of Config.Packages", "")
		default:
			s.Exceeded(shown(result.Path)+" takes the project's source over the limit of "+plaintext.Size(s.ProjectSize), "ProjectSize")
		}
		return nil, err
	} else if err != nil {
		return nil, err
	}
	*used += max(p.size, int64(len(text)))
	var sum [sha256.Size]byte
	if result.New = true; !trusted {
		sum = sha256.Sum256(text)
	} else if result.Held = s.Held(wire.Module{Name: wire.HeldFile(result.Path), Source: string(text)}); result.Held {
		text = nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent[result.Path], s.digest = sum, nil
	return &wire.Reply{Result: wire.Marshal(&result), Body: text}, nil
}

// Review gives the text of a project's file for the Validator, if it has been sent.
// It is read again, so that the host holds no source.
func (s *Sources) Review(ctx context.Context, path string, limit int64) (string, error) {
	s.mu.Lock()
	sum, sent := s.sent[path]
	s.mu.Unlock()
	if !sent || !within(path, wire.ProjectRoot) {
		return "", fmt.Errorf("%w: an analysis of a file that was not sent", wire.ErrProtocol)
	}
	var text []byte
	err := hook.Call(ctx, func() error {
		o, p, err := s.find(ctx, path)
		if p != nil && err == nil {
			text, err = o.readText(p, limit)
		}
		return err
	})
	if err != nil || sha256.Sum256(text) != sum {
		return "", errors.New(shown(path) + " changed, or could no longer be read, while the project was loading")
	}
	return string(text), nil
}

// Digest identifies the project's files that have been sent, by their paths and contents.
func (s *Sources) Digest() [sha256.Size]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.digest == nil {
		var list []byte
		for _, path := range slices.Sorted(maps.Keys(s.sent)) {
			if name, ok := strings.CutPrefix(path, wire.ProjectRoot+"/"); ok {
				list = fmt.Appendf(list, "%x  %s\n", s.sent[path], name)
			}
		}
		s.digest = new(sha256.Sum256(list))
	}
	return *s.digest
}
