// Seeded samples in every locale. A locale's line has a hash of each kind of sample.
const ROUNDS = 12, EACH = false; // EACH prints every sample, to find one that differs
let seed = 20250309;
const next = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (list) => list[next(list.length)];
const some = (from) => Object.fromEntries(Object.entries(from).filter(([, [odds]]) => next(odds) === 0).map(([k, [, v]]) => [k, pick(v)]));
const words = (text) => text.split(/\s+/);
const locales = words(`en-US en-GB en-CA en-IN en-AU en-NZ en-SG en-IE en-ZA en-PH en-NG de-DE de-AT de-CH fr-FR fr-CA fr-BE fr-CH it-IT
  nl-NL nl-BE pt-BR pt-PT es-ES es-MX es-419 es-US es-AR es-CO es-CL sv-SE da-DK nb-NO fi-FI pl-PL cs-CZ sk-SK hu-HU ro-RO bg-BG el-GR
  hr-HR sr-RS ru-RU uk-UA tr ja-JP zh-CN zh-TW zh-HK ko-KR id-ID ms-MY vi-VN th-TH fil-PH hi-IN bn-BD ur-PK fa-IR he-IL ar ar-AE
  ar-EG ar-SA no zh-Hant`);
const widths = ["long", "short", "narrow"], digits = ["2-digit", "numeric"], styles = ["full", "long", "medium", "short"];
const units = words("byte celsius day degree foot gigabyte gram hour inch kilogram kilometer liter meter mile month percent second week year");
const currencies = words("USD EUR GBP JPY CNY INR BRL PLN CHF CAD RUB KWD EGP SAR ILS TRY CZK THB NZD XOF QQQ");
const zones = words(`UTC America/New_York America/Sao_Paulo America/St_Johns Europe/London Europe/Warsaw Europe/Moscow Asia/Kolkata
  Asia/Taipei Asia/Dubai Pacific/Auckland Africa/Cairo Africa/Monrovia Etc/GMT+5 +05:30 -08`);
const count = () => pick([() => next(4), () => next(25), () => next(130), () => next(300) / 10, () => next(300) / 100, () => next(4) * 1e6])();
const amount = () => pick([count, () => -count(), () => Number(`${next(1e5) - 3e4}e${next(18) - 8}`), () => Number(`${next(25)}e${next(16)}`)])();
const moment = () => (next(22000) + 10) * 864e5 + next(24) * 36e5 + (next(4) ? next(36e5) : 0);
const dates = { weekday: [3, widths], era: [12, widths], year: [2, digits], month: [2, [...digits, ...widths]], day: [2, digits] };
const times = {
  dayPeriod: [9, widths], hour: [2, digits], minute: [2, digits], second: [3, digits], fractionalSecondDigits: [9, [1, 3]],
  timeZoneName: [3, words("short long shortOffset longOffset shortGeneric longGeneric")],
};
const clock = { hour12: [5, [true, false]], hourCycle: [7, words("h11 h12 h23 h24")], timeZone: [1, zones] };
const shown = (parts) => parts.map((p) => p.value).join("") + " " + parts.map((p) => p.type[0] + p.value.length).join("");
const formatted = (Class, locale, options, ...values) => [options, values, shown(new Class(locale, options).formatToParts(...values))];
const notation = { notation: [3, words("compact compact compact scientific engineering")], compactDisplay: [2, ["long"]], minimumFractionDigits: [5, [0, 1, 2]] };
const number = (style) => (locale) =>
  formatted(Intl.NumberFormat, locale, some({ ...style(), ...notation, signDisplay: [5, ["always", "never"]], useGrouping: [9, [true, "min2"]] }), amount());

