interface Expense { date: string; category: 'travel' | 'meals' | 'software'; amount: number }
function pivot<T>(rows: readonly T[], row: (t: T) => string, col: (t: T) => string, value: (t: T) => number) {
  const out: Record<string, Record<string, number>> = {};
  for (const r of rows) { const cells = (out[row(r)] ??= {}); cells[col(r)] = (cells[col(r)] ?? 0) + value(r); }
  return out;
}
const expenses = [
  { date: '2025-01-05', category: 'travel', amount: 410.1 }, { date: '2025-01-19', category: 'travel', amount: 88.2 },
  { date: '2025-02-02', category: 'meals', amount: 36 }, { date: '2025-09-30', category: 'software', amount: 1200 },
] satisfies Expense[];
const month = new Intl.DateTimeFormat('es-ES', { month: 'short', year: '2-digit' });
console.table(pivot(expenses, (e) => month.format(new Date(e.date)), (e) => e.category, (e) => e.amount));
