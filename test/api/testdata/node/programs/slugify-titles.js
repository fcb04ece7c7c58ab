const slugify = (s) => s.normalize('NFKD').replace(/\p{Diacritic}/gu, '').toLowerCase()
  .replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
const titleCase = (s) => s.replace(/(?<=^|\s)\p{Ll}/gu, (c) => c.toLocaleUpperCase('en-US'));
const seen = new Map();
for (const title of ['crème brûlée: a how-to', 'Crème Brûlée — a how to!', 'ﬁnal ½ price 🎉', '東京 guide ２０２５', 'über straße']) {
  const base = slugify(title);
  const n = (seen.get(base) ?? 0) + 1;
  seen.set(base, n);
  console.log(titleCase(title), '=>', n > 1 ? `${base}-${n}` : base, /\p{Script=Han}/u.test(title), /\p{Extended_Pictographic}/u.test(title));
}
