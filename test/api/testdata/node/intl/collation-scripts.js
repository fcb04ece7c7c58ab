let seed = 20240301;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
const maybe = (chance, list) => (random() < chance ? pick(list) : undefined);
const own = {
  ru: "абвгдеёжзийклмнопрстуфхцчшщъыьэюя", uk: "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
  bg: "абвгдежзиѝйклмнопрстуфхцчшщъьюя", sr: "абвгдђежзијклљмнњопрстћуфхцчџш",
  hi: "ंअआइईउऊएऐओऔकखगघचछजझटठडढणतथदधनपफबभमयरलवशषसहािीुूेैोौ्",
  zh: "阿啊八白陈大东二方高何黄李林刘马钱孙王吴杨张赵中周左做",
  el: "αάβγδεέζηήθιίϊκλμνξοόπρσςτυύϋφχψωώ",
  he: "אבגדהוזחטיךכלםמןנסעףפץצקרשת", ko: "가각간나다라마바사아자차카타파하힣김이박",
};
for (const [locale, letters] of Object.entries(own)) {
  const all = [...letters, ...letters.toUpperCase()], mixed = [..."aAzéß19 -.яЖωב"];
  console.log(locale, [...all, ...mixed].sort(new Intl.Collator(locale).compare).join(""));
  for (let i = 0; i < 25; i++) {
    const start = Math.floor(random() * (letters.length - 4)), near = letters.slice(start, start + 5);
    const alphabet = [...near, ...near.toUpperCase(), pick(mixed), pick(mixed), pick(mixed)];
    const words = Array.from({ length: 12 }, () => Array.from({ length: pick([1, 2, 2, 3]) }, () => pick(alphabet)).join(""));
    const options = {
      numeric: maybe(0.4, [true]),
      sensitivity: maybe(0.6, ["base", "accent", "case", "variant"]),
      caseFirst: maybe(0.3, ["upper", "lower"]),
      ignorePunctuation: maybe(0.2, [true]),
    };
    const compare = (a, b) => a.localeCompare(b, locale, options);
    const sorted = words.sort(compare).map((word, k) => (k > 0 && compare(words[k - 1], word) === 0 ? "≡" : "") + word);
    console.log(locale, Object.values(options).join(), JSON.stringify(sorted));
  }
}
