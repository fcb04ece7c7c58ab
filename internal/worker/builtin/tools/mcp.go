package tools

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
)

// callMCPTool takes any spelling of a name: the host knows them all.
func (c client) callMCPTool(call goja.FunctionCall) goja.Value {
	return c.promise(func() wire.Call {
		return c.encode(c.StringArgument("name", call.Argument(0)), call.Argument(1), call.Argument(2))
	})
}

func (c client) discoverMCPTools(call goja.FunctionCall) goja.Value {
	return c.promise(func() wire.Call {
		text := strings.Join(c.keywords(call.Argument(0)), "\n")
		if len(text) > wire.MaxToolText || strings.Count(text, "\n") >= wire.MaxToolKeywords {
			panic(c.NewError("RangeError", "ERR_OUT_OF_RANGE",
				fmt.Sprintf("options.search may have %d keywords and %d bytes", wire.MaxToolKeywords, wire.MaxToolText)))
		}
		return request(wire.DiscoverTools, text)
	})
}

// keywords reads options.search, and stops at one more than the host accepts.
func (c client) keywords(options goja.Value) (keywords []string) {
	absent := func(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }
	if absent(options) {
		return nil
	}
	object, ok := options.(*goja.Object)
	if !ok || object.ClassName() == "Array" {
		panic(c.InvalidType("options", "an object such as {search: [\"file\"]}", options))
	}
	search := object.Get("search")
	if absent(search) {
		return nil
	} else if goja.IsString(search) {
		return []string{search.String()}
	}
	list, ok := search.(*goja.Object)
	if !ok || list.ClassName() != "Array" {
		panic(c.InvalidType("options.search", "an array of strings", search))
	}
	for i := range min(list.Get("length").ToInteger(), wire.MaxToolKeywords+1) {
		keyword := list.Get(strconv.FormatInt(i, 10))
		if keyword == nil || !goja.IsString(keyword) {
			panic(c.InvalidType("options.search", "an array of strings", search))
		}
		keywords = append(keywords, keyword.String())
	}
	return keywords
}

// parameters gives the input schema of a description the name that it has in
// other code executors. It is not enumerable, so the schema is printed once.
func (c client) parameters(description *goja.Object) {
	if schema := description.Get("inputSchema"); schema != nil {
		_ = description.DefineDataProperty("parameters", schema, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // cannot fail on a new object
	}
}
