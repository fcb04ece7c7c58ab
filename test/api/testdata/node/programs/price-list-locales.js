const markets = { 'en-CA': 'CAD', 'en-IN': 'INR', 'de-DE': 'EUR', 'fr-FR': 'EUR', 'es-ES': 'EUR', 'pt-BR': 'BRL', 'sv-SE': 'SEK', 'ja-JP': 'JPY', 'zh-CN': 'CNY' };
const table = {};
for (const [locale, currency] of Object.entries(markets)) {
  const money = (n, extra) => n.toLocaleString(locale, { style: 'currency', currency, ...extra });
  table[locale] = {
    basic: money(1299.5),
    enterprise: money(12345678.9),
    refund: money(-42, { currencySign: 'accounting' }),
  };
}
console.table(table);
