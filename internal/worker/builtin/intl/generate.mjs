// Writes data/LOCALE.br by asking Node's Intl to format samples, and reading the
// patterns back out of the results. The patterns and names are those of Unicode
// CLDR (Copyright Unicode, Inc.; Unicode License v3). data.go describes the format.
// Arguments name the locales to write, if not all.
import { readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";

const here = (path) => new URL(path, import.meta.url);
const supported = readFileSync(here("locale/supported.go"), "utf8").match(/Supported = [^}]*/)[0];
const locales = supported.match(/(?<=")[\w-]+(?=")/g);

const WIDTHS = ["long", "short", "narrow"];
const NUMERIC = new Set(["integer", "group", "decimal", "fraction", "infinity"]);
const MARKS = { minusSign: "{-}", exponentMinusSign: "{e}", plusSign: "{+}", percentSign: "{%}", currency: "{$}" };
const MAX_MAGNITUDE = 20;
const CATEGORIES = ["other", "one", "many", "few", "two", "zero"]; // as in data.go

// Intl.supportedValuesOf leaves out some withdrawn codes, so try them all.
const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const codes = letters.flatMap((a) => letters.flatMap((b) => letters.map((c) => a + b + c)));
const names = new Intl.DisplayNames("en", { type: "currency", fallback: "none" });
const currencies = codes.filter((code) => names.of(code));
const units = Intl.supportedValuesOf("unit");

const markUp = (parts, mark) =>
  parts
    .map((part) => (NUMERIC.has(part.type) ? "{0}" : mark(part)))
    .join("")
    .replace(/(\{0\})+/, "{0}");
const phrase = (parts) => markUp(parts, (part) => part.value);
const template = (parts) =>
  markUp(parts, ({ type, value }) => (type === "compact" ? `{k${value}}` : (MARKS[type] ?? value)));
const valueOf = (parts, type) => parts.find((part) => part.type === type)?.value ?? "";

// Forms that repeat the first are left empty.
const join = (forms) =>
  forms
    .map((form, i) => (i > 0 && form === forms[0] ? "" : form))
    .join("|")
    .replace(/\|+$/, "");

