package compile

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// Neither goja nor esbuild accepts import and export beside a top-level return,
// so these statements are read here and replaced with markers.

// A request is an import or re-export statement that is not for types only.
type request struct {
	module   string
	offset   int // of the statement, in the script's body
	bindings []binding
	always   bool // it is loaded even if no binding is used
}

// A binding is one name in a request or an export list.
type binding struct {
	name  string // in the other module
	local string // "" if the name is only passed on
	whole bool   // the binding is the namespace, and name is unused
}

// An export is one name that a file offers.
type export struct {
	name   string
	local  string // the variable; "" if the name is only passed on
	from   Export
	offset int // of the statement
}

// moduleSyntax is what a file's import and export statements say.
type moduleSyntax struct {
	present   bool
	exporting bool // there is an export statement
	assigns   bool // it is export =
	typed     bool // a statement is TypeScript's alone
	requests  []request
	exports   []export // but for variables, whose names only a parser can find
	stars     []string
	edits     []edit
	marked    []int // the offset of each statement that became a marker
}

type moduleReader struct {
	*scan
	moduleSyntax
	marks markers
	i     int // the next lexeme
	err   *failure
}

func readModuleSyntax(s *scan, m markers) (moduleSyntax, *failure) {
	r := &moduleReader{scan: s, marks: m}
	decorator := -1 // the first @ before a class that has not begun
	for r.i < len(s.list) && r.err == nil {
		start := r.i
		r.i = s.over(start)
		switch s.is(start) {
		case "@":
			if decorator < 0 {
				decorator = start
			}
		case "class":
			decorator = -1
		case "import":
			if next := s.is(r.i); next != "(" && next != "." {
				r.present = true
				r.readImport(start)
			}
		case "export":
			r.present, r.exporting = true, true
			r.readExport(start, decorator)
			decorator = -1
		}
	}
	for i := 0; i < len(s.list) && !r.present; i++ {
		r.present = s.isImportMeta(i)
	}
	return r.moduleSyntax, r.err
}

func (r *moduleReader) fail(i int, message string) {
	if r.err == nil {
		r.err = &failure{message: message, offset: r.origin(r.from(i))}
	}
}

func (r *moduleReader) expected(what string) {
	found := "the end of the script"
	if r.i < len(r.list) {
		found = quote(r.raw(r.i))
	}
	r.fail(r.i, fmt.Sprintf("Expected %s but found %s", what, found))
}

func (r *moduleReader) accept(spelling string) bool {
	if r.is(r.i) != spelling {
		return false
	}
	r.i++
	return true
}

func (r *moduleReader) expect(spelling string) {
	if !r.accept(spelling) {
		r.expected(quote(spelling))
	}
}

// mark replaces the lexemes from start up to the next one with marker text.
func (r *moduleReader) mark(start int, with string) {
	if r.err == nil {
		r.marked = append(r.marked, r.from(start))
		r.edits = append(r.edits, edit{r.from(start), r.to(r.i - 1), with})
	}
}

// decode reads one literal or identifier with goja, which knows the escapes and the reserved words.
func decode(before, spelling string) ast.Statement {
	p, err := parser.ParseFile(nil, "", before+spelling, 0, parser.WithDisableSourceMaps)
	if err != nil || len(p.Body) != 1 {
		return nil
	}
	return p.Body[0]
}

func (r *moduleReader) readString() string {
	if r.kind(r.i) == kindString {
		if s, ok := decode("", r.raw(r.i)).(*ast.ExpressionStatement); ok {
			if literal, ok := s.Expression.(*ast.StringLiteral); ok {
				r.i++
				return literal.Value.String()
			}
		}
	}
	r.expected("a string")
	return ""
}

func (r *moduleReader) readVariable() string {
	if r.kind(r.i) == kindWord {
		if s, ok := decode("var ", r.raw(r.i)).(*ast.VariableStatement); ok {
			if id, ok := s.List[0].Target.(*ast.Identifier); ok {
				r.i++
				return id.Name.String()
			}
		}
	}
	r.expected("a variable name")
	return ""
}

