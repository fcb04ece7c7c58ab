package api

import (
	"strings"
	"testing"
	"testing/fstest"
)

// What is as in Node is tested in testdata/node/webstreams and testdata/node/messaging.

func TestWhatStreamsAndChannelsLackIsNamed(t *testing.T) {
	sb := open(t, roomy())
	for source, want := range map[string]string{
		`const s = new ReadableStream(); structuredClone(s, {transfer: [s]})`:                "Transferring a ReadableStream is not supported",
		`const c = new MessageChannel(); c.port1.postMessage(1, [c.port2])`:                  "Transferring a MessagePort is not supported",
		`new (require("node:async_hooks").AsyncLocalStorage)()`:                              "AsyncLocalStorage is not supported",
		`require("node:async_hooks").executionAsyncId()`:                                     "executionAsyncId is not supported",
		`require("node:diagnostics_channel").channel("a").bindStore({})`:                     "bindStore is not supported",
		`let b = new Blob(["a"]); for (let i = 0; i < 60; i++) b = new Blob([b, b]); b.size`: "The Blob is too large",
	} {
		if _, err := sb.Run(t.Context(), source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", source, err, want)
		}
	}
}

func TestStreamsAndBlobsHoldOnlyWhatTheyMust(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector's own memory counts")
	}
	cfg := roomy()
	cfg.Limits.Memory = 64 << 20
	sb := open(t, cfg)
	for name, source := range map[string]string{
		"a pipe": `let sent = 0, size = 0, ones = new Uint8Array(1 << 18).fill(1)
			await new ReadableStream({pull(c) { sent++ < 1024 ? c.enqueue(ones.slice()) : c.close() }})
				.pipeThrough(new TransformStream()).pipeTo(new WritableStream({write(chunk) { size += chunk.length }}))
			return size`,
		"a blob of blobs": `new Blob(Array(256).fill(new Blob([new Uint8Array(1 << 20).fill(1)]))).size`,
	} {
		if res, err := sb.Run(t.Context(), source); err != nil || string(res.Value) != "268435456" {
			t.Errorf("%s: got %v, %v", name, res, err)
		}
	}
}

func TestAListeningPortLetsTheRunEnd(t *testing.T) {
	res, err := open(t, roomy()).Run(t.Context(), `const {port1, port2} = new MessageChannel()
		port2.onmessage = (event) => console.log(event.data); port1.postMessage("heard")`)
	if err != nil || res.Stdout != "heard\n" {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestPackagesGetThePartsOfWorkerThreadsThatNeedNoThread(t *testing.T) {
	cfg := roomy()
	cfg.Packages = fstest.MapFS{"threads/index.js": {Data: []byte(`module.exports = require("node:worker_threads")`)}}
	res, err := open(t, cfg).Run(t.Context(), `const threads = require("threads"), marked = {}
		threads.markAsUncloneable(marked)
		try { structuredClone([marked]) } catch (e) { return [e.name, structuredClone({}), threads.MessageChannel === MessageChannel] }`)
	if err != nil || string(res.Value) != `["DataCloneError",{},true]` {
		t.Errorf("got %v, %v", res, err)
	}
}
