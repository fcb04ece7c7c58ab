// Ordinary patterns on long texts, which must neither fail nor be quadratic.
console.log(/^"(?:[^"\\]|\\.)*"$/.test(`"${"abc\\n".repeat(40000)}"`));
for (const word of ["word", "wörd"]) {
  const text = `${word} 12, `.repeat(2000);
  const rules = [/\d+/y, /@(\w)/y, new RegExp("[^\\s\\d]+", "y"), /\s+/y];
  let tokens = 0;
  for (let at = 0; at < text.length; tokens++) {
    at = rules.find((rule) => ((rule.lastIndex = at), rule.test(text))).lastIndex;
  }
  console.log(tokens, rules[1].exec(text), rules[1].lastIndex, rules[2], /(w)(x)?/y.exec(text).slice());
  console.log([...text.matchAll(/\d+/g)].length, text.split(/,\s/).length, text.replace(/\d/g, "").length);
}
const accented = "é1 ".repeat(1000), digit = /\d/g, absent = undefined;
for (const text of [accented, accented + "\ud800", accented.slice(3)]) {
  let count = 0, same = true;
  for (let match; (match = digit.exec(text)); count++) same &&= count > 0 || match.input === text;
  console.log(count, same, [...text.matchAll(/\ud800/g)].length, absent?.text.matchAll(digit));
}
