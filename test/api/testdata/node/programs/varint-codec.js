function* encode(n) {
  let z = BigInt.asUintN(64, (n << 1n) ^ (n >> 63n));
  for (; z > 127n; z >>= 7n) yield Number(z & 127n) | 128;
  yield Number(z);
}
const decode = (bytes) => {
  const z = bytes.reduceRight((acc, b) => (acc << 7n) | BigInt(b & 127), 0n);
  return (z >> 1n) ^ -(z & 1n);
};
for (const n of [0n, -1n, 300n, 2n ** 40n, -(2n ** 63n)]) {
  const bytes = Uint8Array.from(encode(n));
  console.log(n, bytes, bytes.toHex(), bytes.toBase64(), decode(bytes) === n);
}
