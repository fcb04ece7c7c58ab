let seed = 20240607;
const below = (n) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % n;
const pick = (list) => list[below(list.length)];
const some = (most, list) => Array.from({ length: below(most + 1) }, () => pick(list));
const edgeBytes = [0, 0x41, 0x61, 0x7f, 0x80, 0x90, 0x9f, 0xa0, 0xbb, 0xbf, 0xc0, 0xc3, 0xd8, 0xdc, 0xe0, 0xe2, 0xed, 0xef, 0xf0, 0xf4, 0xfe, 0xff];
const quote = (value) => JSON.stringify(value).replace(/[^ -~]/g, (c) => `<${c.charCodeAt(0).toString(16)}>`);
function show(label, attempt) {
  try {
    console.log(label, quote(attempt()));
  } catch (e) {
    console.log(label, e.name, e.code, e.message.slice(-40));
  }
}

const { StringDecoder } = require("string_decoder");
const names = ["utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url"];
const letters = [..."aabF019+/-_= \n*é€🌍", "\ud800"];
const place = () => pick([undefined, 0, 0, 1, 1, 2, 3, 4, 5, 8, 20, -1, -3, -20, 1.5, NaN]);
const hex = (b) => b.toString("hex");

for (let i = 0; i < 110; i++) {
  const name = pick(names), text = some(9, letters).join(""), bytes = Buffer.from(some(9, edgeBytes));
  const [p, q, r] = [place(), place(), place()];
  console.log("#", name, quote(text), hex(bytes), p, q, r);
  const change = (edit) => () => {
    const b = Buffer.alloc(8, ".");
    const result = edit(b);
    return [result === b || result, hex(b)];
  };
  show("from", () => [names.map((n) => hex(Buffer.from(text, n))).join(), Buffer.byteLength(text, name)]);
  show("text", () => [bytes.toString(), bytes.toString(name, p, q), hex(bytes.slice(p, q))]);
  show("write", change((b) => b.write(text, p, q, name)));
  show("fill", change((b) => b.fill(pick([text, text, 300, bytes]), p, q, name)));
  show("copy", change((b) => bytes.copy(b, p, q, r)));
  show("compare", () => bytes.compare(Buffer.from(text), p, q, r));

  const stack = Buffer.from(some(12, [97, 97, 98, 0, 0])), needle = some(2, ["a", "b"]).join("");
  show(`find ${hex(stack)} ${needle}`, () =>
    [needle, Buffer.from(needle), 97 + 256].flatMap((n) => [stack.indexOf(n, p), stack.lastIndexOf(n, p), +stack.includes(n, q)]));
  const wide = Buffer.concat([stack, stack]);
  show("wide", () => [wide.indexOf(needle, p, "utf16le"), wide.lastIndexOf(needle, p, "utf16le")]);

  const decoder = new StringDecoder(name), cut = below(6);
  show("decoder", () => decoder.write(bytes.subarray(0, cut)) + decoder.write(bytes.subarray(cut)) + decoder.end());
}

const values = [0, 1, -1, 127, 128, -129, 255.5, -1.5, 65535, 2 ** 31, -(2 ** 31), 2 ** 40 + 3, -(2 ** 39), 1e40, NaN, "12", -0];
for (const method of Object.keys(Buffer.prototype).filter((key) => /^write./.test(key)).sort()) {
  for (let i = 0; i < 6; i++) {
    const value = method.includes("Big") ? pick([0n, -1n, 2n ** 63n, -(2n ** 63n), 1234567890123456789n]) : pick(values);
    const b = Buffer.alloc(9, 0xee), at = below(3), size = 1 + below(6);
    show(`${method} ${value} ${size}`, () => [b[method](value, at, size), hex(b), `${b[method.replace("write", "read")](at, size)}`]);
  }
}
