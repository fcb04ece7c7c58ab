package intl

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

//go:generate node generate-names.mjs

// nameFiles holds a compressed table of Unicode CLDR's names for some of the locales:
//
//	TYPE/CODE    long|short|narrow, where a missing style repeats the last
//	pattern      what goes before|between|after the qualifiers of a language
//
//go:embed names/*.br
var nameFiles embed.FS

func namesOf(name string) table {
	return names.Get(name, func(name string) table { return table(locale.Inflate(nameFiles, "names/"+name)) })
}

const (
	asciiLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	asciiDigits  = "0123456789"
)

func isCode(code string, length int, set string) bool {
	return len(code) == length && strings.Trim(code, set) == ""
}

type displayNames struct {
	table             table
	style             int // a position in a row
	dialects, useCode bool
}

func (s *service) newDisplayNames(call goja.FunctionCall) goja.Value {
	r := s.r
	data, tag := s.resolve(call.Argument(0))
	if _, err := fs.Stat(nameFiles, "names/"+data+".br"); err != nil {
		panic(locale.Lacks(r, "Intl.DisplayNames", tag))
	}
	o := s.objectOptions("Intl.DisplayNames", call.Argument(1))
	style := o.String("style", "long", "long", "short", "narrow")
	kind := o.String("type", "", "language", "region", "script", "currency", "calendar", "dateTimeField")
	switch kind {
	case "":
		panic(r.NewError("TypeError", "", "invalid_argument"))
	case "calendar", "dateTimeField":
		panic(o.Unsupported("type", kind))
	}
	fallback := o.String("fallback", "code", "code", "none")
	display := o.String("languageDisplay", "dialect", "dialect", "standard")
	d := displayNames{namesOf(data), slices.Index([]string{"long", "short", "narrow"}, style), display == "dialect", fallback == "code"}

	return s.instance(func(out record) {
		out.put("locale", tag.Base())
		out.put("style", style)
		out.put("type", kind)
		out.put("fallback", fallback)
		if kind == "language" {
			out.put("languageDisplay", display)
		}
	}, method{"of", 1, func(call goja.FunctionCall) goja.Value {
		var name string
		switch code := call.Argument(0).ToString().String(); {
		case kind == "language":
			name = d.language(s.readLanguage(code))
		case kind == "currency" && isCode(code, 3, asciiLetters):
			name = d.orCode(d.find(kind, strings.ToUpper(code)), code)
		case kind == "script" && isCode(code, 4, asciiLetters),
			kind == "region" && (isCode(code, 2, asciiLetters) || isCode(code, 3, asciiDigits)):
			name = d.name(kind, code) // As in Node, case matters for these.
		default:
			panic(r.NewError("RangeError", "", "invalid_argument"))
		}
		if name == "" {
			return goja.Undefined()
		}
		return r.VM.ToValue(name)
	}})
}

// readLanguage parses a language code, and replaces its outdated parts.
func (s *service) readLanguage(code string) locale.Tag {
	r := s.r
	var t locale.Tag
	if r.VM.Try(func() { t = locale.List(r, r.VM.ToValue(code))[0] }) != nil || t.String() != t.Base() {
		panic(r.NewError("RangeError", "", "invalid_argument"))
	}
	if t != (locale.Tag{Language: t.Language, Script: t.Script, Region: t.Region}) {
		panic(r.NewError("RangeError", "", "Intl.DisplayNames does not support language variants, as in "+t.Base()))
	}
	return t.Modern()
}

// find returns "" for a code without a name.
func (d displayNames) find(kind, code string) string {
	row := d.table.row(kind + "/" + code)
	if row == nil {
		return ""
	}
	return row[min(d.style, len(row)-1)]
}

func (d displayNames) orCode(name, code string) string {
	if name == "" && d.useCode {
		return code
	}
	return name
}

func (d displayNames) name(kind, code string) string { return d.orCode(d.find(kind, code), code) }

// language names a language, and then in brackets whatever that name leaves out.
func (d displayNames) language(t locale.Tag) string {
	if t.Language == "und" {
		t.Language = "root" // as in Node
	}
	name := d.name("language", t.Language)
	// As in Node, a code with both a script and a region gets no dialect's name.
	if d.dialects && (t.Script == "" || t.Region == "") {
		if dialect := d.find("language", t.Language+"-"+t.Script+t.Region); dialect != "" {
			return dialect
		}
	}
	var qualifiers []string
	if t.Script != "" {
		qualifiers = append(qualifiers, d.name("script", t.Script))
	}
	if t.Region != "" {
		qualifiers = append(qualifiers, d.name("region", t.Region))
	}
	switch {
	case name == "" || slices.Contains(qualifiers, ""):
		return ""
	case qualifiers == nil:
		return name
	}
	pattern := d.table.row("pattern")
	nested := strings.NewReplacer("(", "[", ")", "]")
	if pattern[2] == "）" {
		nested = strings.NewReplacer("（", "［", "）", "］")
	}
	return name + pattern[0] + nested.Replace(strings.Join(qualifiers, pattern[1])) + pattern[2]
}
