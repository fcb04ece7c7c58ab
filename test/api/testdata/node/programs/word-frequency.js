const text = "The quick fox isn't slow. The dog, however, is slow! Is the fox 3.5 times faster?";
const words = [...new Intl.Segmenter('en-US', { granularity: 'word' }).segment(text)].filter((s) => s.isWordLike);
const counts = new Map();
for (const { segment } of words) {
  const w = segment.toLowerCase();
  counts.set(w, (counts.get(w) || 0) + 1);
}
console.log([...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, 8));
const preview = (s, n) => Array.from(new Intl.Segmenter().segment(s), (g) => g.segment).slice(0, n).join('');
console.log(preview('Hi 👨‍👩‍👧🇸🇪👍🏽 there', 5));
