const ordinal = new Intl.PluralRules('en-US', { type: 'ordinal' });
const suffix = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
const countries = new Intl.DisplayNames(['en-US'], { type: 'region' });
const french = new Intl.DisplayNames(['fr-FR'], { type: 'region' });
const change = new Intl.NumberFormat('en-US', { style: 'percent', signDisplay: 'exceptZero', maximumFractionDigits: 1 });
const flag = (cc) => String.fromCodePoint(...[...cc].map((c) => 0x1f1a5 + c.charCodeAt(0)));
const ranks = [[1, 'BR', 0.1234], [2, 'DE', -0.02], [13, 'JP', 0], [23, 'GB', 1.5]];
for (const [rank, code, delta] of ranks) {
  console.log(`${rank}${suffix[ordinal.select(rank)]} ${flag(code)} ${countries.of(code)} / ${french.of(code)} ${change.format(delta)}`);
}
