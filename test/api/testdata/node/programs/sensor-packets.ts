const enum Flag { LowBattery = 1 << 0, Calibrated = 1 << 1 }
type Reading = { id: number; celsius: number; at: Date; lowBattery: boolean };
function* readings(data: Buffer): Generator<Reading, void> {
  for (let o = 0; o + 15 <= data.length; o += 15) {
    yield { id: data.readUInt16BE(o), celsius: data.readFloatBE(o + 2), at: new Date(Number(data.readBigUInt64BE(o + 6))), lowBattery: !!(data[o + 14] & Flag.LowBattery) };
  }
}
function crc32(data: Uint8Array): string {
  let crc = ~0;
  for (const byte of data) { crc ^= byte; for (let k = 0; k < 8; k++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0); }
  return (~crc >>> 0).toString(16).padStart(8, '0');
}
const payload = Buffer.concat(['000141accccd0000018bcfe5680002', '0102c0a000000000018bcfe6526003'].map((h) => Buffer.from(h, 'hex')));
console.log([...readings(payload)], crc32(payload));
