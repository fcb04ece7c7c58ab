package process

import (
	"math"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

func (p *process) installExit() {
	p.method(p.object, "exit", func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) > 0 {
			p.setExitCode(call)
		}
		p.input.want(false)
		p.Exit()
		return goja.Undefined()
	})
	p.accessor(p.object, "exitCode", func(goja.FunctionCall) goja.Value {
		if p.ExitStatus == nil {
			return goja.Undefined()
		}
		return p.exitCode()
	}, p.setExitCode)
}

func (p *process) exitCode() goja.Value {
	if p.ExitStatus == nil {
		return p.VM.ToValue(0)
	}
	return p.VM.ToValue(p.ExitStatus.Code)
}

func (p *process) setExitCode(call goja.FunctionCall) goja.Value {
	v := call.Argument(0)
	if goja.IsUndefined(v) || goja.IsNull(v) {
		p.ExitStatus = nil
		return goja.Undefined()
	}
	if !goja.IsNumber(v) && (textOf(v) == "" || math.IsNaN(v.ToFloat())) {
		panic(p.InvalidType("code", "of type number", v))
	}
	code := v.ToFloat()
	if code != math.Trunc(code) || math.Abs(code) >= 1<<53 {
		panic(p.OutOfRange("code", "an integer", v))
	}
	// Clamped rather than wrapped, so that no failure turns into 0.
	p.ExitStatus = &realm.Exit{Code: int(max(math.MinInt32, min(code, math.MaxInt32))), Stack: p.Site()}
	return goja.Undefined()
}

// connect has the realm report to the script's listeners.
func (p *process) connect() {
	p.BeforeExit = func() { p.emit("beforeExit", p.exitCode()) }
	p.OnExit = func() {
		p.input.want(false)
		p.emit("exit", p.exitCode())
	}
	p.Rescue = p.rescue
}

func (p *process) rescue(reason goja.Value, rejected *goja.Promise) (handled bool) {
	if rejected != nil && len(p.listeners["unhandledRejection"]) > 0 {
		p.Guard(func() {
			repair.NormalizeError(p.Realm, reason)
			p.emit("unhandledRejection", reason, p.VM.ToValue(rejected))
		})
		return true
	}
	if len(p.listeners["uncaughtException"]) == 0 {
		return false
	}
	thrown := p.VM.Try(func() {
		origin := "uncaughtException"
		if rejected != nil {
			origin = "unhandledRejection"
			if o, ok := reason.(*goja.Object); !ok || o.ClassName() != "Error" {
				reason = p.NewError("Error", "ERR_UNHANDLED_REJECTION",
					"A promise was rejected with "+inspect.Value(p.Realm, reason)+", and nothing handled it")
			}
		}
		repair.NormalizeError(p.Realm, reason)
		p.emit("uncaughtException", reason, p.VM.ToValue(origin))
	})
	if thrown != nil { // nothing rescues the handler of last resort
		p.End(&realm.Uncaught{Value: thrown.Value()})
	}
	return true
}
