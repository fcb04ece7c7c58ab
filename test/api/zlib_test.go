package api

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/sandbox/sandbox"
)

// What Node makes, and the errors, are in testdata/node/zlib. With -node, Node reads these too.
func TestOthersReadWhatZlibMakes(t *testing.T) {
	sb, text := open(t, roomy()), strings.Repeat("some text, ", 20_000)
	for name, c := range map[string]struct {
		inNode string
		reader func(io.Reader) (io.Reader, error)
	}{
		"Gzip":           {"gunzipSync", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
		"Deflate":        {"inflateSync", func(r io.Reader) (io.Reader, error) { return zlib.NewReaderDict(r, []byte("text")) }},
		"BrotliCompress": {"brotliDecompressSync", func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }},
	} {
		options := map[bool]string{true: `{dictionary: Buffer.from("text")}`, false: `{}`}[name == "Deflate"]
		packed := wantValue(t, sb, `const z = require("zlib").create`+name+`(`+options+`);
			z.pipe(process.stdout); z.write(input); z.flush(); void z.end(input)`, "null", sandbox.WithInput(text)).Stdout
		r, err := c.reader(strings.NewReader(packed))
		if err != nil {
			t.Fatal(name, err)
		}
		got, err := io.ReadAll(r)
		if err == nil && string(got) == text+text && *node != "" {
			cmd := exec.Command(*node, "-e", `process.stdout.write(zlib.`+c.inNode+`(fs.readFileSync(0), `+options+`))`)
			cmd.Stdin = strings.NewReader(packed)
			got, err = cmd.Output()
		}
		if err != nil || string(got) != text+text {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
	}
}

func TestZlibNamesWhatItCannotHonour(t *testing.T) {
	sb := open(t, roomy())
	for call, name := range map[string]string{
		`deflateSync("", {windowBits: 9})`:                       "windowBits",
		`brotliCompressSync("", {dictionary: Buffer.from("a")})`: "dictionary",
		`createBrotliCompress({params: {6: true}})`:              "LARGE_WINDOW",
		`createBrotliCompress().flush(3)`:                        "EMIT_METADATA",
		`zstdCompressSync("")`:                                   "zstdCompressSync",
	} {
		if _, e := wantError(t, sb, `require("zlib").`+call, sandbox.ErrException); e.Code != "ERR_NOT_SUPPORTED" || !strings.Contains(e.Message, name) {
			t.Errorf("%s: %v", call, e)
		}
	}
}

func inLittleMemory() sandbox.Config {
	cfg := roomy()
	if !raceEnabled {
		cfg.Limits.Memory = 48 << 20
	}
	return cfg
}

func TestZlibBomb(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector takes memory of its own")
	}
	var bomb bytes.Buffer
	w, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	for range 128 {
		_, _ = w.Write(make([]byte, 1<<20))
	}
	_ = w.Close()
	sb, input := open(t, inLittleMemory()), sandbox.WithInput(bomb.Bytes())
	const setUp = `const zlib = require("zlib"), bomb = Buffer.from(input, "base64");
		const turns = async () => { for (let i = 0; i < 100; i++) await new Promise(setImmediate) };
		const total = async (chunks) => { let n = 0; for await (const chunk of chunks) n += chunk.length; return n >> 20 };`
	wantError(t, sb, setUp+`zlib.gunzipSync(bomb).length`, sandbox.ErrMemory, input)
	wantError(t, sb, setUp+`zlib.gunzip(bomb, () => {})`, sandbox.ErrMemory, input)
	wantValue(t, sb, setUp+`try { zlib.gunzipSync(bomb, {maxOutputLength: 1e6}) } catch (e) { return e.code }`, `"ERR_BUFFER_TOO_LARGE"`, input)
	wantValue(t, sb, setUp+`const z = zlib.createGunzip({chunkSize: 1e9}).end(bomb); await turns(); [z.readableLength >> 20, await total(z)]`, `[1,128]`, input)
	wantValue(t, sb, setUp+`const z = new DecompressionStream("gzip"), w = z.writable.getWriter(); let written = false;
		w.write(bomb).then(() => { written = true; return w.close() }); await turns(); [written, await total(z.readable)]`, `[false,128]`, input)
}

// Each decoder holds over 100 KiB, so 1,500 would not fit.
func TestAbandonedDecodersAreFreed(t *testing.T) {
	const abandon = `{ const zlib = require("zlib"), start = zlib.gzipSync("text").subarray(0, 14);
		for (let i = 0; i < 500; i++) await new Promise((done) => zlib.createGunzip().write(start, done)) }`
	cfg := inLittleMemory()
	session, err := open(t, cfg).NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	cfg.Isolation = sandbox.Process{Reuse: 10}
	wantValue(t, session, `const kept = require("zlib").createGunzip(), data = require("zlib").gzipSync("kept"); void kept.write(data.subarray(0, 14))`, "null")
	for _, sb := range []runner{session, open(t, cfg)} {
		for range 3 {
			wantValue(t, sb, abandon+`; 1`, "1")
		}
	}
	wantValue(t, session, `await require("stream/consumers").text(kept.end(data.subarray(14)))`, `"kept"`)
}
