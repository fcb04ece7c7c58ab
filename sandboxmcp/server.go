package sandboxmcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/approval"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	defaultMaxResult = 32 << 10
	leastMaxResult   = 2 << 10

	// These are the defaults of sandbox.Admission.
	defaultApprovalWait = 5 * time.Minute
	defaultSessionIdle  = 10 * time.Minute
)

// ServerOptions adjusts a [Server]. The zero value is ready to use.
type ServerOptions struct {
	// Client's tools are added to Config.Tools, and followed as they change. The
	// Server does not close it.
	Client *Client
	// MaxResult is the most bytes of text in one tool result. Zero means 32 KiB,
	// and the least is 2 KiB.
	MaxResult int
	// Version is what the server tells clients that it is. Empty means "devel".
	Version string
	// Ask has the user approve some tool calls. Nil means none.
	Ask *AskOptions
}

// AskOptions says which tool calls are put to the client's user, through MCP elicitation. They
// are denied if the user does not accept within Admission.ApprovalWait, or cannot be asked.
type AskOptions struct {
	// Tools are globs of full names, as for [path.Match], such as "shop.delete_*". They hold for
	// ReadOnly tools too, and after Config.Approve. One that matches no tool is an error, unless
	// the Client has no tool of that server yet. That server's tools are then left out until it
	// matches one.
	Tools []string
	// StateDir is a folder that replicas on stateless HTTP share, so that any of them can take an
	// answer. Runs that may ask then have a journal in it, so no script or other user may reach
	// it. Empty means that a run waits in this process, and that others refuse its answer.
	StateDir string
}

// A Server offers a sandbox to MCP clients, as the tools execute and
// search_tools. It is safe for concurrent use.
type Server struct {
	mcp       *mcp.Server
	root      *sandbox.Sandbox // owns the workers
	config    sandbox.Config   // for Derive
	limits    sandbox.Limits   // with the defaults filled in
	maxResult int
	secrets   *redact.Redactor
	relayed   *redact.Redactor // for what upstreams say to the user
	client    *Client          // may be nil
	logger    *slog.Logger
	upstream  func() ([]sandbox.Tool, uint64)
	sessions  namedSessions

	ask          approval.Globs
	approvalWait time.Duration
	sealer       sealer
	parked       parkedRuns
	state        *stateFolder // nil without AskOptions.StateDir

	mu       sync.Mutex
	current  *toolset
	unproven approval.Globs // those of ask that have never matched a tool
}

// A toolset is the policy under one version of the upstream tools. A call keeps
// the one that it started with.
type toolset struct {
	version uint64
	sandbox *sandbox.Sandbox
	tools   *tools.Set
}

// NewServer returns a Server whose scripts run under cfg, which must not be
// changed afterwards. It starts nothing.
//
// The caller of a run, for Admission and the audit trail, is the UserID of the
// request's auth.TokenInfo, if it has one.
func NewServer(cfg sandbox.Config, opts ServerOptions) (*Server, error) {
	upstream := func() ([]sandbox.Tool, uint64) { return nil, 0 }
	if opts.Client != nil {
		upstream = opts.Client.snapshot
	}
	return newServer(cfg, opts, upstream)
}

func newServer(cfg sandbox.Config, opts ServerOptions, upstream func() ([]sandbox.Tool, uint64)) (*Server, error) {
	if opts.MaxResult != 0 && opts.MaxResult < leastMaxResult {
		return nil, fmt.Errorf("sandboxmcp: ServerOptions.MaxResult is %d; the least is %d", opts.MaxResult, leastMaxResult)
	}
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	s := &Server{
		mcp: mcp.NewServer(&mcp.Implementation{Name: "sandbox", Version: cmp.Or(opts.Version, "devel")},
			&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{}}),
		root: sandbox.New(cfg), config: cfg, limits: describedLimits(cfg.Limits),
		maxResult:    cmp.Or(opts.MaxResult, defaultMaxResult),
		secrets:      redact.New(redact.Config{Secrets: cfg.Redaction.Secrets}),
		relayed:      redact.New(redact.Config{Secrets: cfg.Redaction.Secrets, Patterns: cfg.Redaction.Patterns, Shapes: !cfg.Redaction.KeepCredentials}),
		client:       opts.Client,
		logger:       cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		upstream:     upstream,
		sessions:     namedSessions{idle: cmp.Or(cfg.Admission.SessionIdle, defaultSessionIdle), byName: map[sessionKey]*namedSession{}},
		approvalWait: cmp.Or(cfg.Admission.ApprovalWait, defaultApprovalWait),
		parked:       parkedRuns{runs: map[string]*parkedRun{}},
	}
	if err := s.prepareAsking(opts); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.config.Isolation, s.config.Admission = nil, sandbox.Admission{}
	if err := s.adopt(upstream()); err != nil {
		return nil, errors.Join(fmt.Errorf("sandboxmcp: Config.Tools, followed by the Client's: %w", err), s.Close())
	}
	s.mcp.AddTool(searchTool(), s.search)
	s.mcp.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			s.toolset() // so that tools/list is up to date
			return next(ctx, method, req)
		}
	})
	return s, nil
}

