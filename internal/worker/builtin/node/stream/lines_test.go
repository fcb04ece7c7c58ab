package stream

import (
	"bytes"
	"regexp"
	"slices"
	"testing"
)

// However the text is cut, the lines are those of splitting it whole.
func FuzzSplitter(f *testing.F) {
	for size := range uint8(4) {
		f.Add("a\r\nb\n\n\r\r\nc\u2028\u2029é\xa8\xe2\x80\n\xe2\xa8rest", size)
	}
	breaks := regexp.MustCompile("\r\n|[\r\n\u2028\u2029]")
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var s splitter
		var got []string
		for chunk := range slices.Chunk([]byte(text), int(size)+1) {
			s.write(chunk, func(line []byte) { got = append(got, string(line)) })
		}
		if got, want := append(got, string(s.rest)), breaks.Split(text, -1); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestSplitterLetsGoOfALongLine(t *testing.T) {
	var s splitter
	s.write(append(bytes.Repeat([]byte("x"), 2*maxIdle), "\nrest"...), func([]byte) {})
	if string(s.rest) != "rest" || cap(s.rest) > maxIdle {
		t.Errorf("it holds %.20q in %d bytes", s.rest, cap(s.rest))
	}
}
