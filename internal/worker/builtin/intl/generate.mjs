// Writes data/LOCALE.txt by asking Node's Intl to format samples, and reading the
// patterns back out of the results. The patterns and names are those of Unicode
// CLDR (Copyright Unicode, Inc.; Unicode License v3). data.go describes the format.
import { readFileSync, writeFileSync } from "node:fs";

const here = (path) => new URL(path, import.meta.url);
const supported = readFileSync(here("../locale/locale.go"), "utf8").match(/Supported = [^}]*/)[0];
const locales = supported.match(/[a-z]{2}-[A-Z]{2}/g);

const WIDTHS = ["long", "short", "narrow"];
const NUMERIC = new Set(["integer", "group", "decimal", "fraction"]);
const MARKS = { minusSign: "{-}", plusSign: "{+}", percentSign: "{%}", currency: "{$}" };
const MAX_MAGNITUDE = 20;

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
const plurals = (form) => [5, 1, 1e6].map(form);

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

  data.set("symbols", [
    ...separators({}),
    valueOf(parts({}, -1), "minusSign"),
    valueOf(parts({ signDisplay: "always" }, 1), "plusSign"),
    valueOf(parts({ notation: "scientific" }, 1), "exponentSeparator"),
    formatter().format(NaN),
    valueOf(parts({}, 1000), "group") ? 1 : 2,
    groupSize({}),
  ].join("|"));
  data.set("percent", signs({ style: "percent" }, 1).join("|"));

  for (const compactDisplay of ["short", "long"]) {
    const options = { notation: "compact", compactDisplay };
    for (let magnitude = 3; magnitude <= MAX_MAGNITUDE; magnitude++) {
      const e = exponent(options, magnitude);
      if (e === 0) continue;
      const form = (n, digits) => template(parts({ ...options, ...digits }, n * 10 ** magnitude));
      // Whatever "one" means in a language, either 1.5 or 1.0 has it if any number but 1 does.
      const one = new Intl.PluralRules(locale).select(1.5) === "one" ? form(1.5) : form(1);
      data.set(`compact/${compactDisplay}/${magnitude}`, `${e}|${join([form(5), one, form(1)])}`);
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
    ].join("|");
    const key = row + template(parts(compact, 5e6));
    if (!layouts.has(key)) {
      const id = layouts.size;
      layouts.set(key, id);
      data.set(`layout/${id}`, row);
      for (let magnitude = 3; magnitude <= MAX_MAGNITUDE; magnitude++) {
        const e = exponent(compact, magnitude);
        if (e > 0) data.set(`layout/${id}/${magnitude}`, [e, ...signs(compact, 5 * 10 ** magnitude)].join("|"));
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
    const named = formatter({ ...options, currencyDisplay: "name", maximumFractionDigits: 0 });
    data.set(`currency/${currency}`, `${row.join("|")}|${join(plurals((n) => phrase(named.formatToParts(n))))}`);
  }

  for (const unitDisplay of WIDTHS) {
    const forms = (unit) => {
      // Only in compact notation is percent worded as other units are.
      const compact = unit.startsWith("percent");
      const format = formatter({ style: "unit", unit, unitDisplay, notation: compact ? "compact" : "standard" });
      return plurals((n) => phrase(format.formatToParts(compact ? Math.min(n, 5) : n)));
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
      const between = (...items) => list.format(items).split("#").slice(1, -1);
      data.set(`list/${style}/${type}`, [...between("#", "#"), ...between("#", "#", "#", "#")].join("|"));
    }
  }
  return [...data].map(([key, value]) => `${key}\t${value}\n`).sort().join("");
}

for (const locale of locales) {
  const credit = `# Written by generate.mjs from Unicode CLDR ${process.versions.cldr} (Unicode License v3). Do not edit.\n`;
  writeFileSync(here(`data/${locale}.txt`), credit + describe(locale));
}
