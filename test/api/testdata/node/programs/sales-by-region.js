const sales = [
  { region: 'EMEA', rep: 'Zoë', amount: 120400.5 }, { region: 'APAC', rep: '田中', amount: 98000 },
  { region: 'EMEA', rep: 'Luis', amount: 45010.25 }, { region: 'AMER', rep: 'Dana', amount: 1310000 },
];
const groups = Object.groupBy(sales, (s) => s.region);
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const rows = Object.entries(groups).map(([region, list]) => {
  const total = list.reduce((sum, s) => sum + s.amount, 0);
  return { region, reps: list.map((s) => s.rep), total, short: compact.format(total) };
});
console.table(rows.toSorted((a, b) => b.total - a.total));
console.log(groups);
