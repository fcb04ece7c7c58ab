// Sends a stream as a request's body. Each chunk is read once the host has sent the one before.

const maxChunk = native.maxChunk();

async function nextChunk(reader) {
  const { done, value } = await reader.read();
  if (done) return undefined;
  if (typeof value === "string") return new Uint8Array(native.copy(value));
  if (value instanceof Uint8Array) return value;
  throw native.invalidType("chunk", "of type string or an instance of Buffer or Uint8Array", value);
}

async function pour(reader, link, stopped) {
  // Why the host wants no more is told with the response.
  const write = (bytes) => new Promise((resolve) => link.write(bytes, resolve, () => resolve(false)));
  for (let chunk; (chunk = await nextChunk(reader));) {
    for (let at = 0; at < chunk.length; at += maxChunk) {
      if (stopped() || !(await write(chunk.subarray(at, at + maxChunk)))) return reader.cancel().catch(() => {});
    }
  }
  if (!stopped()) await write("");
}

// gather stops once it has enough for the host to refuse.
async function gather(reader) {
  const chunks = [], limit = native.dataSize();
  for (let size = 0, chunk; size <= limit && (chunk = await nextChunk(reader)); size += chunk.length) chunks.push(native.copy(chunk));
  return native.join(chunks);
}

// upload takes the functions of one call of fetch, and returns one that stops the reading.
exports.upload = (stream, send, received, failed, abandon) => {
  const reader = stream.getReader();
  let stopped = false;
  const broke = (cause) => stopped || abandon(new TypeError("fetch failed", { cause }));
  const answered = (open, data, status, ...rest) => (status ? received(open, data, status, ...rest) : link.response(answered, failed));
  const link = send(undefined, (open) => {
    if (!open) return gather(reader).then((data) => send(data), broke);
    link.response(answered, failed);
    pour(reader, link, () => stopped).catch(broke);
  });
  return (reason) => {
    stopped = true;
    reader.cancel(reason).catch(() => {});
  };
};