const kinds = {
  number: number(() => ({ style: [4, ["percent"]] })),
  money: number(() => ({
    style: [1, ["currency"]], currency: [1, currencies], currencyDisplay: [2, ["narrowSymbol", "code", "name"]], currencySign: [5, ["accounting"]],
  })),
  unit: number(() => ({ style: [1, ["unit"]], unit: [1, [pick(units) + (next(3) ? "" : "-per-" + pick(units))]], unitDisplay: [1, widths] })),
  endless: (locale) => formatted(Intl.NumberFormat, locale, some({ style: [2, ["currency", "percent"]], currency: [1, currencies] }), pick([NaN, Infinity, -Infinity])),
  plural(locale) {
    const options = some({ type: [3, ["ordinal"]], minimumFractionDigits: [5, [1, 2]] }), rules = new Intl.PluralRules(locale, options);
    const values = Array.from({ length: 8 }, () => (next(4) ? count() : amount()));
    return [options, values, values.map((n) => rules.select(n)) + " " + rules.resolvedOptions().pluralCategories];
  },
  relative: (locale) =>
    formatted(Intl.RelativeTimeFormat, locale, some({ style: [2, widths], numeric: [2, ["auto"]] }), count() * pick([1, -1]), pick(words("second minute hour day week month quarter year"))),
  list: (locale) =>
    formatted(Intl.ListFormat, locale, some({ style: [2, widths], type: [2, ["disjunction", "unit"]] }), Array.from({ length: next(6) }, () => pick(words("a Ida Otto 8 אב عرب")))),
  duration(locale) {
    const options = some({ style: [1, [...widths, "digital"]] }), value = { days: next(3), hours: next(24), minutes: next(60), seconds: next(13) };
    return [options, value, new Intl.DurationFormat(locale, options).format(value)];
  },
  date: (locale) => formatted(Intl.DateTimeFormat, locale, some({ ...dates, timeZone: [1, zones] }), moment()),
  time: (locale) => formatted(Intl.DateTimeFormat, locale, some({ ...(next(2) ? dates : {}), ...times, ...clock }), moment()),
  style: (locale) => formatted(Intl.DateTimeFormat, locale, some({ dateStyle: [2, styles], timeStyle: [2, styles], ...clock }), moment()),
  method(locale) {
    const options = some(clock), at = moment();
    return [options, at, new Date(at)[pick(["toLocaleString", "toLocaleDateString", "toLocaleTimeString"])](locale, options)];
  },
  range(locale) {
    const options = some({ ...(next(4) ? dates : { dateStyle: [1, styles] }), timeZone: [1, zones] }), start = moment();
    return [options, start, shown(new Intl.DateTimeFormat(locale, options).formatRangeToParts(start, start + next(pick([2, 10, 90, 900])) * 864e5))];
  },
};
const usesCalendar = words("date time style method range");

for (const full of locales) {
  const hashes = [];
  for (const [kind, sample] of Object.entries(kinds)) {
    if (full === "fa-IR" && usesCalendar.includes(kind)) continue;
    let hash = 0;
    for (let i = 0; i < ROUNDS; i++) {
      const locale = next(8) || full === "fa-IR" ? full : full.split("-")[0];
      const [options, values, text] = sample(locale);
      if (EACH) console.log(kind, locale, JSON.stringify([options, values]), text);
      for (let j = 0; j < text.length; j++) hash = (hash * 31 + text.charCodeAt(j)) % 1679609;
    }
    hashes.push(hash.toString(36));
  }
  if (!EACH) console.log(full, (-1234567.5).toLocaleString(full), ...hashes);
}
console.log(new Intl.DateTimeFormat("th", { weekday: "long", month: "numeric", day: "numeric", timeZone: "UTC" }).formatRange(1824649e6, 1829749e6));
const names = words("Zoe ada Ada Åse aal Ærø Öz ovo Čech chata hora Cyril csak Łuk lj luk Şen ıs is Isa đa ăn ñu ngo wa vb Żak ție");
for (const locale of words("pl cs sk hu hr tr da nb fi vi fil ro id ms de-AT pt-PT")) console.log(locale, ...names.toSorted(new Intl.Collator(locale).compare));
for (const tag of words("default und xx-YY en-XX en-Latn-NZ de-DE-1996 de-276 deu pl-US nb-NO no-NO iw-IL tl zh-Hant-HK zh-Hans-TW sr-Cyrl ar-EG-u-nu-arab th-u-ca-buddhist")) {
  const { locale, calendar, numberingSystem } = new Intl.DateTimeFormat(["qq", tag]).resolvedOptions();
  console.log(tag, locale, calendar, numberingSystem, Intl.NumberFormat.supportedLocalesOf(tag).length, (1234.5).toLocaleString(tag));
}
