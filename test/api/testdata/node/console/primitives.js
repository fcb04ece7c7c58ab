// Numbers, strings, symbols and property keys.
console.log();
console.log(undefined, null, true, 0, -0, 1.5, NaN, -Infinity, 1e21, 1e-7, 10n, -(2n ** 70n));
console.log([undefined, null, -0, 10n, Symbol(), Symbol("a b"), Symbol.iterator]);
console.log("top 'level'", ["", "it's", `'"`, "'\"`", "'\"${", "back\\slash"]);
console.log(["\b\t\n\v\f\r\0\x1b\x7f\x9f\xa0", "\ud800", "a\udc00\ud83d", "😀é日本"]);
console.log({ text: "line one is long enough\n".repeat(5) }, ["x".repeat(90)], ["short\nlines"]);
console.log([["a\n".repeat(36)], ["a\n".repeat(37)]]);
console.log(["ab".repeat(5001)]);
console.log({ a: 1, _b2: 1, "c-d": 1, $e: 1, é: 1, 1: 1, "": 1, "it's": 1, "a\nb": 1, ["__proto__"]: 1, "\ud800": 1 });
console.log({ [Symbol("s")]: 1, [Symbol("a\nb")]: 2, [Symbol("it's")]: 3 });
console.log(new Number(-0), new String("ab"), new Boolean(false), Object(1n), Object(Symbol("s")));
console.log(Object.assign(new String("ab"), { x: 1 }), new (class Money extends Number {})(3));
console.log(new Date(0), new Date(NaN), Object.assign(new Date(1e12), { a: 1 }), new (class Day extends Date {})(0));
console.log(/a\/b/gi, new RegExp(""), Object.assign(/x/, { a: 1 }), new (class Glob extends RegExp {})("x"));
console.log("2024-05".match(/(?<year>\d+)-(\d+)/), /b/.exec("abc"), [..."aa".matchAll(/a/g)]);
