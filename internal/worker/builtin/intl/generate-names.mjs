// Writes names/LOCALE.br and locale/*.br by asking Node's Intl
// about every code. The names are those of Unicode CLDR (Copyright Unicode, Inc.;
// Unicode License v3). displaynames.go describes the format.
import { writeFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";

const here = (path) => new URL(path, import.meta.url);
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");

// The languages that have a name of their own in some region or script.
const WITH_DIALECTS = "ar az de en es fa fr hi ko ms nds nl pt ro sr sw uz yue zh".split(" ");

const letters = [..."abcdefghijklmnopqrstuvwxyz"];
const longer = (codes) => codes.flatMap((code) => letters.map((letter) => code + letter));
const upper = (code) => code.toUpperCase();
const pairs = longer(letters);
const triples = longer(pairs);
const regions = [...pairs.map(upper), ...Array.from({ length: 1000 }, (_, n) => `${n}`.padStart(3, "0"))];
const namer = (locale, type, options) => new Intl.DisplayNames(locale, { type, fallback: "none", ...options });
const inEnglish = (type, codes) => codes.filter(Intl.DisplayNames.prototype.of, namer("en", type));
const scripts = inEnglish("script", longer(triples).map((code) => upper(code[0]) + code.slice(1)));
const currencies = inEnglish("currency", triples.map(upper));

const lines = (rows) => [...rows].map(([key, value]) => `${key}\t${value}\n`).sort().join("");
const write = (name, text) => writeFileSync(here(`${name}.br`), brotliCompressSync(text));

const aliases = new Map();
for (const [prefix, codes] of [["", [...pairs, ...triples]], ["und-", regions]]) {
  for (const code of codes) {
    const modern = Intl.getCanonicalLocales(prefix + code)[0].slice(prefix.length);
    if (modern !== code) aliases.set(code, modern);
  }
}
const current = (codes) => codes.filter((code) => !aliases.has(code));
const qualifiers = [...inEnglish("region", current(regions)), ...scripts];
const dialects = WITH_DIALECTS.flatMap((language) => qualifiers.map((qualifier) => `${language}-${qualifier}`));

const known = (tags) => tags.filter((tag) => new Intl.NumberFormat(tag).resolvedOptions().locale === tag);
const extend = (tags, subtags) => [...tags, ...known(tags.flatMap((tag) => subtags.map((subtag) => `${tag}-${subtag}`)))];
const available = extend(extend(known(current([...pairs, ...triples])), scripts), inEnglish("region", current(regions)));
write("locale/tags", "\n" + lines(available.map((tag) => [tag, ""])));
write("locale/aliases", "\n" + lines(aliases));

for (const locale of locales) {
  const rows = new Map();
  const standard = namer(locale, "language", { languageDisplay: "standard" });
  const dialect = namer(locale, "language");
  const language = [...current([...pairs, ...triples]), ...dialects.filter((tag) => dialect.of(tag) !== standard.of(tag))];
  for (const [type, codes] of Object.entries({ language, region: regions, script: scripts, currency: currencies })) {
    const styles = ["long", "short", "narrow"].map((style) => namer(locale, type, { style }));
    for (const code of codes.filter((code) => styles[0].of(code))) {
      const forms = styles.map((names) => names.of(code));
      while (forms.at(-1) === forms.at(-2)) forms.pop();
      rows.set(`${type}/${code}`, forms.join("|"));
    }
  }
  // A dialect may have a name only in the short style.
  const [short, shortStandard] = ["dialect", "standard"].map((languageDisplay) =>
    namer(locale, "language", { style: "short", languageDisplay }),
  );
  for (const tag of dialects) {
    if (!rows.has(`language/${tag}`) && short.of(tag) !== shortStandard.of(tag)) rows.set(`language/${tag}`, `|${short.of(tag)}`);
  }
  const pattern = ["language/fi", "script/Cyrl", "region/SE"].reduce(
    (text, key) => text.replace(rows.get(key).split("|")[0], "|"),
    standard.of("fi-Cyrl-SE"),
  );
  rows.set("pattern", pattern.slice(1));
  write(`names/${locale}`, lines(rows));
}
