package sandboxmcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sandbox/sandbox/internal/host/tools"
)

// A fieldKind is what a field's name or format says about its strings.
type fieldKind int

const (
	otherField   fieldKind = iota // a URL counts anywhere in it
	textField                     // prose or a file's contents: a URL counts only at its start
	urlField                      // a bare host counts too
	addressField                  // a urlField, unless it reads like a postal address
)

// The last words of the names of fields, in the singular.
var (
	urlWords  = strings.Fields("addr domain dsn endpoint host hostname href ip link origin proxy server webhook website")
	textWords = strings.Fields(`body caption comment content description diff markdown message note observation patch
		str string subject summary text thought title`)
)

func kindOfField(name string) fieldKind {
	whole := strings.ToLower(name)
	last := strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	last = strings.TrimSuffix(last, "s") // so that the word in "allURLs" is "URL"
	stem := strings.TrimRightFunc(last, unicode.IsLower)
	if stem == last {
		stem = strings.TrimRightFunc(last, unicode.IsUpper)
	} else if n := len(stem); n > 0 && 'A' <= stem[n-1] && stem[n-1] <= 'Z' {
		stem = stem[:n-1]
	}
	word := strings.TrimSuffix(strings.ToLower(last[len(stem):]), "s")
	switch {
	case strings.HasSuffix(word, "url"), strings.HasSuffix(word, "uri"), slices.Contains(urlWords, word):
		return urlField
	case strings.HasPrefix(word, "addre") && !strings.Contains(whole, "mail") && !strings.HasPrefix(whole, "mac"):
		return addressField
	case slices.Contains(textWords, word):
		return textField
	}
	return otherField
}

// checkURLs refuses arguments, a JSON object, if a string or a key in them names
// a private address. urlFields are the fields that the schema calls URLs.
func checkURLs(arguments []byte, urlFields map[string]bool) error {
	// A level is an object or an array. An array's items belong to the field that holds it.
	type level struct {
		object, inValue bool
		field           string
		kind            fieldKind
	}
	levels := []level{{}}
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		at := &levels[len(levels)-1]
		isKey := at.object && !at.inValue
		at.inValue = isKey
		switch token := token.(type) {
		case json.Delim:
			if token == '{' || token == '[' {
				levels = append(levels, level{object: token == '{', field: at.field, kind: at.kind})
			} else if levels = levels[:len(levels)-1]; len(levels) == 1 {
				return nil
			}
		case json.Number:
			if at.kind == urlField && namesPrivateAddress(token.String(), urlField) {
				return privateURL(at.field)
			}
		case string:
			if !isKey {
				if namesPrivateAddress(token, at.kind) {
					return privateURL(at.field)
				}
			} else if namesPrivateAddress(token, otherField) {
				return privateURL("")
			} else if at.field, at.kind = token, kindOfField(token); urlFields[token] {
				at.kind = urlField
			}
		}
	}
}

// privateURL repeats no part of a string, which may hold data that the script
// knows only by a token.
func privateURL(field string) error {
	where := "the argument"
	if field != "" && len(field) <= 64 {
		where = fmt.Sprintf("the argument's field %q", field)
	}
	return &tools.Refusal{
		Code:    codePrivateURL,
		Message: where + " holds the URL of a local file, or of a loopback, private, metadata or malformed address",
		Hint:    "The tool did not run. Use a public URL; only the host can allow others, with Upstream.AllowPrivateURLs.",
	}
}
