const rates = { USD: 1, EUR: 0.9213, JPY: 151.42, INR: 83.27 } as const satisfies Record<string, number>;
type Currency = keyof typeof rates;
interface Money { amount: number; currency: Currency }
const convert = ({ amount, currency }: Money, to: Currency): Money => ({ amount: (amount / rates[currency]) * rates[to], currency: to });
function show({ amount, currency }: Money, currencyDisplay: 'symbol' | 'code' | 'name'): string {
  return new Intl.NumberFormat('en-US', { style: 'currency', currency, currencyDisplay }).format(amount);
}
for (const to of Object.keys(rates) as Currency[]) {
  const m = convert({ amount: 2500, currency: 'EUR' }, to);
  const digits = new Intl.NumberFormat('en-US', { style: 'currency', currency: to }).resolvedOptions().maximumFractionDigits;
  console.log(show(m, 'symbol'), '|', show(m, 'code'), '|', show(m, 'name'), digits);
}
