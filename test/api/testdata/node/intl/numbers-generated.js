let seed = 20240229;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const widths = ["long", "short", "narrow"];
const units = "acre bit byte celsius day degree fahrenheit fluid-ounce foot gallon gigabyte gram hour inch kilogram kilometer liter megabit meter mile mile-scandinavian millisecond month percent second stone week year".split(" ");
const currencies = "USD EUR GBP JPY CNY INR BRL SEK CHF CAD AUD KRW KWD MXN XOF CLF HUF ITL ESP PTE XXX QQQ zar pln".split(" ");
const special = [0, -0, 1, -1, 2, 1.5, 0.5, 2.5, 1.005, 999.9995, 1000, -1000, 1500, 9999, 999999, 1e6, 2e6, 1e9, 1e21, 1e-7, NaN, Infinity, -Infinity, 12345678901234567890123n, "1234567890123456789.125", "-0.000125"];
for (let i = 0; i < 900; i++) {
  const options = {
    ...pick([
      {},
      { style: "percent" },
      { style: "currency", currency: pick(currencies) },
      { style: "currency", currency: pick(currencies), currencyDisplay: pick(["symbol", "narrowSymbol", "code", "name"]), currencySign: maybe(0.4, ["accounting"]) },
      { style: "unit", unit: pick(units) + (maybe(0.4, ["-per-" + pick(units)]) ?? ""), unitDisplay: pick(widths) },
    ]),
    ...pick([
      {},
      {},
      { maximumFractionDigits: pick([0, 1, 2, 5]) },
      { minimumFractionDigits: pick([0, 1, 2, 5]) },
      { maximumSignificantDigits: pick([1, 3, 5]) },
      { minimumSignificantDigits: pick([1, 3, 5]) },
      { minimumFractionDigits: 2, maximumFractionDigits: 2, roundingIncrement: pick([5, 25, 50, 200]) },
      { maximumFractionDigits: 2, minimumSignificantDigits: pick([1, 2]), maximumSignificantDigits: 3, roundingPriority: pick(["morePrecision", "lessPrecision"]) },
    ]),
    notation: maybe(0.4, ["compact", "compact", "compact", "scientific", "engineering"]),
    compactDisplay: maybe(0.4, ["long"]),
    signDisplay: maybe(0.3, ["never", "always", "exceptZero", "negative"]),
    useGrouping: maybe(0.2, [true, false, "min2", "always"]),
    roundingMode: maybe(0.3, ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfTrunc", "halfEven"]),
    trailingZeroDisplay: maybe(0.1, ["stripIfInteger"]),
    minimumIntegerDigits: maybe(0.05, [2, 5]),
  };
  const locale = pick(locales);
  const value = maybe(0.4, special) ?? Number(`${Math.floor((random() - 0.3) * 1e5)}e${Math.floor(random() * 18) - 8}`);
  const format = new Intl.NumberFormat(locale, options);
  const shape = format.formatToParts(value).map((part) => part.type[0] + part.value.length).join("");
  console.log(locale, Object.values(options).filter((v) => v !== undefined).join(), String(value), format.format(value), shape);
  // With stripIfInteger, Node forgets the roundingPriority that it was given.
  if (i % 30 === 0 && !options.trailingZeroDisplay) console.log(Object.entries(format.resolvedOptions()).join(" "));
}
