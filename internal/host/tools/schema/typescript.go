package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// namespace holds the named types, so that none clashes with a global one.
const namespace = "ToolTypes"

// Types writes schemas as TypeScript. Its zero value is ready for use.
type Types struct {
	names map[*node]string
	taken map[string]int
	named []*node // the targets of $refs, in the order of their first use
}

// Of returns the type of s, whose lines after the first start with indent.
func (t *Types) Of(s *Schema, indent string) string {
	if s == nil {
		return "any"
	}
	return t.of(s.root, indent).text
}

// Optional reports whether a tool that takes s may be called with no argument.
func (s *Schema) Optional() bool { return s.Check(nil, s.Omitted(), false) == nil }

// Namespace declares the named types that the results of Of refer to.
func (t *Types) Namespace() string {
	if len(t.named) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("declare namespace " + namespace + " {\n")
	for i := 0; i < len(t.named); i++ { // the list grows meanwhile
		n := t.named[i]
		b.WriteString(Comment(n.comment(), "  ") + "  type " + t.names[n] + " = " + t.of(n, "  ").text + ";\n")
	}
	return b.String() + "}\n"
}

func (t *Types) name(n *node, word string) string {
	if t.names == nil {
		t.names, t.taken = map[*node]string{}, map[string]int{}
	}
	if t.names[n] == "" {
		// A capital keeps it from being a reserved word, and only the number has a "_".
		name := strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				return -1
			}
			return r
		}, word)
		if !IsIdentifier(name) {
			name = "Type" + name
		}
		name = strings.ToUpper(name[:1]) + name[1:]
		if t.taken[name]++; t.taken[name] > 1 {
			name += "_" + strconv.Itoa(t.taken[name])
		}
		t.names[n], t.named = name, append(t.named, n)
	}
	return namespace + "." + t.names[n]
}

// An expression is a type, and whether it needs parentheses inside another.
type expression struct {
	text     string
	compound bool
}

func (e expression) operand() string {
	if e.compound {
		return "(" + e.text + ")"
	}
	return e.text
}

const unknown = "unknown"

func join(parts []expression, operator string) expression {
	var texts []string
	seen := map[string]bool{}
	for _, part := range parts {
		text := part.text
		if operator == " & " {
			text = part.operand()
		}
		if !seen[text] {
			seen[text], texts = true, append(texts, text)
		}
	}
	switch {
	case len(texts) == 0:
		return expression{text: "never"}
	case seen[unknown]:
		return expression{text: unknown}
	case len(texts) == 1:
		return parts[0]
	}
	return expression{strings.Join(texts, operator), true}
}

func (t *Types) of(n *node, indent string) expression {
	if n == nil {
		return expression{text: unknown}
	}
	if n.never {
		return expression{text: "never"}
	}
	all := []expression{t.own(n, indent)}
	if n.ref != nil {
		all = append(all, expression{text: t.name(n.ref, n.refName)})
	}
	for _, part := range n.allOf {
		all = append(all, t.of(part, indent))
	}
	for _, branches := range [][]*node{n.anyOf, n.oneOf} {
		var options []expression
		for _, branch := range branches {
			options = append(options, t.of(branch, indent))
		}
		if options != nil {
			all = append(all, join(options, " | "))
		}
	}
	if all = slices.DeleteFunc(all, func(e expression) bool { return e.text == unknown }); len(all) == 0 {
		return expression{text: unknown}
	}
	if n.nullable && !slices.Contains(n.types, kindNull) {
		return join([]expression{join(all, " & "), {text: kindNull}}, " | ")
	}
	return join(all, " & ")
}

