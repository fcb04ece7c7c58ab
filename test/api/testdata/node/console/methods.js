// Groups, counters, dir and table.
const { log, group, groupEnd } = console;
group("outer", 1);
log("two\nlines", { a: "x".repeat(70), b: 2 });
console.groupCollapsed();
console.info("info");
console.table([1]);
log();
groupEnd();
groupEnd();
groupEnd();
console.debug("debug");
console.clear();
console.assert(true, "silent");
for (const label of [undefined, "default", "a", 1, "1", null]) console.count(label);
console.countReset();
console.count();
console.dir("text");
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: 0 });
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null });
console.dir({ [Symbol.for("nodejs.util.inspect.custom")]: () => "unused" });

console.table([{ a: 1, b: "x" }, { a: { x: 1, y: 2, z: 3 }, c: [1, 2, 3, 4, 5] }, 5, null, { b: undefined, c: { d: {} } }]);
console.table({ first: { z: 1, 1: 2 }, second: null, third() {} }, ["z", "1", "missing"]);
console.table([[1, 2], [3, 4, 5]]);
console.table([{ a: 1 }], []);
console.table([]);
console.table(new Uint8Array(2));
console.table([{ bytes: new Uint8Array(5), when: new Date(0), text: "a\nb", long: "word ".repeat(20) }]);
console.table(["日本語", "ｆｕｌｌ", "😀", "👨‍👩‍👧", "👍🏽", "🇯🇵", "❤️", "✅", "⚠️", "e\u0301", "한글", "\u1112\u1161", "a\u200bb", "±"]);
console.table({ "\x1b[31mred\x1b[0m": { 名前: 1 } });
const map = new Map([["a", { n: 1 }], [{ k: 1 }, [2]]]);
for (const data of [map, map.keys(), map.entries(), new Set("ab"), new Set([1]).entries(), new Map(), "text", 1]) console.table(data);
try {
  console.table([], 1);
} catch (error) {
  log(error.code, error.message);
}

const captured = [];
console.log = (...args) => captured.push(args);
console.count("replaced");
console.group("heading");
console.groupEnd();
console.table([1]);
console.log = log;
log(captured, console.log, String(console));
