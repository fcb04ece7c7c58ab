package crypto

import (
	"crypto/rand"
	"fmt"
	"math/big"
	"reflect"

	"github.com/dop251/goja"
)

// maxRandomValues is Web Crypto's limit on one call of getRandomValues, in bytes.
const maxRandomValues = 65536

func (n natives) randomUUID(goja.FunctionCall) goja.Value {
	var b [16]byte
	rand.Read(b[:])
	b[6] = b[6]&0x0f | 0x40 // version 4
	b[8] = b[8]&0x3f | 0x80 // the variant of RFC 9562
	return n.VM.ToValue(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
}

func (n natives) getRandomValues(call goja.FunctionCall) goja.Value {
	array := call.Argument(0)
	data, ok := n.Bytes(array)
	if !ok || !holdsIntegers(array.ExportType()) {
		panic(n.domException("TypeMismatchError", "The data argument must be an integer-type TypedArray"))
	}
	if len(data) > maxRandomValues {
		panic(n.domException("QuotaExceededError", "The requested length exceeds 65,536 bytes"))
	}
	rand.Read(data)
	return array
}

func holdsIntegers(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() >= reflect.Int8 && t.Elem().Kind() <= reflect.Uint64
}

func (n natives) domException(name, message string) *goja.Object {
	exception, err := n.VM.New(n.Library("eventtarget").Get("DOMException"), n.VM.ToValue(message), n.VM.ToValue(name))
	if err != nil {
		panic(err)
	}
	return exception
}

// fill(view) makes all of a view's bytes random, and gives the view.
func (n natives) fill(call goja.FunctionCall) goja.Value {
	data, _ := n.Bytes(call.Argument(0))
	rand.Read(data)
	return call.Argument(0)
}

// below(limit) gives a uniform integer in [0, limit).
func (n natives) below(call goja.FunctionCall) goja.Value {
	v, err := rand.Int(rand.Reader, big.NewInt(max(call.Argument(0).ToInteger(), 1)))
	if err != nil {
		panic(n.NewError("Error", "", "no random values are available"))
	}
	return n.VM.ToValue(v.Int64())
}
