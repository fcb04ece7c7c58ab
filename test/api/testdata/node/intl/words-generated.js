let seed = 20240229;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const numbers = [0, -0, 1, -1, 2, -2, 3, 1.5, 0.999, 1.0005, 8, 11, 12, 21, 22, 23, 80, 101, 113, 1000, -12345.678, 1e6, 2e6];
for (const locale of locales) {
  for (const options of [{}, { type: "ordinal" }, { minimumFractionDigits: 1 }, { maximumFractionDigits: 0 }, { notation: "compact" }]) {
    const rules = new Intl.PluralRules(locale, options);
    console.log(locale, [...numbers, 1.5e6, NaN].map((n) => rules.select(n)).join(), rules.resolvedOptions().pluralCategories.join());
  }
}
for (let i = 0; i < 400; i++) {
  const locale = pick(locales);
  const style = pick(["long", "short", "narrow"]);
  const relative = new Intl.RelativeTimeFormat(locale, { style, numeric: pick(["auto", "always"]) });
  const args = [pick(numbers), pick(["second", "minutes", "hour", "day", "days", "week", "month", "quarter", "years"])];
  const list = new Intl.ListFormat(locale, { style, type: pick(["conjunction", "disjunction", "unit"]) });
  const items = Array.from({ length: pick([0, 1, 2, 3, 5]) }, () => pick(["Ana", "Inés", "hielo", "hijo", "ocho", "11", "8", "猫"]));
  console.log(locale, style, args.join(), relative.format(...args), relative.formatToParts(...args).length, list.format(items), list.formatToParts(items).length);
}
