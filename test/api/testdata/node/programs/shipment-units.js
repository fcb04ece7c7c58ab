const shipment = { kilogram: 1250.75, kilometer: 842, liter: 3.5, celsius: -4, 'kilometer-per-hour': 88 };
function describe(locale, unitDisplay) {
  const parts = Object.entries(shipment).map(([unit, value]) =>
    new Intl.NumberFormat(locale, { style: 'unit', unit, unitDisplay, maximumFractionDigits: 1 }).format(value));
  return new Intl.ListFormat(locale, { type: 'conjunction' }).format(parts);
}
for (const locale of ['en-US', 'en-GB', 'fr-FR', 'de-DE', 'ja-JP']) {
  console.log(`[${locale}]`, describe(locale, 'short'));
  console.log(`[${locale}]`, describe(locale, 'long'));
}
