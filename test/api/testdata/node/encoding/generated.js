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

const pieces = [...edgeBytes, [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff], [0xf0, 0x9f, 0x8c, 0x8d], [0x3c, 0xd8, 0x0d, 0xdf]];
for (let i = 0; i < 400; i++) {
  const name = pick(["utf-8", "utf-8", "utf-16le", "utf-16be", "latin1"]);
  const options = { fatal: below(4) === 0, ignoreBOM: below(4) === 0 };
  const bytes = Uint8Array.from(some(5, pieces).flat()), cut = below(5);
  const decoder = new TextDecoder(name, options);
  show(`${name} ${+options.fatal}${+options.ignoreBOM} ${bytes} ${cut}`, () => [
    decoder.decode(bytes),
    decoder.decode(bytes.subarray(0, cut), { stream: true }),
    decoder.decode(bytes.subarray(cut), { stream: true }),
    decoder.decode(),
  ]);
  const text = some(8, [..."YQabz09+/YQab== \n-"]).join("");
  show(`atob ${quote(text)}`, () => atob(text));
}
