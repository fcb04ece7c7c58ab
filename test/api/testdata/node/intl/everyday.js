console.log((1234567.891).toLocaleString(), (-0).toLocaleString(), (10n ** 25n).toLocaleString("en-IN"), new Number(1e3).toLocaleString("de"));
console.log([1234.5, null, [2000, "x"], , 5n].toLocaleString("de-DE", { style: "currency", currency: "EUR" }));
console.log(new Float64Array([1000.25, 2]).toLocaleString("fr"));
const cycle = [1000];
cycle.push(cycle);
console.log(cycle.toLocaleString());
console.log([1, 2000].map(Intl.NumberFormat("en", { style: "currency", currency: "usd" }).format));
const plain = new Intl.NumberFormat();
console.log(plain.format === plain.format, plain instanceof Intl.NumberFormat, String(plain), String(Intl), Object.keys(Intl));
console.log([undefined, null, true, "", " 12.5 ", "0x10", "1e3", "abc", [7], new Date(5), { valueOf: () => "9007199254740993" }].map(plain.format));
console.log(plain.formatToParts(-1234.5));
class Money extends Intl.NumberFormat {}
console.log(new Money("sv").format(-1e4), new Money() instanceof Money);
for (const name of ["NumberFormat", "Collator", "PluralRules", "RelativeTimeFormat", "ListFormat", "Segmenter"]) {
  console.log(Intl[name].name, new Intl[name]().resolvedOptions(), Intl[name].supportedLocalesOf(["de", "EN-gb", "xx"]));
}
for (const tag of ["de", "zh-Hans-CN", ["xx", "fr"], [], "en-US-u-nu-latn"]) console.log(new Intl.NumberFormat(tag).resolvedOptions().locale);
console.log(Intl.getCanonicalLocales(["EN-us", "en-US", "zh-hant-tw", "es-419", "iw", "de-u-kn-true-co-phonebk", "de-CH-1996-x-Mine"]));
console.log(new Intl.Collator("en-u-kn-kf-upper").resolvedOptions());
console.log(["Muller", "Müller", "Mueller", "Muffler"].sort(new Intl.Collator("de-u-co-phonebk").compare));
console.log(["file10", "File2", "file2", "file02b", "file1"].sort((a, b) => a.localeCompare(b, undefined, { numeric: true })));
console.log(["张", "李", "王", "阿"].sort(new Intl.Collator("zh").compare), ["さ", "カ", "あ"].sort(new Intl.Collator("ja").compare));
console.log("a".localeCompare(), "10".localeCompare(9), "istanbul".toLocaleUpperCase("tr"), "İI".toLocaleLowerCase("tr-TR"), "straße".toLocaleUpperCase());
console.log(new Intl.RelativeTimeFormat("en").formatToParts(1000.5, "days"), new Intl.ListFormat().formatToParts(new Set("abc")));
const segments = new Intl.Segmenter().segment("e\u0301👨‍👩‍👧🇸🇪\r\n한");
console.log([...segments].map((s) => [s.index, s.segment.length]), segments.containing(4).index, segments.containing(99));
