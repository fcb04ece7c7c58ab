const { inspect, types } = require("node:util");
const assert = require("node:assert");
const attempt = (fn) => {
  try {
    console.log(fn());
  } catch (error) {
    console.log(error.name, error.message);
  }
};

// What recognises a RegExp.
console.log(/a/dgv, structuredClone(/[/]\n/iy), types.isRegExp(/a/), Object.prototype.toString.call(/a/));
console.log(inspect(Object.setPrototypeOf(/a/dv, null)), JSON.stringify({ re: /a/ }), Object.getOwnPropertyNames(/a/));
assert.match("é😀", /^\p{L}\p{Emoji}$/u);
assert.deepStrictEqual(/a/g, new RegExp("a", "g"));
console.log(/(?<year>\d{4})-(\d\d)?/d.exec("in 2026-"), "aXb".matchAll(/x/gi), [..."a1b22".matchAll("\\d+")]);

// Each evaluation of a literal is an object of its own.
const made = [1, 2].map(() => /a/g);
console.log(made[0] === made[1], made[0].test("aa"), made[0].lastIndex, made[1].lastIndex);
console.log(made[0].compile("b", "i"), made[1], new RegExp("\n/\\\n"), new RegExp(""), RegExp.escape("1 a.b-\n😀"));

// The last match, which the built-ins' own patterns leave alone.
/(b)(x)?(c)/.test("abcd");
new URL("https://example.com/?a=1").searchParams.toString();
console.log(RegExp.$1, RegExp.$2, RegExp.$4, RegExp.lastParen, RegExp["$`"], RegExp["$'"], RegExp.input, RegExp.lastMatch);
console.log("a1b2".replace(/(\d)/g, () => RegExp.$1 * 2));

// Templates and functions.
console.log("abc".replace(/(?<x>b)/, "[$$|$`|$'|$0|$1|$01|$10|$2|$<x>|$<y>|$<x|$]"), "abc".replace(/b/, "$<x>$1"));
console.log("a-b".replaceAll(/(?<l>\w)/g, (...args) => JSON.stringify(args)), "😀".replace(/(?:)/gu, "-"), "a, b;c".split(/(,|;)\s*/, 4));

// A changed RegExp leaves the quick paths.
class Counting extends RegExp {
  static calls = 0;
  exec(text) {
    Counting.calls++;
    return super.exec(text);
  }
}
const counting = new Counting("b", "g");
console.log("abab".replace(counting, "-"), "abab".split(counting), "abab".match(counting), Counting.calls, counting);
console.log("abab".replace(Object.defineProperty(/b/g, "flags", { value: "" }), "-"));
assert.throws(() => "a".replace(Object.freeze(/a/g), ""), TypeError);

// Modifiers and properties.
console.log(/^(?i:a)b(?-i:c)$/.test("Abc"), /(?i:a)b/.test("AB"), /(?s:.)(?m:^)./.test("\na"), /(?<=(\d+)(\d+))$/.exec("1053").slice(1));
console.log("ok 👍🏽 👨‍👩‍👧 🇳🇿 1️⃣".match(/\p{RGI_Emoji}/gv), "©😀1".match(/\p{Extended_Pictographic}/gu), /\p{scx=Hira}/u.test("ー"));
for (const source of ["\\p{Nope}", "\\p{RGI_Emoji}", "(?<a>.)(?<a>.)", "(?ii:a)", "(?-:a)", "\\k<b>(?<a>)"]) attempt(() => new RegExp(source, "u"));
attempt(() => new RegExp("a", "uv"));
attempt(() => "a".matchAll(/a/));

// Long texts.
const long = `"${"é\\n".repeat(100000)}"`;
console.log(/^"(?:[^"\\]|\\.)*"$/.test(long), /^(?:(.)|\n)*?$/.exec(long)[1], long.match(/é/g).length);