// readName reads a name that a module exports, which may be a keyword or a string.
func (r *moduleReader) readName() string {
	if r.kind(r.i) == kindString {
		return r.readString()
	}
	if r.kind(r.i) == kindWord {
		if s, ok := decode("a.", r.raw(r.i)).(*ast.ExpressionStatement); ok {
			if dot, ok := s.Expression.(*ast.DotExpression); ok {
				r.i++
				return dot.Identifier.Name.String()
			}
		}
	}
	r.expected("a name")
	return ""
}

// readList reads { a, b as c, type d }, less the types. readAlias reads what follows "as".
func (r *moduleReader) readList(readAlias func() string) (list []binding) {
	r.expect("{")
	for r.err == nil && !r.accept("}") {
		next := r.is(r.i + 1)
		isType := r.is(r.i) == "type" && next != "," && next != "}" && (next != "as" || r.kind(r.i+2) == kindPunct)
		if isType {
			r.i++
		}
		first := r.i
		b := binding{name: r.readName()}
		if !r.accept("as") {
			r.i = first
		}
		if b.local = readAlias(); isType {
			r.typed = true
		} else {
			list = append(list, b)
		}
		if r.is(r.i) != "}" {
			r.expect(",")
		}
	}
	return list
}

// readModuleName reads the quoted name and the rest of the statement.
func (r *moduleReader) readModuleName() string {
	name := r.readString()
	if word := r.is(r.i); (word == "with" || word == "assert") && r.is(r.i+1) == "{" {
		r.i += 2
		r.readAttributes()
	}
	r.endStatement()
	return name
}

// OnlyJSON refuses an import attribute.
const OnlyJSON = `The only import attribute that is supported is type: "json"`

func (r *moduleReader) readAttributes() {
	for r.err == nil && !r.accept("}") {
		at, key := r.i, r.readName()
		r.expect(":")
		// The other is TypeScript's, and says where types come from.
		if value := r.readString(); (key != "type" || value != "json") && key != "resolution-mode" {
			r.fail(at, OnlyJSON)
		}
		if r.is(r.i) != "}" {
			r.expect(",")
		}
	}
}

func (r *moduleReader) endStatement() {
	if r.i < len(r.list) && !r.at(r.i).newline {
		r.expect(";")
	}
}

func (r *moduleReader) readImport(start int) {
	next := r.is(r.i + 1)
	typeOnly := r.is(r.i) == "type" && next != "," && next != "=" && (next != "from" || r.is(r.i+2) == "from")
	if typeOnly {
		r.i, r.typed = r.i+1, true
	}
	if r.kind(r.i) == kindWord && r.is(r.i+1) == "=" {
		r.readImportAlias(start, typeOnly)
		return
	}
	q := request{offset: r.from(start), always: r.kind(r.i) == kindString}
	if !q.always {
		more := true
		if r.kind(r.i) == kindWord {
			q.bindings = append(q.bindings, binding{name: defaultName, local: r.readVariable()})
			more = r.accept(",")
		}
		if more && r.accept("*") {
			r.expect("as")
			q.bindings = append(q.bindings, binding{whole: true, local: r.readVariable()})
		} else if more {
			q.bindings = append(q.bindings, r.readList(r.readVariable)...)
		}
		r.expect("from")
	}
	if q.module = r.readModuleName(); !typeOnly {
		r.requests = append(r.requests, q)
	}
	r.mark(start, r.marks.statement+";")
}

// readImportAlias reads TypeScript's import a = require("m") and import a = b.c.
func (r *moduleReader) readImportAlias(start int, typeOnly bool) {
	if r.typed = true; !typeOnly {
		r.mark(start, r.marks.statement+";const")
		return
	}
	r.i += 3
	for r.accept(".") {
		r.i++
	}
	if r.is(r.i) == "(" {
		r.i = r.over(r.i)
	}
	r.mark(start, r.marks.statement+";")
}

