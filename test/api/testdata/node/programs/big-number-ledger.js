// Account numbers and wei amounts do not fit in a double.
const raw = '{"account":9007199254740993123,"wei":[1500000000000000000,250000000000000001],"fee":0.3}';
const data = JSON.parse(raw, (key, value, { source }) => (typeof value === 'number' && value > Number.MAX_SAFE_INTEGER ? BigInt(source) : value));
const total = data.wei.reduce((a, b) => a + b, 0n);
console.log(data);
console.log(`${total / 10n ** 18n}.${String(total % 10n ** 18n).padStart(18, '0')} ETH`);
console.log(total.toLocaleString('en-IN'), total.toString(36));
try { JSON.stringify(data); } catch (e) { console.log(e.message); }
try { BigInt(data.fee); } catch (e) { console.log(e.message); }
console.log(JSON.stringify(data, (_, v) => (typeof v === 'bigint' ? JSON.rawJSON(String(v)) : v)));
