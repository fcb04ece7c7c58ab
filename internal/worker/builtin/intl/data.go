package intl

import (
	"bytes"
	"embed"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

//go:generate node generate.mjs

// files holds patterns and names from Unicode CLDR (Copyright Unicode, Inc.;
// Unicode License v3), one compressed file for each locale.
//
//go:embed data/*.br
var files embed.FS

// A table is a locale's file: sorted lines of a key, a tab, and fields between
// bars. It is searched where it lies, so there is nothing to parse.
//
//	symbols                    decimal|group|minus|plus|exponent|NaN|least digits before a group|size of later groups|percent
//	decimal                    SIGNS
//	percent                    SIGNS|size of later groups
//	exponent                   the template of a negative exponent's sign
//	cardinal, ordinal          the plural categories
//	clock                      what stands between hours and minutes
//	compact/WIDTH/MAGNITUDE    exponent|PLURALS|exactly 1
//	currency/CODE              digits|symbol|layout|narrow symbol|layout|code|layout|PLURALS of the name
//	layout/N                   SIGNS|SIGNS for accounting|decimal|group|size of later groups in accounting|both SIGNS without digits
//	layout/N/MAGNITUDE         exponent|SIGNS in compact notation; with /CATEGORY, if that differs
//	unit/WIDTH/UNIT            PLURALS
//	per/WIDTH/UNIT             what goes around another unit's phrase
//	relative/WIDTH/UNIT        the words for -2 to 2; with /past or /future, PLURALS
//	list/WIDTH/TYPE            the separator of a pair|the first|a middle one|the last
//
// SIGNS is three templates: unsigned|minus|plus. In a template {0} is the number,
// {-}, {+}, {e}, {%} and {$} are symbols, and {kTEXT} is a compact suffix. PLURALS is
// other|one|many|few|two|zero, where an empty or missing form repeats the first.
type table []byte

var tables, names locale.Memo[table]

func tableOf(name string) table {
	return tables.Get(name, func(name string) table { return table(locale.Inflate(files, "data/"+name)) })
}

// row returns the fields of a key, or nil.
func (t table) row(key string) []string {
	for len(t) > 0 {
		start := bytes.LastIndexByte(t[:len(t)/2], '\n') + 1
		line, after, _ := bytes.Cut(t[start:], []byte{'\n'})
		name, fields, _ := bytes.Cut(line, []byte{'\t'})
		switch {
		case string(name) == key:
			return strings.Split(string(fields), "|")
		case string(name) < key:
			t = after
		default:
			t = t[:start]
		}
	}
	return nil
}

// form picks from a list in which an empty or missing form repeats the first.
func form(forms []string, i int) string {
	if i < len(forms) && forms[i] != "" {
		return forms[i]
	}
	return forms[0]
}

var categories = [...]string{"other", "one", "many", "few", "two", "zero"}

// pluralForm picks from PLURALS.
func pluralForm(forms []string, category string) string {
	return form(forms, slices.Index(categories[:], category))
}
