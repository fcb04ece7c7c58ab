const { Buffer } = require('node:buffer');
const garbled = Buffer.from('Señor Müller', 'utf8').toString('latin1');
console.log(garbled, '->', Buffer.from(garbled, 'latin1').toString());
console.log(new TextDecoder('windows-1252').decode(Uint8Array.of(0x63, 0x61, 0x66, 0xe9)));
console.log(new TextDecoder('utf-16le').decode(Buffer.from('\ufeffid;név', 'utf16le')));
const bytes = new TextEncoder().encode('€5 😀'), decoder = new TextDecoder();
console.log([0, 2, 4, 6, 8].map((i) => decoder.decode(bytes.subarray(i, i + 2), { stream: true })));
for (const attempt of [() => new TextDecoder('utf-8', { fatal: true }).decode(bytes.slice(0, 2)), () => decodeURIComponent('100%'), () => btoa('€')]) {
  try { attempt(); } catch (e) { console.log(`${e.name}: ${e.message}`); }
}
