import { readFile, writeFile } from 'node:fs/promises';

const [, ...lines] = (await readFile('/data/orders.csv', 'utf8')).trim().split(/\r?\n/);
const rates = await (await fetch(input.ratesURL)).json();

const totals = new Map();
for (const line of lines) {
  const [id, currency, amount] = line.split(',');
  totals.set(id, (totals.get(id) ?? 0) + amount * rates[currency]);
}

const rows = await Promise.all(
  [...totals].map(async ([id, total]) => `${(await tools.crm.customer({ id })).name}: $${total.toFixed(2)}\n`),
);
await writeFile('/out/report.txt', rows.join(''));
