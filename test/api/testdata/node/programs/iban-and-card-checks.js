const ibanOk = (iban) => {
  const s = iban.replace(/\s/g, '').toUpperCase();
  return BigInt((s.slice(4) + s.slice(0, 4)).replace(/[A-Z]/g, (c) => parseInt(c, 36))) % 97n === 1n;
};
const luhn = (card) => [...card].reverse().map(Number).reduce((sum, d, i) => sum + (i & 1 ? (d * 2) % 10 + (d > 4) : d), 0) % 10 === 0;
for (const iban of ['GB82 WEST 1234 5698 7654 32', 'de89370400440532013001', 'FR14-2004']) {
  try { console.log(iban.padEnd(30), ibanOk(iban)); } catch ({ name, message }) { console.log(iban.padEnd(30), name, message); }
}
for (const card of ['4242424242424242', '4242424242424241']) {
  console.log(card.match(/.{1,4}/g).join(' '), luhn(card));
}
