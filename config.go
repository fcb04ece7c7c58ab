package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/files"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/network"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// Config says what scripts may use and reach. The zero Config behaves as
// [Default] does.
type Config struct {
	Limits Limits
	FS     FSPolicy
	Net    NetPolicy
	// Validator may refuse a script before it runs. Nil means Rules{}.
	Validator Validator
	// Isolation starts the workers. Nil means Process{}.
	Isolation Isolation
	// Tools are Go functions that scripts may call.
	Tools []Tool
	// Approve is asked before each call of a tool that is not ReadOnly, with the
	// run's clock stopped. An error refuses the call. Nil allows every call.
	Approve func(context.Context, ToolCall) error
	// Modules is trusted source, CommonJS or ES modules, that scripts may import
	// by name. It is loaded only when imported, and does not count against CodeSize.
	// A name such as "path" wins over the built-in module, which stays "node:path".
	Modules map[string]string
	// Packages is a node_modules folder, as npm or pnpm installs it, that the host vouches
	// for. Scripts and projects import from it by name, and can read any file in it that
	// way. It is not validated, and does not count against ProjectSize.
	Packages fs.FS
	// AllowEval makes eval and the function constructors work. The code that they make
	// runs in the worker like the rest, but the Validator does not see it.
	AllowEval bool
	// Env is all that process.env holds: at most 1,024 variables and 1 MiB.
	Env       map[string]string
	Admission Admission
	Redaction Redaction
	// Logger gets the audit trail. It is called during runs, which wait up to a second for it.
	// Nil means no trail.
	Logger *slog.Logger
}

// Restrictive returns a Config for short scripts from anyone.
func Restrictive() Config { return Config{Limits: restrictiveLimits} }

// Default returns the Config that suits most scripts.
func Default() Config { return Config{Limits: defaultLimits} }

// Permissive returns a Config for larger jobs. Like the others, it grants no
// path and no host.
func Permissive() Config { return Config{Limits: permissiveLimits} }

// Validate returns an [ErrConfig] that lists every problem, each naming its field.
func (c Config) Validate() error {
	if _, err := c.compile(nil); err != nil {
		return err
	}
	return nil
}

// A policy is a checked Config that shares no memory with the caller's.
type policy struct {
	limits    Limits
	files     *files.Policy
	network   *network.Policy
	tools     *tools.Set
	approve   func(context.Context, ToolCall) error
	modules   moduleSet
	allowEval bool
	validator Validator
	env       []wire.Variable
	isolation Isolation
	admission Admission
	redactor  *redact.Redactor
	pii       bool
	logger    *slog.Logger
}

// problems collects what is wrong with a Config, or with a run's options.
type problems []string

func (p *problems) addf(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p problems) err() *Error {
	if len(p) == 0 {
		return nil
	}
	return &Error{Kind: ErrConfig, Message: strings.Join(p, "; ")}
}

// compile checks c. parent is nil unless c is for Derive.
func (c Config) compile(parent *policy) (*policy, *Error) {
	var p problems
	c.Limits.check(&p)
	limits := c.Limits.over(defaultLimits)
	compiled := &policy{
		limits:    limits,
		files:     c.FS.compile(limits, &p),
		network:   c.Net.compile(limits, &p),
		tools:     compileTools(c.Tools, &p),
		approve:   c.Approve,
		modules:   compileModules(c.Modules, c.Packages, &p),
		allowEval: c.AllowEval,
		validator: compileValidator(c.Validator, &p),
		env:       compileEnv(c.Env, &p),
		isolation: compileIsolation(c.Isolation, &p),
		admission: c.Admission.compile(&p),
		pii:       c.Redaction.PII,
		logger:    c.Logger,
	}
	compiled.redactor = c.Redaction.compile(compiled.network.Secrets(), &p)
	if parent != nil {
		if c.Isolation != nil && !reflect.DeepEqual(compiled.isolation, parent.isolation) {
			p.addf("Isolation differs from the parent's, whose workers a derived Sandbox shares; leave it nil")
		}
		if c.Admission != (Admission{}) && compiled.admission != parent.admission {
			p.addf("Admission differs from the parent's, which a derived Sandbox shares; leave it zero")
		}
		compiled.isolation, compiled.admission, compiled.logger = parent.isolation, parent.admission, cmp.Or(c.Logger, parent.logger)
	}
	if most := compiled.admission.MaxMemory; limits.Memory > most && most > 0 {
		p.addf("Limits.Memory is %s, so no run would fit in Admission.MaxMemory, which is %s", plaintext.Size(limits.Memory), plaintext.Size(most))
	}
	return compiled, p.err()
}

func compileEnv(env map[string]string, p *problems) []wire.Variable {
	const maxVariables, maxSize = 1024, 1 << 20
	var list []wire.Variable
	size := 0
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			p.addf("Env has the name %q, which is empty or holds = or NUL", name)
		}
		size += len(name) + len(env[name])
		list = append(list, wire.Variable{Name: name, Value: env[name]})
	}
	if len(list) > maxVariables || size > maxSize {
		p.addf("Env has %d variables and %d bytes; the most is %d and %d", len(list), size, maxVariables, maxSize)
	}
	return list
}

const (
	maxModules    = 1024
	maxModuleSize = 32 * mib
)

// moduleSet is Config.Modules and Config.Packages. A job carries only the names of the
// former; the worker asks for the source of what the script imports.
type moduleSet struct {
	names    []string
	sources  map[string]string
	packages fs.FS
	// identity is comparable, and lets derived sandboxes share spares that hold packages.
	identity any
}

func compileModules(sources map[string]string, packages fs.FS, p *problems) moduleSet {
	set := moduleSet{slices.Sorted(maps.Keys(sources)), maps.Clone(sources), packages, packages}
	if packages != nil {
		if !reflect.ValueOf(packages).Comparable() {
			set.identity = &packages
		}
		if err := hook.Guard(func() error { _, err := fs.Stat(packages, "."); return err }); err != nil {
			p.addf("Packages cannot be read: %v", err)
		}
	}
	if len(sources) > maxModules {
		p.addf("Modules has %d modules; the most is %d", len(sources), maxModules)
	}
	for _, name := range set.names {
		switch {
		case name == "" || len(name) > wire.MaxName || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '(' }):
			p.addf("Modules has the name %.80q, which is empty, too long, or holds a space, a parenthesis or a control character", name)
		case strings.HasPrefix(name, "node:") || isScriptName(name):
			p.addf("Modules has the name %q, which is reserved", name)
		case len(sources[name]) > maxModuleSize:
			p.addf("Modules[%q] is over the limit of %s", name, plaintext.Size(maxModuleSize))
		}
	}
	return set
}

// isScriptName matches the names that stacks give a script, and a Session's scripts.
func isScriptName(name string) bool {
	stem, ok := strings.CutSuffix(name, ".js")
	stem = strings.TrimRight(stem, "0123456789")
	return ok && (stem == "script" || stem == "script-")
}
