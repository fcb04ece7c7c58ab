package network

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/sandbox/sandbox/internal/host/redact"
)

func TestADownloadThatIsNotReadStopsReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		endless := bytes.NewReader(make([]byte, 100*chunkSize))
		new(download).start(ctx, io.NopCloser(endless))
		if synctest.Wait(); endless.Size()-int64(endless.Len()) > (readAhead+1)*chunkSize {
			t.Errorf("only %d bytes are left", endless.Len())
		}
	})
}

func TestACompressedBodyOfNothingEnds(t *testing.T) {
	var empty bytes.Buffer
	gzip.NewWriter(&empty).Close()
	z := &inflater{ctx: t.Context(), guard: new(Guard), codings: []string{"gzip"}, raw: io.NopCloser(bytes.NewReader(bytes.Repeat(empty.Bytes(), 10_000)))}
	defer z.Close()
	_, err := io.ReadAll(z)
	if f, ok := errors.AsType[*Failure](err); !ok || f.Code != codeSize {
		t.Errorf("got %v", err)
	}
}

func TestScrubHidesWhereAnInflaterPauses(t *testing.T) {
	paused := io.MultiReader(bytes.NewReader([]byte("a\n")), bytes.NewReader([]byte("b\n")))
	sieve := redact.New(redact.Config{Secrets: []string{testSecret}, Echoes: true}).NewSieve()
	s := &scrubber{ReadCloser: io.NopCloser(paused), ctx: t.Context(), sieve: sieve, even: true}
	if n, _ := s.Read(make([]byte, chunkSize)); n != 4 {
		t.Errorf("the first read gave %d bytes", n)
	}
}

// However a body arrives, it inflates to the same bytes, and gives its brotli windows back.
func FuzzInflate(f *testing.F) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte("text"))
	w.Close()
	f.Add("gzip", bytes.Repeat(packed.Bytes(), 2))
	f.Add("identity, BR", []byte("\x8b\x01\x80text\x03"))
	f.Add("deflate", []byte("\x01\x04\x00\xfb\xfftext"))
	f.Fuzz(func(t *testing.T, encoding string, body []byte) {
		codings, _ := parseCodings(http.Header{"Content-Encoding": {encoding}})
		guard := &Guard{maxBody: 1 << 30, windows: new(atomic.Int64)}
		guard.windows.Store(maxWindows)
		inflate := func(raw io.Reader) ([]byte, error) {
			z := &inflater{ctx: t.Context(), guard: guard, codings: codings, raw: io.NopCloser(raw)}
			defer z.Close()
			return io.ReadAll(io.LimitReader(z, 1<<20))
		}
		whole, err := inflate(bytes.NewReader(body))
		pieces, other := inflate(iotest.OneByteReader(bytes.NewReader(body)))
		if err == nil && other == nil && !bytes.Equal(whole, pieces) || guard.windows.Load() != maxWindows {
			t.Errorf("%.80q or %.80q, with %d bytes of windows left", whole, pieces, guard.windows.Load())
		}
	})
}

func TestCheckReadsABoundedPartOfAStream(t *testing.T) {
	var seen []byte
	guard := &Guard{maxBody: 8, policy: &Policy{check: func(_ context.Context, r *http.Request) (err error) {
		seen, err = io.ReadAll(r.Body)
		return err
	}}}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://api.test", io.MultiReader(bytes.NewReader(make([]byte, 100))))
	if err != nil {
		t.Fatal(err)
	}
	if failure := guard.consult(t.Context(), req); failure == nil || len(seen) != 8 {
		t.Errorf("Check read %d bytes, and the failure is %v", len(seen), failure)
	}
}
