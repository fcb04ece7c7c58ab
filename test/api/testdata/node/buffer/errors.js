const { isUtf8, transcode } = require("buffer");
const { StringDecoder } = require("string_decoder");
const b = Buffer.alloc(8);
const attempts = [
  () => Buffer.from(), () => Buffer.from(null), () => Buffer.from(5), () => Buffer.from({}), () => Buffer.from(new Set()),
  () => Buffer.from("a", "utf9"), () => Buffer.from(new ArrayBuffer(2), 3), () => Buffer.from(new ArrayBuffer(2), 1, 2),
  () => new Buffer(1, "utf8"), () => Buffer.alloc(), () => Buffer.alloc("1"), () => Buffer.alloc(-1), () => Buffer.alloc(NaN),
  () => Buffer.alloc(2 ** 53), () => Buffer.alloc(1, "zz", "hex"), () => Buffer.alloc(1, Buffer.alloc(0)), () => Buffer.alloc(1, "a", 1),
  () => Buffer.concat("a"), () => Buffer.concat([b, "a"]), () => Buffer.concat([b], -1), () => Buffer.concat([b], 1.5),
  () => Buffer.byteLength(1), () => Buffer.byteLength("é", "nope"), () => Buffer.compare(b, "a"), () => Buffer.copyBytesFrom([]),
  () => Buffer.copyBytesFrom(b, -1), () => b.toString("nope"), () => b.toString(null), () => b.equals("a"), () => b.equals(new Int8Array(1)),
  () => b.compare(1), () => b.compare(b, -1), () => b.compare(b, 0, 9), () => b.copy(), () => b.copy(b, -1), () => b.copy(b, 0, 9),
  () => b.copy(b, 0, 0, -1), () => b.write(1), () => b.write("a", 9), () => b.write("a", 0, 9), () => b.write("a", 0.5), () => b.write("a", "nope"),
  () => b.fill(1, -1), () => b.fill(1, 0, 9), () => b.fill("a", "nope"), () => b.fill(1, "a"), () => b.indexOf(), () => b.indexOf({}),
  () => b.includes("a", 0, "nope"), () => b.subarray(1).swap16(), () => b.subarray(2).swap32(), () => b.subarray(4).swap64(),
  () => b.readUInt8(8), () => b.readUInt8("0"), () => b.readInt32LE(1.5), () => b.readInt32LE(NaN), () => b.readInt32LE(Infinity),
  () => b.subarray(6).readDoubleBE(), () => b.readIntLE(0), () => b.readIntLE(0, 7), () => b.readUIntBE(undefined, 2),
  () => b.writeUInt8(256), () => b.writeInt8(-129), () => b.writeUInt32LE(2 ** 40), () => b.writeIntBE(2 ** 47, 0, 6),
  () => b.writeUIntBE(-1, 0, 5), () => b.writeBigInt64LE(2n ** 63n), () => b.writeBigUInt64LE(-1n), () => b.writeBigInt64LE(1),
  () => b.writeInt32LE(1n), () => b.writeFloatLE(1, 5), () => isUtf8("a"), () => transcode(b, "utf8", "hex"),
  () => new StringDecoder("nope"), () => new StringDecoder().write(1), () => Buffer.prototype.toString.call({}),
];
attempts.forEach((attempt, i) => {
  try {
    console.log(i, attempt());
  } catch (e) {
    console.log(i, e.name, e.code, e.message);
  }
});