func (r *moduleReader) readExport(start, decorator int) {
	typeOnly := r.is(r.i) == "type" && (r.is(r.i+1) == "{" || r.is(r.i+1) == "*")
	if typeOnly {
		r.i, r.typed = r.i+1, true
	}
	switch r.is(r.i) {
	case "{", "*":
		r.readExportList(start, typeOnly)
	case "default", "=":
		r.assigns = r.is(r.i) == "="
		r.i, r.typed = r.i+1, r.typed || r.assigns
		r.readDefault(start, decorator)
	case "var", "let", "const", "function", "async", "class", "@", "import", "abstract", "enum", "module", "namespace":
		marker := r.marks.statement
		if name := r.declaredAt(r.i); name == 0 {
			marker = r.marks.variables
		} else if i := r.i; r.kind(name) == kindWord {
			r.i = name
			variable := r.readName()
			r.i = i
			r.export(start, export{name: variable, local: variable})
		}
		r.markDeclaration(start, decorator, marker+";")
	case "declare", "interface", "type":
		r.markDeclaration(start, decorator, r.marks.statement+";")
	default:
		r.expected(`a declaration, "default" or "{" after "export"`)
	}
}

// markDeclaration removes "export" and puts the marker before the declaration and its decorators.
func (r *moduleReader) markDeclaration(start, decorator int, marker string) {
	if decorator >= 0 {
		r.edits = append(r.edits, insert(r.from(decorator), marker))
		marker = " "
	}
	r.mark(start, marker)
}

// declaredAt gives where the declaration that starts at i has its name, or 0 for variables.
func (s *scan) declaredAt(i int) int {
	if name, _ := s.anonymousFunction(i); name > 0 {
		return name
	}
	if name, _ := s.anonymousClass(i); name > 0 {
		return name
	}
	switch {
	case s.is(i) == "const" && s.is(i+1) == "enum":
		return i + 2
	case s.is(i) == "var" || s.is(i) == "let" || s.is(i) == "const":
		return 0
	}
	return i + 1
}

func (r *moduleReader) export(start int, e export) {
	e.offset = r.from(start)
	r.exports = append(r.exports, e)
}

func (r *moduleReader) readExportList(start int, typeOnly bool) {
	var list []binding // each one's local is the name that it is exported as
	star := r.accept("*")
	if !star {
		list = r.readList(r.readName)
	} else if r.accept("as") {
		list = []binding{{whole: true, local: r.readName()}}
	}
	foreign, module := star || r.is(r.i) == "from", ""
	if foreign {
		r.expect("from")
		module = r.readModuleName()
	} else {
		r.endStatement()
	}
	if r.mark(start, r.marks.statement+";"); typeOnly {
		return
	}
	for i, b := range list {
		e := export{name: b.local, local: b.name}
		if foreign {
			e = export{name: b.local, from: Export{Module: module, Name: b.name, Whole: b.whole}}
		}
		r.export(start, e)
		list[i].local = ""
	}
	if foreign {
		r.requests = append(r.requests, request{module: module, offset: r.from(start), bindings: list, always: star || len(list) > 0})
	}
	if star && list == nil {
		r.stars = append(r.stars, module)
	}
}

func (r *moduleReader) readDefault(start, decorator int) {
	if r.is(r.i) == "interface" && r.namesSomething(r.i) {
		r.mark(start, r.marks.statement+";")
		return
	}
	name, anonymous := r.anonymousFunction(r.i)
	isFunction, variable := name > 0, defaultName
	if !isFunction {
		name, anonymous = r.anonymousClass(r.i)
	}
	if i := r.i; anonymous {
		r.edits = append(r.edits, insert(r.from(name), " "+r.marks.anonymous+" "))
	} else if name > 0 {
		r.i = name
		variable = r.readName()
		r.i = i
	}
	// Only a function's overloads may repeat it.
	if slices.ContainsFunc(r.exports, func(e export) bool { return e.name == defaultName && (!isFunction || e.local != variable) }) {
		r.fail(start, "A file can have only one default export")
	}
	r.export(start, export{name: defaultName, local: variable})
	if name == 0 {
		r.mark(start, r.marks.exported+",")
	} else {
		r.markDeclaration(start, decorator, r.marks.statement+";")
	}
}

// anonymousClass is to classes what anonymousFunction is to functions.
func (s *scan) anonymousClass(i int) (name int, ok bool) {
	if s.is(i) == "@" {
		for i < len(s.list) && s.is(i) != "class" {
			i = s.over(i)
		}
	} else if s.is(i) == "abstract" {
		i++
	}
	if s.is(i) != "class" {
		return 0, false
	}
	next := s.is(i + 1)
	return i + 1, next == "{" || next == "<" || next == "extends" || next == "implements"
}
