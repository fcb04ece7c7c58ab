package sorting

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Most comparators only subtract: (a, b) => b.score - a.score || a.id - b.id. If
// all that one reads is numbers in data properties, a call of it has no effect.
// So its keys are read once, and compared without the engine.

const (
	// worthReading is the length from which this repays parsing the comparator.
	worthReading  = 48
	maxComparator = 512
)

// A difference is one subtraction. Each step of its path is a name, or else an index.
type difference struct {
	path       []step
	descending bool
}

type step struct {
	name  unistring.String
	index int64
}

// byDifferences sorts list and reports true, or leaves it alone.
func byDifferences(r *realm.Realm, list []goja.Value, comparator goja.Value) bool {
	if len(list) < worthReading {
		return false
	}
	terms := readComparator(r.Call(r.Intrinsic("Function.prototype.toString"), comparator).String())
	if terms == nil {
		return false
	}
	keys, order := make([]float64, 0, len(list)*len(terms)), make([]int, len(list))
	for i, v := range list {
		order[i] = i
		for _, term := range terms {
			key, ok := term.key(v)
			if !ok {
				return false
			}
			keys = append(keys, key)
		}
	}
	mergeSort(order, func(a, b int) bool {
		for i := range terms {
			// As || does, this passes over zero and NaN.
			if d := keys[a*len(terms)+i] - keys[b*len(terms)+i]; d < 0 || d > 0 {
				return d < 0
			}
		}
		return false
	})
	unsorted := slices.Clone(list)
	for i, from := range order {
		list[i] = unsorted[from]
	}
	return true
}

func (d difference) key(v goja.Value) (float64, bool) {
	for _, step := range d.path {
		o, ok := v.(*goja.Object)
		if v = nil; !ok {
			break
		}
		if step.name != "" {
			if properties, ok := peek.Plain(o); ok {
				v = properties.Data(step.name)
			}
		} else {
			v = peek.Element(o, step.index)
		}
	}
	if v == nil || !goja.IsNumber(v) {
		return 0, false
	}
	if d.descending {
		return -v.ToFloat(), true
	}
	return v.ToFloat(), true
}

// readComparator returns nil unless source is a function that only subtracts.
func readComparator(source string) []difference {
	if len(source) > maxComparator {
		return nil
	}
	program, err := parser.ParseFile(nil, "", "("+source+"\n)", 0, parser.WithDisableSourceMaps)
	if err != nil || len(program.Body) != 1 {
		return nil
	}
	statement, ok := program.Body[0].(*ast.ExpressionStatement)
	if !ok {
		return nil
	}
	var parameters *ast.ParameterList
	var body ast.Node
	if f, ok := statement.Expression.(*ast.ArrowFunctionLiteral); ok && !f.Async {
		parameters, body = f.ParameterList, f.Body
	} else if f, ok := statement.Expression.(*ast.FunctionLiteral); ok && !f.Async && !f.Generator {
		parameters, body = f.ParameterList, f.Body
	}
	if parameters == nil || len(parameters.List) != 2 || parameters.Rest != nil {
		return nil
	}
	var names [2]unistring.String
	for i, p := range parameters.List {
		name, ok := p.Target.(*ast.Identifier)
		if !ok || p.Initializer != nil {
			return nil
		}
		names[i] = name.Name
	}
	if names[0] == names[1] {
		return nil
	}
	return readDifferences(returned(body), names)
}

func returned(body ast.Node) ast.Expression {
	if e, ok := body.(*ast.ExpressionBody); ok {
		return e.Expression
	}
	if block, ok := body.(*ast.BlockStatement); ok && len(block.List) == 1 {
		if r, ok := block.List[0].(*ast.ReturnStatement); ok {
			return r.Argument
		}
	}
	return nil
}

func readDifferences(e ast.Expression, parameters [2]unistring.String) []difference {
	operation, ok := e.(*ast.BinaryExpression)
	if ok && operation.Operator == token.LOGICAL_OR {
		first, then := readDifferences(operation.Left, parameters), readDifferences(operation.Right, parameters)
		if first != nil && then != nil {
			return append(first, then...)
		}
	} else if ok && operation.Operator == token.MINUS {
		left, path := readPath(operation.Left)
		right, other := readPath(operation.Right)
		descending := parameters == [2]unistring.String{right, left}
		if slices.Equal(path, other) && (descending || parameters == [2]unistring.String{left, right}) {
			return []difference{{path, descending}}
		}
	}
	return nil
}

// readPath reads a.b[0]. The root is empty for anything else.
func readPath(e ast.Expression) (root unistring.String, path []step) {
	switch e := e.(type) {
	case *ast.Identifier:
		return e.Name, nil
	case *ast.DotExpression:
		root, path = readPath(e.Left)
		return root, append(path, step{name: e.Identifier.Name})
	case *ast.BracketExpression:
		if literal, ok := e.Member.(*ast.NumberLiteral); ok {
			if index, ok := literal.Value.(int64); ok {
				root, path = readPath(e.Left)
				return root, append(path, step{index: index})
			}
		}
	}
	return "", nil
}
