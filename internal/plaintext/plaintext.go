// Package plaintext cuts and words text in one way, for the host, the worker and the command.
package plaintext

import (
	"strconv"
	"unicode/utf8"
)

// Clip returns at most limit bytes of s, without splitting a character. The result
// shares s's memory.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for end := limit; end >= 0 && end > limit-utf8.UTFMax; end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:limit] // s is not UTF-8 here
}

// Size words a number of bytes exactly, in the largest unit that divides it.
func Size(n int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if size := int64(1) << (30 - 10*i); n >= size && n%size == 0 {
			return strconv.FormatInt(n/size, 10) + " " + unit
		}
	}
	if n == 1 {
		return "1 byte"
	}
	return strconv.FormatInt(n, 10) + " bytes"
}
