package intl

import (
	"bytes"
	"embed"
	"strings"
	"sync"
)

//go:generate node generate.mjs

// files holds patterns and names from Unicode CLDR (Copyright Unicode, Inc.;
// Unicode License v3), one file for each locale.
//
//go:embed data/*.txt
var files embed.FS

// A table is a locale's file: sorted lines of a key, a tab, and fields between
// bars. It is searched where it lies, so there is nothing to parse.
//
//	symbols                    decimal|group|minus|plus|exponent|NaN|least digits before a group|size of later groups
//	percent                    SIGNS
//	compact/WIDTH/MAGNITUDE    exponent|other|one|exactly 1
//	currency/CODE              digits|symbol|layout|narrow symbol|layout|code|layout|PLURALS of the name
//	layout/N                   SIGNS|SIGNS for accounting|decimal|group|size of later groups in accounting
//	layout/N/MAGNITUDE         exponent|SIGNS in compact notation
//	unit/WIDTH/UNIT            PLURALS
//	per/WIDTH/UNIT             what goes around another unit's phrase
//	relative/WIDTH/UNIT        the words for -2 to 2; with /past or /future, PLURALS
//	list/WIDTH/TYPE            the separator of a pair|the first|a middle one|the last
//
// SIGNS is three templates: unsigned|minus|plus. In a template {0} is the number,
// {-}, {+}, {%} and {$} are symbols, and {kTEXT} is a compact suffix. PLURALS is
// other|one|many, where an empty or missing form repeats the first.
type table []byte

var tables sync.Map // by locale

func tableOf(locale string) table {
	if t, ok := tables.Load(locale); ok {
		return t.(table)
	}
	text, err := files.ReadFile("data/" + locale + ".txt")
	if err != nil {
		panic(err)
	}
	tables.Store(locale, table(text))
	return text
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

// pluralForm picks from PLURALS.
func pluralForm(forms []string, category string) string {
	switch category {
	case "one":
		return form(forms, 1)
	case "many":
		return form(forms, 2)
	}
	return forms[0]
}
