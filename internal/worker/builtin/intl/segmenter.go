package intl

import (
	"unicode/utf16"

	"github.com/dop251/goja"
	"github.com/rivo/uniseg"
)

func (s *service) newSegmenter(call goja.FunctionCall) goja.Value {
	_, tag := s.resolve(call.Argument(0))
	o := s.objectOptions("Intl.Segmenter", call.Argument(1))
	if granularity := o.String("granularity", "grapheme", "grapheme", "word", "sentence"); granularity != "grapheme" {
		panic(o.Unsupported("granularity", granularity))
	}
	return s.instance(func(out record) {
		out.text("locale", tag.Base())
		out.text("granularity", "grapheme")
	}, method{"boundaries", 1, func(call goja.FunctionCall) goja.Value {
		// A lone surrogate arrives as U+FFFD, which is one code unit too.
		text, offset, offsets := call.Argument(0).String(), 0, []any{0}
		for state := -1; text != ""; {
			var cluster string
			cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
			for _, c := range cluster {
				offset += utf16.RuneLen(c)
			}
			offsets = append(offsets, offset)
		}
		return s.r.VM.NewArray(offsets...)
	}})
}
