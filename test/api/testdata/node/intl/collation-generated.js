let seed = 20240229;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const alphabets = [
  [..."aAbBzZ019 -_."],
  Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i)),
  [..."aAáÁäÄåeEéèoOöøñnNzvwü"],
  ["a", "A", "é", "e\u0301", "ss", "ß", "0", "00", "7", "10", "-", " ", "'", "$", "€", "+", "/", "\t"],
  [..."aЯяжЖαΩωé"],
];
for (let i = 0; i < 500; i++) {
  const alphabet = pick(alphabets);
  const words = Array.from({ length: 12 }, () => Array.from({ length: pick([1, 2, 2, 3]) }, () => pick(alphabet)).join(""));
  const locale = pick(locales);
  const options = {
    numeric: maybe(0.4, [true]),
    sensitivity: maybe(0.6, ["base", "accent", "case", "variant"]),
    caseFirst: maybe(0.3, ["upper", "lower"]),
    ignorePunctuation: maybe(0.2, [true]),
  };
  const compare = i % 2 ? new Intl.Collator(locale, options).compare : (a, b) => a.localeCompare(b, locale, options);
  const sorted = words.sort(compare).map((word, k) => (k > 0 && compare(words[k - 1], word) === 0 ? "≡" : "") + word);
  console.log(locale, Object.values(options).join(), JSON.stringify(sorted));
}
