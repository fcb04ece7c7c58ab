const buffer = require("node:buffer");
const hello = Buffer.from("héllo, 世界 🌍");
console.log(hello, hello.length, `${hello}`, hello + "", JSON.stringify(hello), { nested: [hello] });
for (const name of ["utf8", "UTF-8", "utf16le", "ucs2", "latin1", "binary", "ascii", "hex", "base64", "base64url"]) {
  const text = hello.toString(name);
  console.log(name, JSON.stringify(text), Buffer.from(text, name), Buffer.byteLength(text, name), Buffer.isEncoding(name));
}
console.log(Buffer.alloc(0), Buffer.alloc(51), Buffer.alloc(60, "ab"), Buffer.alloc(5, "aGk=", "base64"), Buffer.alloc(2.5, 257));
console.log(Buffer.from([1, 256, -1, "7", 1.9, null]), Buffer.from(new Uint16Array([1, 258])), Buffer.from({ length: 2, 0: 9 }));
console.log(Buffer.from(JSON.parse(JSON.stringify(hello))).equals(hello), Buffer.from(new String("a")), Buffer.of(1, 2));
console.log(Buffer.from({ [Symbol.toPrimitive]: () => "b" }), Buffer.from(new DataView(new ArrayBuffer(2))), new Buffer("a"), Buffer(2));
console.log(Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1), Buffer.allocUnsafe(3).length, Buffer.allocUnsafeSlow(1).length);

const memory = new ArrayBuffer(8);
const shared = Buffer.from(memory, 2, 4);
shared.fill(7).slice(1, -1).fill(1);
shared.subarray(-1)[0] = 9;
console.log(new Uint8Array(memory), shared.byteOffset, shared.buffer === memory, Buffer.from(shared).fill(0), shared);
console.log(shared.map((x) => x * 2), shared.filter((x) => x > 1), [...shared], shared.join("-"), shared.at(-1), shared.reverse());
console.log(Buffer.isBuffer(shared), Buffer.isBuffer(new Uint8Array(1)), shared instanceof Uint8Array, shared.constructor.name);
console.log(Object.prototype.toString.call(shared), Uint8Array.prototype.slice.call(shared), shared.toLocaleString("hex"));

const parts = ["b", "ab", "", "a"].map((s) => Buffer.from(s));
console.log(Buffer.concat(parts), Buffer.concat(parts, 2), Buffer.concat(parts, 6), Buffer.concat([]), parts.sort(Buffer.compare));
console.log(Buffer.from("0102030405060708", "hex").swap16().swap32().swap64(), hello.utf8Slice(0, 3), Buffer.alloc(4).hexWrite("abcd", 1));
console.log(Object.assign(Buffer.from("a"), { name: "x", size: 1 }), Buffer.from("YQ==YQ==", "base64"), Buffer.from("Y W\nJj-_", "base64"));
console.log(buffer.Buffer === Buffer, buffer.atob === atob, buffer.constants, buffer.kMaxLength, buffer.INSPECT_MAX_BYTES);
console.log(buffer.isUtf8(hello), buffer.isUtf8(hello.subarray(2)), buffer.isAscii(hello), buffer.isAscii(memory));
console.log(buffer.transcode(hello, "utf8", "latin1"), buffer.transcode(hello, "utf8", "ascii"), buffer.transcode(hello, "utf8", "ucs2"));
const abc = Buffer.from("abcabc");
console.log([0, 2, 3, 6, 9, -1].map((end) => `${abc.indexOf("c", 0, end)} ${abc.lastIndexOf("bc", 5, end)} ${abc.includes(99, 0, end)}`));
console.log(abc.indexOf("63", "hex"), abc.indexOf("63", 3, "hex"), abc.indexOf("63", 0, 4, "hex"), abc.lastIndexOf("a", null));
class Packet extends Buffer {}
console.log(Buffer.isBuffer(new Packet(1)), ["a", "b"].map(Buffer.from), [abc, 1].map(Buffer.isBuffer), Buffer.from(new Date(0).toJSON()).length);
buffer.INSPECT_MAX_BYTES = 2;
console.log(hello);

const long = "päckchen ".repeat(120000);
for (const name of ["hex", "base64", "latin1"]) console.log(Buffer.from(Buffer.from(long).toString(name), name).toString() === long);
