const { StringDecoder } = require("node:string_decoder");
for (const name of [undefined, "UTF-8", "ucs2", "base64", "base64url", "hex", "binary"]) {
  for (const step of [2, 4]) {
    const decoder = new StringDecoder(name);
    const data = Buffer.from("a€é🌍!", name === "ucs2" ? name : "utf8");
    const parts = [];
    for (let i = 0; i < data.length; i += step) parts.push(decoder.write(data.subarray(i, i + step)));
    console.log(decoder.encoding, JSON.stringify(parts), decoder.end());
  }
}
const decoder = new StringDecoder();
console.log([decoder.write("text"), decoder.end(Buffer.from([0xe2, 0x82])), decoder.write(new Uint16Array([0x6968]))]);
