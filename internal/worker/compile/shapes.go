package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// parenthesised gives the script with parentheses around it if it is only an
// object literal or an anonymous function, neither of which can start a statement.
func (s *scan) parenthesised(m markers) (text, bool) {
	first, last := 0, len(s.list)-1
	for s.is(first) == m.statement || s.is(first) == ";" || s.kind(first) == kindString && isUseStrict(s.raw(first)) {
		first++
	}
	for s.is(last) == ";" {
		last--
	}
	if s.is(last) != "}" || s.stray >= 0 {
		return text{}, false
	}
	isObject := s.is(first) == "{" && s.partner(first) == last
	if _, anonymous := s.anonymousFunction(first); !isObject && !anonymous {
		return text{}, false
	}
	return s.edit(insert(s.from(first), ";("), insert(s.to(last), ")")), true
}

func isUseStrict(literal string) bool { return literal == `"use strict"` || literal == `'use strict'` }

// anonymousFunction reports whether a function with no name starts at i. If any
// function does, name is where its name belongs; otherwise it is 0.
func (s *scan) anonymousFunction(i int) (name int, ok bool) {
	if s.is(i) == "async" && !s.at(i+1).newline {
		i++
	}
	if s.is(i) != "function" {
		return 0, false
	}
	if i++; s.is(i) == "*" {
		i++
	}
	return i, s.is(i) == "(" || s.is(i) == "<"
}

// hasTypeArguments reports whether a file that parses as JavaScript means f<T>(x) by what
// would be two comparisons. With guess, it does not if each T starts with a variable.
func (s *scan) hasTypeArguments(tree ast.Node, guess bool) bool {
	starts := s.typeArguments()
	if len(starts) == 0 || !guess {
		return len(starts) > 0
	}
	variables := map[string]bool{"input": true}
	syntax.Walk(tree, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.Binding, *ast.ForDeclaration:
			syntax.Names(n, func(id *ast.Identifier) { variables[id.Name.String()] = true })
		}
		return true
	})
	return slices.ContainsFunc(starts, func(i int) bool { return !variables[s.raw(i)] })
}

// typeArguments finds each T in what reads like f<T>(x).
func (s *scan) typeArguments() (starts []int) {
	var outer []int
	open := 0 // what follows a < at this depth, if all since then is what a type can hold
	for i, l := range s.list {
		switch partner := int(l.partner); {
		case partner > i:
			outer, open = append(outer, open), 0
		case partner < i:
			outer, open = outer[:len(outer)-1], outer[len(outer)-1]
		case l.kind == kindPunct:
			switch s.is(i) {
			case "<":
				open = i + 1
			case ">":
				if open > 0 && (s.is(i+1) == "(" || strings.HasPrefix(s.raw(i+1), "`")) {
					starts = append(starts, open)
				}
			case ",", ".", "|", "&", "-", "=>":
			default:
				open = 0
			}
		}
	}
	return starts
}

// hasNamespace reports whether the top level declares a namespace or augments a module.
func (s *scan) hasNamespace() bool {
	for i := 0; i < len(s.list); i = s.over(i) {
		switch s.is(i) {
		case "namespace", "module":
			if s.namesSomething(i) {
				return true
			}
		case "global":
			if s.is(i-1) == "declare" {
				return true
			}
		}
	}
	return false
}

// namesSomething tells the contextual keyword in "type T" from a variable called type.
func (s *scan) namesSomething(i int) bool {
	switch s.is(i + 1) {
	case "in", "instanceof", "as", "satisfies":
		return false
	}
	return !s.at(i+1).newline && (s.kind(i+1) == kindWord || s.kind(i+1) == kindString)
}

type statementKind uint8

const (
	expressionStatement statementKind = iota
	simpleStatement                   // ends with a semicolon, written or not
	typeAlias
	controlStatement // may end with a block
	bodyDeclaration  // ends with its body
)

func (s *scan) statementAt(i int) statementKind {
	switch s.is(i) {
	case "var", "let", "const", "return", "throw", "break", "continue", "debugger":
		if s.is(i+1) == "enum" {
			return bodyDeclaration
		}
		return simpleStatement
	case "if", "for", "while", "do", "try", "switch", "with", "{":
		return controlStatement
	case "function", "class", "enum", "@":
		return bodyDeclaration
	case "async":
		if s.is(i+1) == "function" {
			return bodyDeclaration
		}
	case "interface", "namespace", "module", "abstract", "declare":
		if s.namesSomething(i) {
			return bodyDeclaration
		}
	case "type":
		if s.namesSomething(i) {
			return typeAlias
		}
	case "using":
		if s.namesSomething(i) {
			return simpleStatement
		}
	case "await":
		if s.is(i+1) == "using" && s.namesSomething(i+1) {
			return simpleStatement
		}
	}
	if s.is(i+1) == ":" {
		return controlStatement
	}
	return expressionStatement
}

// lastStatement guesses where the last statement starts, or gives -1.
func (s *scan) lastStatement() (start int, kind statementKind) {
	start, kind = -1, simpleStatement
	for i := 0; i < len(s.list); i = s.over(i) {
		if s.is(i) != ";" && (start < 0 || s.startsStatement(i, kind)) {
			start, kind = i, s.statementAt(i)
		}
	}
	return start, kind
}

// startsStatement guesses whether a statement of the given kind has ended before i.
func (s *scan) startsStatement(i int, current statementKind) bool {
	switch s.is(i) {
	case "else", "catch", "finally", "extends", "implements", "in", "instanceof":
		return false
	}
	if s.is(i-1) == ";" || s.is(i-1) == "}" && s.closesStatement(i-1, current) {
		return true
	}
	if !s.at(i).newline || !s.canEndStatement(i-1, current) {
		return false
	}
	isTemplate := strings.HasPrefix(s.raw(i), "`")
	switch s.is(i) {
	case "!":
		return s.is(i+1) != "="
	case "~", "++", "--", "@":
		return true
	case "(", "[", "-", "+":
		return current == typeAlias
	}
	return isTemplate && current == typeAlias || !isTemplate && s.kind(i) != kindPunct
}

func (s *scan) closesStatement(brace int, current statementKind) bool {
	if current == controlStatement {
		switch before := s.partner(brace) - 1; s.is(before) {
		case ")", "else", "catch", "finally", ";", "}", ":":
			return true
		default:
			return before < 0
		}
	}
	switch s.is(brace + 1) { // the braces may belong to a type in the signature
	case "{", ">", "|", "&", ",", "?", ":", "=":
		return false
	case "[":
		return current == bodyDeclaration && s.is(brace+2) != "]"
	}
	return current == bodyDeclaration
}

func (s *scan) canEndStatement(i int, current statementKind) bool {
	switch s.is(i) {
	case "void", "return":
		return true
	case ">":
		return current == typeAlias || s.to(i-1) == s.from(i)
	case "!":
		return s.endsOperand(i - 1)
	case "const":
		return s.is(i-1) == "as"
	case "var", "let", "function", "class", "as", "satisfies", "keyof", "implements":
		return false
	}
	return s.endsOperand(i)
}
