const encoder = new TextEncoder();
const bytes = encoder.encode("\ufeffhé€🌍\ud800");
console.log(bytes, encoder.encode(), encoder.encode(12), encoder.encode(null), encoder, encoder.encoding, `${encoder}`);
console.log(new TextDecoder(), new TextDecoder(" Latin1 ", { fatal: 1 }), new TextDecoder("utf-16").encoding);
console.log(new TextDecoder().decode(bytes), new TextDecoder("utf8", { ignoreBOM: true }).decode(bytes.buffer).length);
console.log(new TextDecoder().decode(new DataView(bytes.buffer, 3, 3)), new TextDecoder().decode() === "");
console.log(escape(new TextDecoder("windows-1252").decode(Uint8Array.from({ length: 40 }, (_, i) => 124 + i))));
for (let size = 0; size < 12; size++) console.log(encoder.encodeInto("aé€🌍z", new Uint8Array(size)));
console.log(btoa("héllo"), atob("aOlsbG8="), atob(" YQ\n"), btoa(12), btoa(""), btoa(null));

const long = "päckchen ".repeat(120000);
console.log(new TextDecoder().decode(encoder.encode(long)) === long, atob(btoa(long)) === long);

for (const attempt of [
  () => atob(), () => btoa(), () => atob("a"), () => atob("a=="), () => atob("a==="), () => atob("="),
  () => atob("a*"), () => atob("YQ="), () => atob("€"), () => btoa("€"), () => btoa(Symbol()),
  () => new TextDecoder("nope"), () => new TextDecoder(""), () => new TextDecoder("utf8", 1), () => new TextDecoder().decode(bytes, 1),
  () => new TextDecoder("utf8", { fatal: true }).decode(bytes.subarray(1)), () => encoder.encodeInto(1, bytes), () => encoder.encodeInto("", []),
]) {
  try {
    console.log(attempt());
  } catch (e) {
    console.log(e.name, e.code, e.message, e instanceof DOMException);
  }
}
