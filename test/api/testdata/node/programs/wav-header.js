const header = Buffer.alloc(44);
header.write('RIFF', 0, 'ascii');
header.writeUInt32LE(36 + 176400, 4);
header.write('WAVEfmt ', 8);
[[16, 16], [24, 44100], [28, 176400], [40, 176400]].forEach(([at, v]) => header.writeUInt32LE(v, at));
[[20, 1], [22, 2], [32, 4], [34, 16]].forEach(([at, v]) => header.writeUInt16LE(v, at));
header.write('data', 36);
console.log(header, header.toString('base64'));
const view = new DataView(header.buffer, header.byteOffset, header.length);
console.log({ tag: header.toString('latin1', 8, 12), channels: view.getUint16(22, true), seconds: view.getUint32(40, true) / view.getUint32(28, true) });
try { header.subarray(0, 20).readUInt32LE(24); } catch (e) { console.log(e.code, e.message); }
