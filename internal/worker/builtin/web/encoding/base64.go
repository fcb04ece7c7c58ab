package encoding

import (
	"encoding/base64"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/eventtarget"
)

// byteString returns the first argument, whose characters must each fit a byte.
func (n natives) byteString(call goja.FunctionCall) []byte {
	if len(call.Arguments) == 0 {
		panic(n.MissingArguments("input"))
	}
	s := String(n.Realm, call.Argument(0))
	data := make([]byte, s.Length())
	for i := range data {
		c := s.CharAt(i)
		if c > 0xff {
			panic(n.invalidCharacter("Invalid character"))
		}
		data[i] = byte(c)
	}
	return data
}

func (n natives) btoa(call goja.FunctionCall) goja.Value {
	return Base64.Text(n.VM, n.byteString(call))
}

// atob is the WHATWG standard's "forgiving-base64 decode".
func (n natives) atob(call goja.FunctionCall) goja.Value {
	text := n.byteString(call)
	digits, padding := text[:0], 0
	for _, c := range text {
		switch {
		case padding == 0 && isBase64Digit(c):
			digits = append(digits, c)
		case c == '=' && padding < 2:
			padding++
		case c != ' ' && c != '\t' && c != '\n' && c != '\f' && c != '\r':
			panic(n.invalidCharacter("Invalid character"))
		}
	}
	if len(digits)%4 == 1 {
		panic(n.invalidCharacter("The string to be decoded is not correctly encoded."))
	}
	if padding > 0 && (len(digits)+padding)%4 != 0 {
		panic(n.invalidCharacter("Invalid character"))
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // checked above
	return Latin1.Text(n.VM, data)
}

func (n natives) invalidCharacter(message string) *goja.Object {
	return eventtarget.Exception(n.Realm, "InvalidCharacterError", message)
}
