package intl

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/rivo/uniseg"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

func (s *service) newSegmenter(call goja.FunctionCall) goja.Value {
	r := s.r
	data, tag := s.resolve(call.Argument(0))
	o := s.objectOptions("Intl.Segmenter", call.Argument(1))
	granularity := o.String("granularity", "grapheme", "grapheme", "word", "sentence")
	if data == "el-GR" && granularity == "sentence" { // Greek has rules of its own.
		panic(locale.Lacks(r, "sentences", tag))
	}
	return s.instance(func(out record) {
		out.put("locale", tag.Base())
		out.put("granularity", granularity)
	}, method{"divide", 1, func(call goja.FunctionCall) goja.Value {
		// A lone surrogate arrives as U+FFFD, which is one code unit too.
		text, offset, offsets := call.Argument(0).String(), 0, []any{0}
		add := func(segment string) {
			for _, c := range segment {
				offset += utf16.RuneLen(c)
			}
			offsets = append(offsets, offset)
		}
		out := r.VM.CreateObject(nil)
		switch granularity {
		case "grapheme":
			eachGrapheme(text, add)
		case "sentence":
			eachSentence(text, add)
		case "word":
			if script := dictionaryScript(text); script != "" {
				panic(r.NewError("RangeError", "", "Intl.Segmenter does not support words in "+script+" text, which need a dictionary"))
			}
			var wordLike []any
			eachWord(text, func(word string) {
				add(word)
				wordLike = append(wordLike, isWordLike(word))
			})
			r.Put(out, "wordLike", r.VM.NewArray(wordLike...))
		}
		r.Put(out, "offsets", r.VM.NewArray(offsets...))
		return out
	}})
}

func eachGrapheme(text string, add func(string)) {
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		add(cluster)
	}
}

// dictionaryScript names the first script in text that puts no spaces between words.
func dictionaryScript(text string) string {
	for _, c := range text {
		switch {
		case c < 0xe00:
		case unicode.Is(unicode.Han, c):
			return "Chinese or Japanese"
		case unicode.In(c, unicode.Hiragana, unicode.Katakana), strings.ContainsRune("〱〲〳〴〵゛゜゠ーｰﾞﾟ", c):
			return "Japanese"
		default:
			for _, name := range [...]string{"Thai", "Lao", "Khmer", "Myanmar", "Tai_Le", "New_Tai_Lue", "Tai_Tham", "Tai_Viet", "Ahom"} {
				if unicode.Is(unicode.Scripts[name], c) {
					return name
				}
			}
		}
	}
	return ""
}

func isHangulSyllable(c rune) bool { return c >= 0xac00 && c <= 0xd7a3 }

// isAttached reports whether c belongs to the character before it.
func isAttached(c rune) bool {
	return c >= 0xad && c != 0x200b && unicode.In(c, unicode.M, unicode.Cf) || c >= 0x1f3fb && c <= 0x1f3ff
}

// eachWord follows Unicode's rules, except that, as in Node, Hangul syllables
// join only each other.
func eachWord(text string, add func(string)) {
	until := func(from int, stop func(rune) bool) int {
		if i := strings.IndexFunc(text[from:], stop); i >= 0 {
			return from + i
		}
		return len(text)
	}
	for text != "" {
		start := until(0, isHangulSyllable)
		for rest, state := text[:start], -1; rest != ""; {
			var word string
			word, rest, state = uniseg.FirstWordInString(rest, state)
			add(word)
		}
		end := until(start, func(c rune) bool { return !isHangulSyllable(c) })
		end = until(end, func(c rune) bool { return !isAttached(c) })
		if end > start {
			add(text[start:end])
		}
		text = text[end:]
	}
}

func isWordLike(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	if unicode.Is(unicode.Pc, first) || first == 0x202f {
		// A connector, such as "_", counts once it connects something.
		return strings.ContainsFunc(word[size:], func(c rune) bool { return !isAttached(c) })
	}
	return !isAttached(first) && unicode.In(first, unicode.L, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

// eachSentence gives uniseg only the first of each run of spaces or of brackets
// and quotes. No sentence ends inside such a run, and after a full stop uniseg
// would take quadratic time over it.
func eachSentence(text string, add func(string)) {
	var short strings.Builder
	var origins []int // for each byte of short, where its character is in text
	var run byte
	for i, c := range text {
		var class byte
		switch {
		case run != 0 && (isAttached(c) || c == 0x200b) && !unicode.Is(unicode.Sk, c):
			continue
		case unicode.Is(unicode.Zs, c), c == '\t', c == '\v', c == '\f':
			class = ' '
		case unicode.In(c, unicode.Ps, unicode.Pe, unicode.Pi, unicode.Pf, unicode.Quotation_Mark) && c != '＂' && c != '＇',
			c >= 0x275b && c <= 0x2760, c >= 0x2e00 && c <= 0x2e0d, c >= 0x1f676 && c <= 0x1f678:
			class = ')'
		case c == '\n' && i > 0 && text[i-1] == '\r':
			continue
		case c == '\r':
			c = '\n' // uniseg splits a CR LF that ends a sentence.
		case strings.ContainsRune(";\u037e\ufe14\ufe54\uff1b", c):
			c = ',' // Since Unicode 15, semicolons have come to continue a sentence too.
		case c == utf8.RuneError:
			c = '#' // uniseg takes U+FFFD for the end of the text.
		}
		if class == 0 || class != run {
			short.WriteRune(c)
			for len(origins) < short.Len() {
				origins = append(origins, i)
			}
		}
		run = class
	}
	origins = append(origins, len(text))
	for rest, state, start := short.String(), -1, 0; rest != ""; {
		_, rest, state = uniseg.FirstSentenceInString(rest, state)
		next, _ := utf8.DecodeRuneInString(rest)
		last, _ := utf8.DecodeLastRuneInString(short.String()[:short.Len()-len(rest)])
		if endsLine(next) && !endsLine(last) {
			continue // uniseg parts "? " from the end of its line.
		}
		end := origins[short.Len()-len(rest)]
		add(text[start:end])
		start = end
	}
}

func endsLine(c rune) bool { return c == '\n' || c == 0x85 || c == 0x2028 || c == 0x2029 }
