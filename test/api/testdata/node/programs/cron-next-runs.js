const field = (spec, min, max) => new Set(spec.split(',').flatMap((part) => {
  const [range, step = 1] = part.split('/');
  const [lo, hi = lo] = range === '*' ? [min, max] : range.split('-').map(Number);
  return Array.from({ length: Math.floor((hi - lo) / step) + 1 }, (_, i) => lo + i * step);
}));
const [minutes, hours, days] = [field('*/30', 0, 59), field('9,17', 0, 23), field('1-5', 0, 6)];
const fmt = new Intl.DateTimeFormat('en-US', { timeZone: 'America/New_York', weekday: 'short', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short' });
for (let t = new Date('2025-03-07T12:00Z'), n = 0; n < 6; t.setUTCMinutes(t.getUTCMinutes() + 1)) {
  if (minutes.has(t.getUTCMinutes()) && hours.has(t.getUTCHours()) && days.has(t.getUTCDay())) console.log(++n, fmt.format(t));
}
