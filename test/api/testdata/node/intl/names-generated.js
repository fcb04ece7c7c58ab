let seed = 20240229;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
const locales = "en-US en-GB en-CA en-IN en-AU de-DE fr-FR es-ES es-MX it-IT nl-NL pt-BR sv-SE ja-JP zh-CN ko-KR".split(" ");
const codes = {
  region: "US GB DE JP BR HK MM CC CD CI KR PS UN EU ZZ QQ UK DD 001 419 840 us usa 1".split(" "),
  currency: "USD eur JPY GBP CAD CHF DEM XAU XXX qqq us".split(" "),
  script: "Latn Hans Hant Cyrl Arab Qqqq latn x".split(" "),
  language: "en en en de fr es pt zh zh nl ar sw ro fa hi az sr nds yue haw ckb no iw sh cmn ENG xx und root e_n".split(" "),
};
for (let i = 0; i < 1300; i++) {
  const type = pick(["region", "currency", "script", "language", "language", "language"]);
  const options = { type, style: maybe(0.5, ["short", "narrow"]), fallback: maybe(0.3, ["none"]), languageDisplay: maybe(0.3, ["standard"]) };
  const names = new Intl.DisplayNames(pick(locales), options);
  let code = pick(codes[type]);
  if (type === "language") {
    code += maybe(0.3, ["-Latn", "-Hans", "-hant", "-Cyrl", "-Arab", "-Qqqq"]) ?? "";
    code += maybe(0.7, "-US -GB -AU -CA -CH -AT -MX -BR -PT -BE -419 -001 -MM -CC -HK -CD -MD -QQ -840".split(" ")) ?? "";
  }
  const label = `${Object.values(names.resolvedOptions())} ${code}`;
  try {
    console.log(label, names.of(code));
  } catch (error) {
    console.log(label, error.name, error.message);
  }
}
