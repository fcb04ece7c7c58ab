package console

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A column has a cell for each row up to its last filled one.
type column struct {
	heading string
	cells   []string
}

func (c *column) put(row int, text string) {
	for len(c.cells) <= row {
		c.cells = append(c.cells, "")
	}
	c.cells[row] = text
}

func (c *console) table(call goja.FunctionCall) {
	var only []string
	if filter := call.Argument(1); !goja.IsUndefined(filter) {
		if !c.isArray(filter) {
			panic(c.r.InvalidType("properties", "an instance of Array", filter))
		}
		only = []string{}
		c.r.VM.ForOf(filter, func(name goja.Value) bool {
			only = append(only, name.String())
			return true
		})
	}
	data, ok := call.Argument(0).(*goja.Object)
	if _, function := goja.AssertFunction(call.Argument(0)); !ok || function {
		c.forward("log", call.Argument(0))
		return
	}
	var columns []*column
	if entries, ok := inspect.Collection(c.r, data); ok {
		columns = c.collectionColumns(entries)
	} else {
		columns = c.objectColumns(data, only)
	}
	c.forward("log", c.r.VM.ToValue(draw(columns)))
}

func (c *console) isArray(v goja.Value) bool {
	return c.r.Call(c.r.Intrinsic("Array.isArray"), goja.Undefined(), v).ToBoolean()
}

// cell renders a value briefly: an object with more than two keys is only named.
func (c *console) cell(v goja.Value) string {
	opts := inspect.Defaults(c.r)
	opts.Depth, opts.MaxArrayLength, opts.BreakLength = 0, 3, math.Inf(1)
	if o, ok := v.(*goja.Object); ok && peek.KindOf(o) != peek.TypedArray && !c.isArray(o) {
		if _, function := goja.AssertFunction(o); !function && len(o.Keys()) > 2 {
			opts.Depth = -1
		}
	}
	return inspect.With(c.r, v, opts)
}

func (c *console) collectionColumns(entries peek.Entries) []*column {
	index, keys, values := &column{heading: "(iteration index)"}, &column{heading: "Key"}, &column{heading: "Values"}
	for row, v := range entries.Values {
		index.put(row, strconv.Itoa(row))
		if entries.Pairs {
			keys.put(row, c.cell(entries.Keys[row]))
		}
		values.put(row, c.cell(v))
	}
	if entries.Pairs {
		return []*column{index, keys, values}
	}
	return []*column{index, values}
}

// objectColumns makes a row of each property of data. If only is not nil, it names the columns.
func (c *console) objectColumns(data *goja.Object, only []string) []*column {
	index, values := &column{heading: "(index)", cells: data.Keys()}, &column{heading: "Values"}
	var columns []*column
	byName := map[string]*column{}
	for row, key := range index.cells {
		v := data.Get(key)
		record, isObject := v.(*goja.Object)
		names := only
		if only == nil {
			if !isObject {
				values.put(row, c.cell(v))
				continue
			}
			names = record.Keys()
		}
		for _, name := range names {
			if byName[name] == nil {
				byName[name] = &column{heading: name}
				columns = append(columns, byName[name])
			}
			if isObject && c.r.Call(c.r.Intrinsic("Object.prototype.hasOwnProperty"), record, c.r.VM.ToValue(name)).ToBoolean() {
				byName[name].put(row, c.cell(record.Get(name)))
			}
		}
	}
	// Columns are ordered as an object's keys are: indices first.
	rank := func(c *column) int64 {
		if i, ok := peek.ArrayIndex(c.heading); ok {
			return i
		}
		return math.MaxInt64
	}
	slices.SortStableFunc(columns, func(a, b *column) int { return cmp.Compare(rank(a), rank(b)) })
	if values.cells != nil {
		columns = append(columns, values)
	}
	return append([]*column{index}, columns...)
}

// draw boxes the columns. The first has a cell in every row.
func draw(columns []*column) string {
	widths, rules := make([]int, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		widths[i] = inspect.Width(c.heading)
		for _, cell := range c.cells {
			widths[i] = max(widths[i], inspect.Width(cell))
		}
		rules[i] = strings.Repeat("─", widths[i]+2)
	}
	var out strings.Builder
	line := func(textOf func(*column) string) {
		for i, c := range columns {
			text := textOf(c)
			out.WriteString("│ " + text + strings.Repeat(" ", widths[i]-inspect.Width(text)+1))
		}
		out.WriteString("│\n")
	}
	out.WriteString("┌" + strings.Join(rules, "┬") + "┐\n")
	line(func(c *column) string { return c.heading })
	out.WriteString("├" + strings.Join(rules, "┼") + "┤\n")
	for row := range columns[0].cells {
		line(func(c *column) string {
			if row < len(c.cells) {
				return c.cells[row]
			}
			return ""
		})
	}
	out.WriteString("└" + strings.Join(rules, "┴") + "┘")
	return out.String()
}
