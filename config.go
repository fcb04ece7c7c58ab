package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/redact"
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
	Modules map[string]string
	// Env is all that process.env holds: at most 1,024 variables and 1 MiB.
	Env       map[string]string
	Admission Admission
	Redaction Redaction
	// Logger gets the audit trail. It is called during runs, and should not block.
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
	files     filePolicy
	network   networkPolicy
	tools     toolPolicy
	modules   moduleSet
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
		tools:     compileTools(c.Tools, c.Approve, &p),
		modules:   compileModules(c.Modules, &p),
		validator: compileValidator(c.Validator, &p),
		env:       compileEnv(c.Env, &p),
		isolation: compileIsolation(c.Isolation, &p),
		admission: c.Admission.compile(&p),
		pii:       c.Redaction.PII,
		logger:    c.Logger,
	}
	compiled.redactor = c.Redaction.compile(compiled.network.secrets, &p)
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
		p.addf("Limits.Memory is %s, so no run would fit in Admission.MaxMemory, which is %s", formatBytes(limits.Memory), formatBytes(most))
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