func (s *Server) prepareAsking(opts ServerOptions) (err error) {
	ask, key := cmp.Or(opts.Ask, new(AskOptions)), make([]byte, keySize)
	_, _ = rand.Read(key) // which cannot fail
	s.ask = slices.Clone(ask.Tools)
	s.unproven = s.ask
	offered, _ := s.upstream()
	if err := s.ask.Check(slices.Concat(s.config.Tools, offered), opts.Client != nil); err != nil {
		return &sandbox.Error{Kind: sandbox.ErrConfig, Message: "AskOptions.Tools: " + err.Error()}
	}
	if ask.StateDir != "" {
		s.state = &stateFolder{dir: ask.StateDir, wait: s.approvalWait, timeout: s.limits.Timeout}
		if len(s.ask) == 0 {
			err = errors.New("it has no use without AskOptions.Tools")
		} else if key, err = s.state.open(key); err == nil {
			err = s.state.checkHidden(s.config.FS)
		}
		if err != nil {
			return &sandbox.Error{Kind: sandbox.ErrConfig, Message: "AskOptions.StateDir: " + err.Error()}
		}
	}
	s.sealer, err = newSealer(key)
	return err
}

// MCP returns the SDK's server, to connect to a transport or to add tools to.
func (s *Server) MCP() *mcp.Server { return s.mcp }

// Sandbox returns the sandbox that scripts run in now, for Start, Stats and the
// like. A change in the Client's tools replaces it. Close the Server, not it.
func (s *Server) Sandbox() *sandbox.Sandbox { return s.toolset().sandbox }

// Close kills the running scripts, and returns when every worker is gone. Later
// calls of execute fail.
func (s *Server) Close() error {
	defer s.parked.close()
	return s.root.Close()
}

func (s *Server) toolset() *toolset {
	s.mu.Lock()
	defer s.mu.Unlock()
	if list, version := s.upstream(); version != s.current.version {
		if err := s.adopt(list, version); err != nil {
			s.logger.Warn("tools_left_out", "error", err.Error())
		}
	}
	return s.current
}

// adopt makes upstream the Client's share of the tools. It leaves out, and
// reports, those that cannot stand beside Config.Tools, and those that a slip in
// AskOptions.Tools may have been meant for.
func (s *Server) adopt(upstream []sandbox.Tool, version uint64) error {
	var problems []string
	all := slices.Concat(s.config.Tools, upstream)
	s.unproven = s.unproven.Unmatched(all)
	for _, glob := range s.unproven {
		server, _, _ := strings.Cut(glob, ".")
		count := len(all)
		if all = slices.DeleteFunc(all, func(t sandbox.Tool) bool { return approval.Globs{server + ".*"}.Match(t.Name) }); len(all) < count {
			problems = append(problems, fmt.Sprintf("the user is to be asked about %.200q, which matches none of its server's tools", glob))
		}
	}
	if len(all) > wire.MaxTools {
		problems = append(problems, fmt.Sprintf("there are %d tools; the most is %d", len(all), wire.MaxTools))
		all = all[:wire.MaxTools]
	}
	definitions := make([]tools.Definition, len(all))
	for i, t := range all {
		definitions[i] = tools.Definition{
			Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema,
			ReadOnly: t.ReadOnly, Call: t.Call,
		}
	}
	set := tools.Compile(definitions, func(format string, args ...any) {
		problems = append(problems, fmt.Sprintf(format, args...))
	})

	cfg, sound := s.config, set.Names() // in the order of all
	cfg.Tools = nil
	for _, t := range all {
		if len(sound) > 0 && sound[0] == t.Name {
			cfg.Tools, sound = append(cfg.Tools, withEffectsNoted(t)), sound[1:]
		}
	}
	s.current = &toolset{version: version, sandbox: s.root.Derive(s.ask.Gate(cfg, s.approve)), tools: set}
	s.mcp.AddTool(s.executeTool(set), s.execute)
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	return nil
}
