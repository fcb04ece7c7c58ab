package journal

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

func entriesOf(t testing.TB, path string) (entries []string, _ error) {
	for entry, err := range (&File{Path: path}).Read(t.Context()) {
		if err != nil {
			return entries, err
		}
		entries = append(entries, string(entry))
	}
	return entries, nil
}

var three = []string{"first", "second", "third"}

func written(t testing.TB) (path string, data []byte) {
	f := &File{Path: filepath.Join(t.TempDir(), "journal")}
	for i, entry := range three {
		if err := f.Append(t.Context(), i, []byte(entry)); err != nil {
			t.Fatal(err)
		}
	}
	data, _ = os.ReadFile(f.Path)
	return f.Path, data
}

func TestATornEntryIsDropped(t *testing.T) {
	path, data := written(t)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the mode is %v", info.Mode())
	}
	last := len(data) - headerSize - len("third")
	torn := [][]byte{slices.Concat(data[:last], make([]byte, 40)), slices.Concat(data[:len(data)-2], []byte{0, 0}), make([]byte, 40)}
	for size := range len(data) {
		torn = append(torn, data[:size])
	}
	for _, text := range torn {
		_ = os.WriteFile(path, text, 0o600)
		got, err := entriesOf(t, path)
		if err != nil || len(got) > 2 || !slices.Equal(got, three[:len(got)]) || len(text) >= last && text[0] != 0 && len(got) != 2 {
			t.Fatalf("%q gave %q, %v", text, got, err)
		}
		err = (&File{Path: path}).Append(t.Context(), len(got), []byte("new"))
		if now, _ := entriesOf(t, path); err != nil || !slices.Equal(now, append(got, "new")) {
			t.Fatalf("after %q: %q, %v", text, now, err)
		}
	}
}

func TestDamageIsAnErrorAndIsLeftAlone(t *testing.T) {
	path, data := written(t)
	for i := range len(data) - len("third") {
		damaged := slices.Clone(data)
		damaged[i] ^= 0x40
		_ = os.WriteFile(path, damaged, 0o600)
		got, err := entriesOf(t, path)
		appended := (&File{Path: path}).Append(t.Context(), len(got), nil)
		if now, _ := os.ReadFile(path); err == nil || appended == nil || !bytes.Equal(now, damaged) {
			t.Fatalf("byte %d: %q, %v, %v", i, got, err, appended)
		}
	}
	if _, err := entriesOf(t, t.TempDir()); err == nil {
		t.Error("a folder was read as a journal")
	}
}

func TestOneWriterWins(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	files := []*File{{Path: path}, {Path: path}, {Path: path}}
	for index := range 10 {
		var won atomic.Int32
		var writers sync.WaitGroup
		for _, f := range files {
			writers.Go(func() {
				if err := f.Append(t.Context(), index, []byte(strconv.Itoa(index))); err == nil {
					won.Add(1)
				} else if !errors.Is(err, ErrConflict) {
					t.Error(err)
				}
			})
		}
		if writers.Wait(); won.Load() != 1 {
			t.Fatalf("%d writers won entry %d", won.Load(), index)
		}
	}
	if _ = os.Remove(path); files[0].Append(t.Context(), 10, nil) == nil {
		t.Error("a journal that was removed went on")
	}
}

func FuzzFile(f *testing.F) {
	path, data := written(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = os.WriteFile(path, data, 0o600)
		entries, _ := entriesOf(t, path)
		for _, entry := range entries {
			if !bytes.Contains(data, []byte(entry)) {
				t.Errorf("%q is not in the file", entry)
			}
		}
	})
}

// lines is a Store with an entry on each line.
type lines []byte

func (lines) Append(context.Context, int, []byte) error { return errors.ErrUnsupported }

func (l lines) Read(context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for line := range bytes.Lines(l) {
			if !yield(line, nil) {
				return
			}
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"start":{"version":1,"seed":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},"calls":[{"id":1,"service":6,"handle":1,"closes":true}],"begun":[1]}
{"index":1,"suspended":[1],"stop":"suspended","delivered":[1,2,3]}
{"index":2,"replies":[{"id":1,"body":"YQ=="}],"tokens":[{"token":"[EMAIL_1]","value":"a"}],"stop":"ok","end":{"value":1}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := Read(t.Context(), lines(data), 1<<20)
		if err != nil {
			return
		}
		_ = record.SkipStdin(bytes.NewReader(data))
		a := Begin(t.Context(), Config{}, record, Start{})
		defer a.abandon()
		if d := a.Durable(); len(d.Seed) != seedSize || d.Calls < len(d.Unanswered) {
			t.Errorf("%+v", d)
		}
	})
}
