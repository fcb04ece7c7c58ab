package crypto

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/eventtarget"
)

// maxRandomValues is Web Crypto's limit on one call of getRandomValues, in bytes.
const maxRandomValues = 65536

func (n natives) randomUUID(goja.FunctionCall) goja.Value {
	var b [16]byte
	n.Random(b[:])
	b[6] = b[6]&0x0f | 0x40 // version 4
	b[8] = b[8]&0x3f | 0x80 // the variant of RFC 9562
	return n.VM.ToValue(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
}

func (n natives) getRandomValues(call goja.FunctionCall) goja.Value {
	array := call.Argument(0)
	data, ok := n.Bytes(array)
	if !ok || !holdsIntegers(array.ExportType()) {
		panic(eventtarget.Exception(n.Realm, "TypeMismatchError", "The data argument must be an integer-type TypedArray"))
	}
	if len(data) > maxRandomValues {
		panic(eventtarget.Exception(n.Realm, "QuotaExceededError", "The requested length exceeds 65,536 bytes"))
	}
	n.Random(data)
	return array
}

func holdsIntegers(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() >= reflect.Int8 && t.Elem().Kind() <= reflect.Uint64
}

// fill(view) makes all of a view's bytes random, and gives the view.
func (n natives) fill(call goja.FunctionCall) goja.Value {
	data, _ := n.Bytes(call.Argument(0))
	n.Random(data)
	return call.Argument(0)
}

// below(limit) gives a uniform integer in [0, limit).
func (n natives) below(call goja.FunctionCall) goja.Value {
	limit := uint64(max(call.Argument(0).ToInteger(), 1))
	for b := make([]byte, 8); ; {
		n.Random(b)
		if v := binary.BigEndian.Uint64(b) >> bits.LeadingZeros64(limit-1); v < limit {
			return n.VM.ToValue(v)
		}
	}
}

// chance is Realm.Chance for a draw that can fail. Only an error's text comes through.
func (n natives) chance(draw func() ([]byte, error)) ([]byte, error) {
	const failed, drawn = 0, 1
	outcome := n.Chance(func() []byte {
		data, err := draw()
		if err != nil {
			return append([]byte{failed}, err.Error()...)
		}
		return append([]byte{drawn}, data...)
	})
	if len(outcome) == 0 {
		return nil, errors.New("nothing was drawn")
	}
	if outcome[0] == failed {
		return nil, errors.New(string(outcome[1:]))
	}
	return slices.Clone(outcome[1:]), nil
}
