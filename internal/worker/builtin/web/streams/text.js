// TextEncoderStream and TextDecoderStream.

const streams = library("streams");
const { kind, publish } = streams.shells;
const { TransformStream } = streams;
const { TextEncoder, TextDecoder } = library("encoding");

const Encoding = kind("TextEncoderStream"), Decoding = kind("TextDecoderStream");

class TextEncoderStream {
  constructor() {
    const encoder = new TextEncoder();
    let held = ""; // a high surrogate, whose other half may be in the next chunk
    const { readable, writable } = new TransformStream({
      transform(chunk, controller) {
        let text = `${held}${chunk}`;
        held = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : "";
        if (held) text = text.slice(0, -1);
        if (text) controller.enqueue(encoder.encode(text));
      },
      flush(controller) { if (held) controller.enqueue(encoder.encode(held)); },
    });
    new Encoding(this, { encoding: "utf-8", readable, writable });
  }
  get encoding() { return Encoding.of(this).encoding; }
  get readable() { return Encoding.of(this).readable; }
  get writable() { return Encoding.of(this).writable; }
}

class TextDecoderStream {
  constructor(label = "utf-8", options = undefined) {
    const decoder = new TextDecoder(label, options), { encoding, fatal, ignoreBOM } = decoder;
    const emit = (controller, text) => { if (text) controller.enqueue(text); };
    const { readable, writable } = new TransformStream({
      transform(chunk, controller) {
        if (chunk === undefined) throw native.invalidType("chunk", "an instance of ArrayBuffer or ArrayBufferView", chunk);
        emit(controller, decoder.decode(chunk, { stream: true }));
      },
      flush(controller) { emit(controller, decoder.decode()); },
    });
    new Decoding(this, { encoding, fatal, ignoreBOM, readable, writable });
  }
  get encoding() { return Decoding.of(this).encoding; }
  get fatal() { return Decoding.of(this).fatal; }
  get ignoreBOM() { return Decoding.of(this).ignoreBOM; }
  get readable() { return Decoding.of(this).readable; }
  get writable() { return Decoding.of(this).writable; }
}

publish(exports, TextEncoderStream, Encoding.of);
publish(exports, TextDecoderStream, Decoding.of);
