// stream/consumers: the whole of a stream, or of any iterable, as one value.
const { Buffer } = library("buffer");

// Like a Blob, it takes the text of whatever is not bytes.
async function bytes(stream) {
  const chunks = [];
  for await (const chunk of stream) {
    if (ArrayBuffer.isView(chunk)) chunks.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    else chunks.push(Buffer.from(chunk instanceof ArrayBuffer ? chunk : `${chunk}`));
  }
  return new Uint8Array(Buffer.concat(chunks).buffer);
}

async function text(stream) {
  const decoder = new (library("encoding").TextDecoder)(), pieces = [];
  for await (const chunk of stream) pieces.push(typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }));
  return pieces.join("") + decoder.decode();
}

exports["stream/consumers"] = {
  arrayBuffer: async (stream) => (await bytes(stream)).buffer,
  blob: async (stream) => new (library("blob").Blob)([await bytes(stream)]),
  buffer: async (stream) => Buffer.from((await bytes(stream)).buffer),
  bytes,
  text,
  json: async (stream) => JSON.parse(await text(stream)),
};
