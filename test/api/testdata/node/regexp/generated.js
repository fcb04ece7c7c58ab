// Seeded patterns, each with what it makes of seeded texts. A line sums up 25 of them;
// set verbose to see each.
const verbose = false;
const rounds = 2500;
let seed = 1;
const random = (n) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % n;
const pick = (list) => list[random(list.length)];
const some = (most, make) => Array.from({ length: random(most + 1) }, make);
const words = (strings) => strings.raw[0].split(/\s+/);

const characters = [..."aaabbbcAB1 _-\nkKKsſéÉßσςΣ😀😁", "\ud83d", "\ude00"];
const atoms = words`a a a b b c A k s . . \d \D \w \W \s \S \n \x61 \u0062 \u212a 😀 \ud83d \ude00 \ud83d\ude00 \0 \cJ \/ \1 \2`;
const members = words`a b a-c A-Z \d \w \W \s \S \- \b 😀 \ud800-\udbff \udc00-\udfff k \u017f \u00e0-\u00ff \u03c3`;
const properties = words`\p{L} \p{Lu} \P{Ll} \p{Script=Greek} \p{Emoji_Presentation} \u{1f600} \u{1f600}`;
const quantifiers = words`* + ? * + ? {2} {0,2} {1,} {2,3} {0} {1}`;
const openers = words`( ( ( (?: (?: (?= (?! (?<= (?<! (?<n> (?<m>`;

function characterClass(flags, depth = 1) {
  const member = () => pick(/[uv]/.test(flags) && !random(4) ? properties : members);
  const caret = random(3) ? "" : "^";
  if (!flags.includes("v") || !depth || random(2)) return `[${caret}${some(3, member).join("")}]`;
  const operand = () => (random(3) || caret ? characterClass(flags, depth - 1) : pick(words`[\q{ab|c|}] [\q{abc|ab}a]`));
  return `[${caret}${operand()}${pick(["--", "&&", ""])}${operand()}]`;
}

function term(flags, depth) {
  const kind = random(12);
  if (kind === 0) return pick(words`^ $ \b \B`);
  let atom = pick(atoms);
  if (kind <= 2) atom = characterClass(flags);
  else if (kind <= 6 && depth) atom = `${pick(openers)}${pattern(flags, depth - 1)})`;
  else if (kind === 7 && /[uv]/.test(flags)) atom = pick(properties);
  return random(2) ? atom : atom + pick(quantifiers) + (random(4) ? "" : "?");
}

const alternative = (flags, depth) => some(3, () => term(flags, depth)).join("");
const pattern = (flags, depth) => [alternative(flags, depth), ...(random(3) ? [] : some(2, () => alternative(flags, depth)))].join("|");
const debris = () => some(6, () => pick(words`( ) [ ] { } \ ^ - - | * ? a z 1 , && \c \k \u \x \p \8 \07 \d (? (?< > n : i ! \q {1} {2,1}`)).join("");

function use(source, flags) {
  let texts = Array.from({ length: 3 }, () => some(8, () => pick(characters)).join(""));
  // Against the specification, Node lets these match between the halves of a pair.
  if (/[uv]/.test(flags) && /\\B|\?<?!/.test(source)) texts = texts.map((text) => text.replace(/[\u{10000}-\u{10ffff}]/gu, "é"));
  let re;
  try {
    re = new RegExp(source, flags);
  } catch (error) {
    return source.length < 100 ? error.message : error.name;
  }
  return texts.map((text) => {
    const match = re.exec(text);
    const first = match && [[...match], match.index, match.groups, match.indices, re.lastIndex];
    return [text, first, text.replace(re, "<$&|$1|$<n>>"), text.split(re), text.search(re), text.match(re)?.length];
  });
}

let sum = 0;
for (let i = 1; i <= rounds; i++) {
  const flags = [..."dgimsy"].filter(() => !random(4)).join("") + pick(["", "", "u", "v"]);
  const source = i % 4 ? pattern(flags, 2) : debris();
  const line = JSON.stringify([source, flags, use(source, flags)]);
  for (let at = 0; at < line.length; at++) sum = (Math.imul(sum, 31) + line.charCodeAt(at)) >>> 0;
  if (verbose) console.log(line);
  else if (i % 25 === 0) console.log(i, sum.toString(36)), (sum = 0);
}
