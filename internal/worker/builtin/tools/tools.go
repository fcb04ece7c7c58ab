// Package tools gives scripts the host's tools. It only carries requests: the
// host decides what exists, what is granted and what is valid.
package tools

import (
	"errors"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is tools, and the functions that find and call them by name.
var Library = realm.Library{
	Name:    "tools",
	Globals: []string{"tools", "searchTools", "getToolSchema", "callMCPTool", "discoverMCPTools"},
	Load:    load,
}

type client struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	c, exports := client{r}, r.VM.CreateObject(nil)
	r.Put(exports, "searchTools", c.lookup("searchTools", "query", wire.SearchTools))
	r.Put(exports, "getToolSchema", c.lookup("getToolSchema", "name", wire.DescribeTool))
	r.Put(exports, "callMCPTool", r.Function("callMCPTool", 2, c.callMCPTool))
	r.Put(exports, "discoverMCPTools", r.Function("discoverMCPTools", 0, c.discoverMCPTools))
	r.Lazy(exports, "tools", c.tree)
	return exports
}

func request(op wire.ToolOp, text string) wire.Call {
	return wire.Call{Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: op, Text: plaintext.Clip(text, wire.MaxToolText)})}
}

// ask waits for the host's answer, and throws its fault.
func (c client) ask(op wire.ToolOp, text string) *wire.Reply {
	reply := c.Loop.CallSync(request(op, text))
	if reply == nil {
		c.VM.Interrupt(realm.ErrInterrupted)
		return &wire.Reply{}
	}
	if reply.Fault.Code != "" {
		panic(c.FaultError("Error", reply, c.Site()))
	}
	return reply
}

func (c client) decode(body []byte) goja.Value {
	if len(body) == 0 {
		return goja.Undefined()
	}
	v, err := jsonvalue.Decode(c.VM, string(body))
	if err != nil {
		panic(c.NewError("SyntaxError", "", err.Error()))
	}
	return v
}

func (c client) lookup(name, parameter string, op wire.ToolOp) *goja.Object {
	return c.Function(name, 1, func(call goja.FunctionCall) goja.Value {
		text := call.Argument(0)
		if op == wire.SearchTools && goja.IsUndefined(text) {
			text = c.VM.ToValue("")
		}
		answer := c.decode(c.ask(op, c.StringArgument(parameter, text)).Body)
		object, ok := answer.(*goja.Object)
		if limit := call.Argument(1); ok && op == wire.DescribeTool {
			c.parameters(object)
		} else if ok && goja.IsNumber(limit) {
			_ = object.Set("length", max(0, min(limit.ToInteger(), object.Get("length").ToInteger()))) // cannot fail on a new array
		}
		return answer
	})
}

// tree makes the object tools. Its own properties are the granted names, so
// that it can be listed and printed like any other object.
func (c client) tree() goja.Value {
	t := &tree{client: c, root: c.namespace(""), members: map[string]*goja.Object{}}
	t.refresh()
	c.OnResume(t.refresh)
	return t.root
}

// A tree is changed in place, so that a Session's variables that hold parts of
// it follow each run's grant too.
type tree struct {
	client
	root    *goja.Object
	members map[string]*goja.Object // by dotted name, granted now or earlier
	granted []string
}

