package share

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// ReadAll reads r, which the caller has capped and which may hold about size bytes.
// It takes a turn between reads, and holds nothing while r blocks.
func ReadAll(ctx context.Context, r io.Reader, size int64) ([]byte, error) {
	const least, most = 512, 4 * Slice
	data := make([]byte, 0, max(size, 0)+least)
	for {
		n, err := r.Read(data[len(data):min(cap(data), len(data)+most)])
		if data = data[:len(data)+n]; errors.Is(err, io.EOF) {
			return data, nil
		}
		if err == nil {
			err = Do(ctx, func(s *Shift) {
				if s.Spend(n) && len(data) == cap(data) && s.Spend(len(data)) {
					data = slices.Grow(data, len(data)/2)
				}
			})
		}
		if err = cmp.Or(err, ctx.Err()); err != nil { // Do does not stop a read of less than a Slice
			return data, err
		}
	}
}

// RegexpUnits is about what a regular expression takes for each byte.
const RegexpUnits = 8

// Find is re.FindStringIndex as work of s. It means nothing if s has been stopped.
func (s *Shift) Find(re *regexp.Regexp, text string) []int {
	const short = 4 * Slice // regexp is much quicker on a string than on a reader
	if len(text) > short {
		return re.FindReaderIndex(&runeReader{s, strings.NewReader(text)})
	}
	if !s.Spend(RegexpUnits * len(text)) {
		return nil
	}
	return re.FindStringIndex(text)
}

type runeReader struct {
	shift *Shift
	r     io.RuneReader
}

func (r *runeReader) ReadRune() (rune, int, error) {
	if !r.shift.Spend(RegexpUnits) {
		return 0, 0, r.shift.Err()
	}
	return r.r.ReadRune()
}