function describe(locale) {
  const data = new Map();
  const formatter = (options) => new Intl.NumberFormat(locale, options);
  const parts = (options, n) => formatter(options).formatToParts(n);
  const signs = (options, n) =>
    [parts(options, n), parts(options, -n), parts({ ...options, signDisplay: "always" }, n)].map(template);
  const separators = (options) => ["decimal", "group"].map((type) => valueOf(parts(options, 1234567.5), type));
  const groupSize = (options) => parts(options, 1e9).filter((part) => part.type === "integer").at(-2).value.length;
  const exponent = (options, magnitude) =>
    magnitude + 1 - valueOf(parts({ ...options, useGrouping: false }, 2 * 10 ** magnitude), "integer").length;

  // samples gives a number of each plural category, or else one of "other".
  const rules = new Intl.PluralRules(locale);
  function samples(numbers) {
    const found = CATEGORIES.map((category) => numbers.find((n) => rules.select(n) === category));
    return found.map((n) => n ?? found[0] ?? numbers[0]);
  }
  const counts = samples([5, 1, 2, 3, 4, 0, 11, 20, 100, 1e6, 1.5]);
  const plurals = (form) => counts.map(form);
  // Exactly 1 comes last, since it may have a word of its own.
  const mantissas = (digits) => samples([4, 1, 2, 3, 11, 12, 20, 21, 22, 0.5, 0.1, 0].map((n) => 10 ** digits + n).filter((n) => n < 10 ** (digits + 1)));

  const categories = (type) => new Intl.PluralRules(locale, { type }).resolvedOptions().pluralCategories.join("|");
  for (const type of ["cardinal", "ordinal"]) data.set(type, categories(type));
  data.set("clock", valueOf(new Intl.DurationFormat(locale, { style: "digital" }).formatToParts({ hours: 1 }), "literal"));
  const small = parts({ notation: "scientific" }, 0.1);
  data.set("exponent", template(small.slice(small.findIndex((part) => part.type === "exponentSeparator") + 1, -1)));
  data.set("decimal", signs({}, 1).join("|"));
  data.set("symbols", [
    ...separators({}),
    valueOf(parts({}, -1), "minusSign"),
    valueOf(parts({ signDisplay: "always" }, 1), "plusSign"),
    valueOf(parts({ notation: "scientific" }, 1), "exponentSeparator"),
    formatter().format(NaN),
    valueOf(parts({}, 1000), "group") ? 1 : 2,
    groupSize({}),
    valueOf(parts({ style: "percent" }, 1), "percentSign"),
  ].join("|"));
  data.set("percent", [...signs({ style: "percent" }, 1), groupSize({ style: "percent" })].join("|"));

  for (const compactDisplay of ["short", "long"]) {
    const options = { notation: "compact", compactDisplay };
    for (let magnitude = 3; magnitude <= MAX_MAGNITUDE; magnitude++) {
      const e = exponent(options, magnitude);
      if (e === 0) continue;
      const format = formatter({ ...options, maximumFractionDigits: 1 });
      const form = (n) => template(format.formatToParts(`${n}e${e}`));
      data.set(`compact/${compactDisplay}/${magnitude}`, `${e}|${join([...mantissas(magnitude - e), 10 ** (magnitude - e)].map(form))}`);
    }
  }

  // Currencies whose symbols are placed and spaced alike share a layout.
  const layouts = new Map();
  function layout(options) {
    const compact = { ...options, notation: "compact" };
    const row = [
      ...signs(options, 1),
      ...signs({ ...options, currencySign: "accounting" }, 1),
      ...separators({ ...options, minimumFractionDigits: 1 }),
      groupSize({ ...options, currencySign: "accounting" }),
      ...signs(options, Infinity),
      ...signs({ ...options, currencySign: "accounting" }, Infinity),
    ].join("|");
    const key = row + template(parts(compact, 5e6));
    if (!layouts.has(key)) {
      const id = layouts.size;
      layouts.set(key, id);
      data.set(`layout/${id}`, row);
      for (let magnitude = 3; magnitude <= MAX_MAGNITUDE; magnitude++) {
        const e = exponent(compact, magnitude);
        if (e === 0) continue;
        const rows = mantissas(magnitude - e).map((n) => [e, ...signs({ ...compact, maximumFractionDigits: 1 }, n * 10 ** e)].join("|"));
        rows.forEach((row, i) => {
          if (i === 0 || row !== rows[0]) data.set(`layout/${id}/${magnitude}${i ? "/" + CATEGORIES[i] : ""}`, row);
        });
      }
    }
    return layouts.get(key);
  }
  // ZZZ stands for every code that CLDR does not know.
  for (const currency of ["ZZZ", ...currencies]) {
    const options = { style: "currency", currency };
    const row = [formatter(options).resolvedOptions().maximumFractionDigits];
    for (const currencyDisplay of ["symbol", "narrowSymbol", "code"]) {
      const symbol = valueOf(parts({ ...options, currencyDisplay }, 1), "currency");
      row.push(symbol === currency ? "" : symbol, layout({ ...options, currencyDisplay }));
    }
    const named = formatter({ ...options, currencyDisplay: "name", minimumFractionDigits: 0, maximumFractionDigits: 1 });
    data.set(`currency/${currency}`, `${row.join("|")}|${join(plurals((n) => phrase(named.formatToParts(n))))}`);
  }

  for (const unitDisplay of WIDTHS) {
    const forms = (unit) => {
      // Only in compact notation is percent worded as other units are.
      const compact = unit.startsWith("percent");
      const format = formatter({ style: "unit", unit, unitDisplay, notation: compact ? "compact" : "standard" });
      return plurals((n) => phrase(format.formatToParts(compact && n === 1e6 ? counts[0] : n)));
    };
    const simple = new Map(units.map((unit) => [unit, forms(unit)]));
    for (const [unit, list] of simple) data.set(`unit/${unitDisplay}/${unit}`, join(list));
    for (const per of units) {
      const pattern = forms(`byte-per-${per}`)[0].replace(simple.get("byte")[0], "{0}");
      data.set(`per/${unitDisplay}/${per}`, pattern);
      for (const [unit, list] of simple) {
        const actual = join(forms(`${unit}-per-${per}`));
        if (actual !== join(list.map((form) => pattern.replace("{0}", form)))) {
          data.set(`unit/${unitDisplay}/${unit}-per-${per}`, actual);
        }
      }
    }
  }

  for (const style of WIDTHS) {
    const always = new Intl.RelativeTimeFormat(locale, { style });
    const auto = new Intl.RelativeTimeFormat(locale, { style, numeric: "auto" });
    for (const unit of ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]) {
      const key = `relative/${style}/${unit}`;
      data.set(`${key}/future`, join(plurals((n) => phrase(always.formatToParts(n, unit)))));
      data.set(`${key}/past`, join(plurals((n) => phrase(always.formatToParts(-n, unit)))));
      const word = (n) => (auto.format(n, unit) === always.format(n, unit) ? "" : auto.format(n, unit));
      data.set(key, [-2, -1, 0, 1, 2].map(word).join("|"));
    }
    for (const type of ["conjunction", "disjunction", "unit"]) {
      const list = new Intl.ListFormat(locale, { type, style });
      // The items are a Hebrew letter, since others change the Hebrew "and".
      function between(count) {
        const pieces = list.format(Array(count).fill("\u05f0")).split("\u05f0");
        if (pieces.shift() || pieces.pop()) throw new Error(`${locale} has text around its lists`);
        return pieces;
      }
      data.set(`list/${style}/${type}`, [...between(2), ...between(4)].join("|"));
    }
  }
  return [...data].map(([key, value]) => `${key}\t${value}\n`).sort().join("");
}

for (const locale of process.argv.length > 2 ? process.argv.slice(2) : locales) {
  const credit = `# Written by generate.mjs from Unicode CLDR ${process.versions.cldr} (Unicode License v3). Do not edit.\n`;
  writeFileSync(here(`data/${locale}.br`), brotliCompressSync(credit + describe(locale)));
}
