package realm

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
)

// hintKey holds an error's hint, which reaches the caller if the error goes
// uncaught. It is not enumerable, so printing the error does not show it.
var hintKey = goja.NewSymbol("hint")

// codeKey holds the code that an error shows after its name.
var codeKey = goja.NewSymbol("code")

// Construct is new class(...args), and lets whatever that throws travel on.
func (r *Realm) Construct(class goja.Value, args ...goja.Value) *goja.Object {
	o, err := r.VM.New(class, args...)
	if err != nil {
		panic(err)
	}
	return o
}

// NewError returns an error of a global class such as "TypeError", with a code
// property unless code is empty. Throw it with panic.
func (r *Realm) NewError(class, code, message string) *goja.Object {
	err := r.Construct(r.Intrinsic(class), r.VM.ToValue(message))
	if code != "" {
		r.Put(err, "code", r.VM.ToValue(code))
	}
	// Node makes the exceptions in C++, which leaves their names plain.
	if strings.HasPrefix(code, "ERR_") && code != "ERR_INVALID_URL" && code != "ERR_ENCODING_INVALID_ENCODED_DATA" {
		_ = err.DefineDataPropertySymbol(codeKey, r.VM.ToValue(code), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	return err
}

// WithCode turns the header "Name: message" into "Name [CODE]: message" if v is
// an error that Node would show so.
func (r *Realm) WithCode(v, header goja.Value) goja.Value {
	err, ok := v.(*goja.Object)
	if !ok || err.ClassName() != "Error" {
		return header
	}
	code := err.GetSymbol(codeKey)
	if code == nil || !goja.IsString(code) {
		return header
	}
	name, message, _ := strings.Cut(header.String(), ": ")
	return r.VM.ToValue(name + " [" + code.String() + "]: " + message)
}

// ExplainPanics has explain replace the cause of a Go panic that leaves a turn, and so
// crashes the run. What scripts throw is not such a panic. It belongs in a Library's Patch.
func (r *Realm) ExplainPanics(explain func(cause any) any) {
	enter := r.turn.enter
	r.turn.enter = func(this goja.Value, args ...goja.Value) (goja.Value, error) {
		defer func() {
			if cause := recover(); cause != nil {
				panic(explain(cause))
			}
		}()
		return enter(this, args...)
	}
}

// SetHint attaches the next step to err.
func (r *Realm) SetHint(err *goja.Object, hint string) {
	_ = err.DefineDataPropertySymbol(hintKey, r.VM.ToValue(hint), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// Hint returns what SetHint attached to err, if anything.
func (r *Realm) Hint(err *goja.Object) string {
	if hint := err.GetSymbol(hintKey); hint != nil && goja.IsString(hint) {
		return hint.String()
	}
	return ""
}

// Refusal returns the ID of the denied call that err stands for, or 0.
func (r *Realm) Refusal(err *goja.Object) int { return r.refusals[err] }

// maxRefusals bounds the errors that are kept for Refusal.
const maxRefusals = 1024

// FaultError turns a failed reply into an error whose stack is site.
func (r *Realm) FaultError(class string, reply *wire.Reply, site []goja.StackFrame) *goja.Object {
	err := r.NewError(class, reply.Fault.Code, reply.Fault.Message)
	r.SetStack(err, site)
	if reply.Fault.Hint != "" {
		r.SetHint(err, reply.Fault.Hint)
	}
	if reply.Fault.Denied {
		if r.refusals == nil {
			r.refusals = map[*goja.Object]int{}
		}
		if len(r.refusals) >= maxRefusals {
			for old, id := range r.refusals {
				if id <= reply.ID-maxRefusals/2 {
					delete(r.refusals, old)
				}
			}
		}
		r.refusals[err] = reply.ID
	}
	return err
}
