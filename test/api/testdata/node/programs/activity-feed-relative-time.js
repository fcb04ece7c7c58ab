const now = Date.parse('2025-06-15T12:00:00Z');
const UNITS = [['year', 31536e6], ['month', 2592e6], ['week', 6048e5], ['day', 864e5], ['hour', 36e5], ['minute', 6e4], ['second', 1e3]];
const ago = (iso, locale) => {
  const diff = new Date(iso) - now;
  const [unit, ms] = UNITS.find(([, size]) => Math.abs(diff) >= size) ?? UNITS.at(-1);
  return new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(Math.round(diff / ms), unit);
};
for (const when of ['2025-06-15T12:00:00Z', '2025-06-15T11:15:00Z', '2025-06-14T10:00:00Z', '2025-06-17T13:00:00Z', '2025-07-01', '2023-05-01']) {
  console.log(['en-US', 'es-ES', 'sv-SE', 'zh-CN'].map((l) => ago(when, l)).join(' | '));
}
