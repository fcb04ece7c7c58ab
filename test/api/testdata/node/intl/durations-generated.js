let seed = 20240229;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const units = "years months weeks days hours minutes seconds milliseconds microseconds nanoseconds".split(" ");
function attempt(label, fn) {
  try {
    console.log(label, fn());
  } catch (error) {
    console.log(label, error.name, error.message);
  }
}
for (let i = 0; i < 450; i++) {
  const options = { style: maybe(0.8, ["long", "narrow", "digital"]), fractionalDigits: maybe(0.2, [0, 2, 9]) };
  const duration = {};
  const sign = pick([1, 1, 1, -1]);
  for (const [n, unit] of units.entries()) {
    options[unit] = maybe(0.08, n < 4 ? ["long", "narrow"] : n < 7 ? ["long", "numeric", "2-digit"] : ["short", "numeric"]);
    options[`${unit}Display`] = maybe(0.08, ["auto", "always"]);
    if (random() < 0.3) duration[unit] = sign * pick([0, 1, 1, 2, 8, 11, 59, 999, 1500, 1e6]);
  }
  const locale = pick(locales);
  attempt(locale + JSON.stringify([options, duration]).replaceAll('"', ""), () => {
    const format = new Intl.DurationFormat(locale, options);
    if (i % 25 === 0) return JSON.stringify([format.resolvedOptions(), format.formatToParts(duration)]);
    return format.format(duration);
  });
}
for (const bad of [undefined, "PT1H", {}, { hours: 1.5 }, { hours: 1, days: -1 }, { years: 2 ** 32 }, { seconds: 2 ** 53 }, { days: Infinity }]) {
  attempt("bad", () => new Intl.DurationFormat().format(bad));
}
