let seed = 20240229;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const pieces = [
  ..."The fox isn't e.g. Mr. U.S. 3.5 1,000 a_b _ x2 é e\u0301 Привет שלום مرحبا हिन्दी 한국어 가 👨‍👩‍👧 🇸🇪 👍🏽 ½ ’".split(" "),
  ...`      ...!?,;:-@$"'()\n\t\u00a0`, "\r\n", ". ", "? ", "  ", "))", "。",
];
for (let i = 0; i < 700; i++) {
  const granularity = pick(["word", "sentence"]);
  const extra = granularity === "word" ? [] : ["你好", "これ", "ไทย", "！"];
  const text = Array.from({ length: pick([0, 4, 8, 12]) }, () => pick([...pieces, ...extra])).join("");
  const segments = new Intl.Segmenter(pick(locales), { granularity }).segment(text);
  const shown = Array.from(segments, (s) => s.segment + (s.isWordLike ? "+" : ""));
  console.log(granularity, JSON.stringify(shown), segments.containing(5)?.index);
}
for (const granularity of ["word", "sentence"]) {
  const segmenter = new Intl.Segmenter("en", { granularity });
  console.log(segmenter.resolvedOptions(), [...segmenter.segment("Hi you. Bye")]);
}
