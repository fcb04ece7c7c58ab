// node:stream/web. Each class loads when it is first read.

const streams = library("streams");
const web = {};

function offer(names, find) {
  for (const name of names) {
    const set = (value) => Object.defineProperty(web, name, { value, writable: true });
    Object.defineProperty(web, name, { get: () => find(name), set, enumerable: true, configurable: true });
  }
}

offer([
  "ReadableStream", "ReadableStreamDefaultReader", "ReadableStreamBYOBReader", "ReadableStreamBYOBRequest",
  "ReadableByteStreamController", "ReadableStreamDefaultController", "TransformStream", "TransformStreamDefaultController",
  "WritableStream", "WritableStreamDefaultWriter", "WritableStreamDefaultController",
  "ByteLengthQueuingStrategy", "CountQueuingStrategy", "TextEncoderStream", "TextDecoderStream",
], (name) => streams[name]);
offer(["CompressionStream", "DecompressionStream"], (name) => globalThis[name]);

exports["stream/web"] = web;