// own is what n says apart from its $ref and its unions.
func (t *Types) own(n *node, indent string) expression {
	var options []expression
	if n.enums != nil {
		for _, v := range n.enums[0].values {
			options = append(options, expression{text: literal(v)})
		}
		return join(options, " | ")
	}
	types := slices.Compact(slices.Sorted(slices.Values(n.types)))
	switch {
	case types != nil:
		if i := slices.Index(types, kindNull); i >= 0 {
			types = append(slices.Delete(types, i, i+1), kindNull)
		}
	case n.properties != nil || n.additional != nil:
		types = []string{kindObject}
	case n.items != nil || n.prefix != nil:
		types = []string{kindArray}
	default:
		return expression{text: unknown}
	}
	for _, text := range types {
		switch text {
		case kindInteger:
			text = kindNumber
		case kindArray:
			text = t.array(n, indent)
		case kindObject:
			text = t.object(n, indent)
		}
		options = append(options, expression{text: text})
	}
	return join(options, " | ")
}

func (t *Types) array(n *node, indent string) string {
	rest := t.of(n.items, indent).operand() + "[]"
	if n.prefix == nil {
		return rest
	}
	var items []string
	for i, item := range n.prefix {
		text := t.of(item, indent).operand()
		if i >= n.itemCount.least {
			text += "?"
		}
		items = append(items, text)
	}
	if rest != "never[]" && (!n.itemCount.capped || n.itemCount.most > len(items)) {
		items = append(items, "..."+rest)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (t *Types) object(n *node, indent string) string {
	if len(n.names) == 0 {
		values := []expression{t.of(n.additional, indent)}
		for _, p := range n.patterns {
			values = append(values, t.of(p.schema, indent))
		}
		return "{ [key: string]: " + join(values, " | ").text + " }"
	}
	var b strings.Builder
	inner := indent + "  "
	for _, name := range n.names {
		property := n.properties[name]
		b.WriteString(Comment(property.comment(), inner) + inner + Key(name))
		if !slices.Contains(n.required, name) {
			b.WriteByte('?')
		}
		b.WriteString(": " + t.of(property, inner).text + ";\n")
	}
	// An index signature must cover the named properties too.
	if n.patterns != nil || n.additional != nil && !n.additional.never {
		b.WriteString(inner + "[key: string]: unknown;\n")
	}
	return "{\n" + b.String() + indent + "}"
}

func literal(v value) string {
	var parts []string
	switch v.kind() {
	case kindString:
		return stringLiteral(v.str())
	case kindArray:
		for _, item := range v.items() {
			parts = append(parts, literal(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case kindObject:
		for key, member := range v.members() {
			parts = append(parts, Key(key.str())+": "+literal(member))
		}
		return "{" + strings.Join(parts, "; ") + "}"
	}
	return v.raw()
}

func stringLiteral(s string) string {
	text, _ := json.Marshal(s) // cannot fail
	return strings.ReplaceAll(string(text), "\u0085", `\u0085`)
}

// Key returns name as the name of a member of a type.
func Key(name string) string {
	if IsIdentifier(name) && name != "new" { // new() would declare a constructor
		return name
	}
	return stringLiteral(name)
}

// comment is n's description, and the rules that a TypeScript type cannot state.
func (n *node) comment() string {
	var notes []string
	for key, v := range n.source.members() {
		switch keyword := key.str(); keyword {
		case "default", "format", "contentEncoding", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
			"multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "deprecated":
			notes = append(notes, keyword+": "+literal(v))
		}
	}
	return n.source.get("description").str() + "\n" + strings.Join(notes, ", ")
}

// Comment returns text as a JSDoc comment that it can neither end nor turn into
// a directive such as @ts-expect-error.
func Comment(text, indent string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == unicode.ReplacementChar:
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
	if text == "" {
		return ""
	}
	var b strings.Builder
	before := ' '
	for _, r := range text {
		if r == '/' && before == '*' || r == '@' && !unicode.IsLetter(before) && !unicode.IsDigit(before) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		before = r
	}
	if !strings.Contains(text, "\n") {
		return indent + "/** " + b.String() + " */\n"
	}
	return indent + "/**\n" + indent + " * " + strings.ReplaceAll(b.String(), "\n", "\n"+indent+" * ") + "\n" + indent + " */\n"
}
