const usd = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const items = [
  { name: 'Consulting', qty: 12.5, cents: 14000 },
  { name: 'Hosting', qty: 3, cents: 2999 },
  { name: 'Credit', qty: 1, cents: -5000 },
];
console.log(`Invoice due ${new Date('2025-03-31').toLocaleDateString('en-US', { dateStyle: 'long', timeZone: 'UTC' })}`);
let subtotal = 0;
for (const { name, qty, cents } of items) {
  const amount = Math.round(qty * cents);
  subtotal += amount;
  console.log(name.padEnd(16, '.'), qty.toFixed(1).padStart(5), usd.format(amount / 100).padStart(12));
}
const tax = Math.round(subtotal * 0.0825);
console.log('Tax (%s): %s', (0.0825).toLocaleString('en-US', { style: 'percent', minimumFractionDigits: 2 }), usd.format(tax / 100));
console.log('Total:', usd.format((subtotal + tax) / 100));
