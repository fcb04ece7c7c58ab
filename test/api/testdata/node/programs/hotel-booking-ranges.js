const stays = [['2025-07-03', '2025-07-09', 129], ['2025-07-28', '2025-08-02', 149.5], ['2025-12-29', '2026-01-02', 310]];
for (const locale of ['en-US', 'de-DE']) {
  const dates = new Intl.DateTimeFormat(locale, { year: 'numeric', month: 'short', day: 'numeric', timeZone: 'UTC' });
  const money = new Intl.NumberFormat(locale, { style: 'currency', currency: 'EUR', maximumFractionDigits: 0 });
  for (const [from, to, rate] of stays) {
    const a = new Date(from), b = new Date(to);
    const nights = (b - a) / 86_400_000;
    console.log(`${dates.formatRange(a, b)}: ${nights} × ${money.format(rate)} = ${money.format(nights * rate)}`);
  }
}