func (t *tree) refresh() {
	var list wire.ToolList
	_ = wire.Unmarshal(t.ask(wire.ListTools, "").Result, &list) // empty only if the run was interrupted
	if slices.Equal(list.Names, t.granted) {
		return
	}
	// These changes fail only on an object that the script has frozen.
	t.each(t.granted, func(parent *goja.Object, part string, _ *goja.Object) {
		_ = parent.Delete(part)
		_ = parent.Delete(wire.ToolAlias(part))
	})
	t.granted = list.Names
	t.each(t.granted, func(parent *goja.Object, part string, member *goja.Object) {
		_ = parent.DefineDataProperty(part, member, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
		if alias := wire.ToolAlias(part); alias != part {
			_ = parent.DefineDataProperty(alias, member, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		}
	})
}

// each visits every part of every name, making its object if need be.
func (t *tree) each(names []string, visit func(parent *goja.Object, part string, member *goja.Object)) {
	for _, name := range names {
		parent, end := t.root, -1
		for part := range strings.SplitSeq(name, ".") {
			end += 1 + len(part)
			member := t.members[name[:end]]
			if member == nil {
				if end == len(name) {
					member = t.function(name)
				} else {
					member = t.namespace(name[:end+1])
				}
				t.members[name[:end]] = member
			}
			visit(parent, part, member)
			parent = member
		}
	}
}

func (c client) namespace(prefix string) *goja.Object {
	return c.VM.CreateObject(c.VM.NewDynamicObject(missing{client: c, prefix: prefix}))
}

// missing is the prototype of a namespace. It has no properties, yet gives a
// function for any name, so that a call of a wrong name reaches the host, which
// records it and suggests others.
type missing struct {
	client
	prefix   string
	function bool // the namespace is itself a wrong name
}

func (m missing) Get(name string) goja.Value {
	if wire.ReservedToolName(name) || len(m.prefix) > wire.MaxToolText || m.function && (name == "call" || name == "apply" || name == "bind") {
		return nil
	}
	fn := m.client.function(m.prefix + name)
	inner := m.VM.NewDynamicObject(missing{m.client, m.prefix + name + ".", true})
	_ = inner.SetPrototype(fn.Prototype()) // neither can fail on a new object
	_ = fn.SetPrototype(inner)
	return fn
}

func (missing) Has(string) bool             { return false }
func (missing) Set(string, goja.Value) bool { return false }
func (missing) Delete(string) bool          { return false }
func (missing) Keys() []string              { return nil }

func (c client) function(name string) *goja.Object {
	return c.Function(name, 0, func(call goja.FunctionCall) goja.Value {
		return c.promise(func() wire.Call { return c.encode(name, call.Argument(0), call.Argument(1)) })
	})
}

// promise sends the request that build makes. What build throws rejects the promise.
func (c client) promise(build func() wire.Call) goja.Value {
	var (
		message         wire.Call
		promise         goja.Value
		resolve, reject func(goja.Value)
		site            []goja.StackFrame
	)
	thrown := c.VM.Try(func() { message = build() })
	if thrown == nil {
		// The request goes first, so that the host works while the rest is made.
		c.Loop.Call(message, func(reply *wire.Reply) {
			if reply.Fault.Code != "" {
				reject(c.FaultError("Error", reply, site))
				return
			}
			resolve(c.decode(reply.Body))
		})
		site = c.Site()
	}
	if promise, resolve, reject = c.NewPromise(); thrown != nil {
		reject(thrown.Value())
	}
	return promise
}

// noted keeps a loop of calls from filling the output with notes.
type noted struct{ once bool }

// encode ignores options that are no object, such as the index that map passes.
func (c client) encode(name string, argument, options goja.Value) wire.Call {
	op := wire.CallTool
	if object, ok := options.(*goja.Object); ok {
		if raw := object.Get("raw"); raw != nil && raw.ToBoolean() {
			op = wire.CallToolRaw
		}
	}
	body, loss, err := jsonvalue.Encode(c.VM, argument, c.Job.DataSize, jsonvalue.DrainAll)
	if state := realm.State[noted](c.Realm); loss != nil && !state.once {
		state.once = true
		c.Print(true, loss.Note("in a call of "+name+", argument"))
	}
	switch {
	case errors.Is(err, jsonvalue.ErrTooLarge):
		return request(wire.CallToolOversized, name)
	case err != nil:
		panic(c.NewError("RangeError", "ERR_TOOL_ARGUMENTS", name+": "+err.Error()))
	case body == nil && !goja.IsUndefined(argument):
		panic(c.NewError("TypeError", "ERR_TOOL_ARGUMENTS", name+": the argument has no JSON form"))
	}
	message := request(op, name)
	message.Body = body
	return message
}
