package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sandbox/sandbox"
)

// parseSize reads 256MiB, 1.5g or 4096. As in Docker, every unit is a power of 1,024.
func parseSize(text string) (int64, error) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	shift, known := map[string]int{
		"": 0, "b": 0, "k": 10, "kb": 10, "ki": 10, "kib": 10, "m": 20, "mb": 20, "mi": 20, "mib": 20, "g": 30, "gb": 30, "gi": 30, "gib": 30,
	}[strings.ToLower(text[len(number):])]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= float64(int64(1) << shift); err != nil || !known || !(n >= 1 && n < 1<<60) {
		return 0, errors.New("want a size above zero, such as 512KiB or 256MiB")
	}
	return int64(n), nil
}

// parseDuration wants a unit, since a bare 5000 could be seconds or milliseconds.
func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("want a time above zero with a unit, such as 500ms, 30s or 2m")
	}
	return d, nil
}

// parseCount takes 0 to mean none, which the library spells differently.
func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(text)
	switch {
	case err != nil || n < 0:
		return 0, errors.New("want a whole number")
	case n == 0:
		return sandbox.None, nil
	}
	return n, nil
}

func parsePercent(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSuffix(text, "%"))
	if err != nil || n < 1 || n > 100 {
		return 0, errors.New("want a number from 1 to 100")
	}
	return n, nil
}

// into makes a flag's function from a parser.
func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
}
