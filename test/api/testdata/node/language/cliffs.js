// Seeded operations on arrays, strings, keys and promises, at sizes on both sides of each fast path.
let seed = 20240607;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (...list) => list[random(list.length)];
let sum = 0;
const note = (...values) => {
  for (const v of values) {
    const text = String(v);
    for (let i = 0; i < text.length; i += 1 + (text.length >> 6)) sum = (sum * 31 + text.charCodeAt(i)) % 1000000007;
    sum = (sum * 31 + text.length) % 1000000007;
  }
};
const attempt = (fn) => {
  try {
    return fn();
  } catch (e) {
    return e.name;
  }
};
const range = (n) => Array.from({ length: n }, (_, i) => i);
const layout = (a) => (typeof a === "object" ? `${a.length}/${Object.keys(a)}/${Array.prototype.join.call(a)}/${a instanceof Queue}` : a);
class Queue extends Array {}

const arrays = {
  plain: (a) => a,
  holes: (a) => (a.forEach((_, i) => random(3) || delete a[i]), a),
  longer: (a) => ((a.length += 3), a),
  frozen: Object.freeze,
  sealed: Object.seal,
  closed: Object.preventExtensions,
  fixed: (a) => Object.defineProperty(a, "length", { writable: false }),
  accessor: (a) => Object.defineProperty(a, 1, { get: () => (note("get"), 7), set: (v) => note("set", v), configurable: true }),
  inherits: (a) => (delete a[2], Object.setPrototypeOf(a, Object.assign(Object.create(Array.prototype), { 2: "up" }))),
  orphan: (a) => Object.setPrototypeOf(a, null),
  subclass: (a) => Queue.from(a),
  species: (a) => Object.defineProperty(a, "constructor", { value: Queue }),
  like: (a) => ({ ...a, length: a.length }),
  proxy: (a) => new Proxy(a, {}),
};
for (const [name, make] of Object.entries(arrays)) {
  for (const size of [0, 3, 31, 70]) {
    const a = make(range(size));
    const call = (method, ...args) => attempt(() => Array.prototype[method].apply(a, args));
    const place = () => pick(0, 1, 2, -1, -2, random(80), -random(80), 1.5, NaN, Infinity, undefined, "1");
    for (let step = name === "plain" || name === "holes" ? 300 : 25; step > 0; step--) {
      const items = range(pick(0, 1, 1, 2, 9)).map((i) => step + i);
      const result = pick(
        () => call("shift"),
        () => call("pop"),
        () => call("unshift", ...items),
        () => call("unshift", step),
        () => call("push", ...items),
        () => call("splice", place(), pick(0, 1, 3, -1, undefined), ...items),
        () => (random(9) ? call("includes", undefined) : call("splice", place())),
        () => name === "holes" && (a[a.length + random(3)] = step),
        () => name === "holes" && (a.length -= Math.min(a.length, random(3))),
      )();
      note(layout(result), layout(a));
    }
  }
  console.log(name, sum);
}
const own = [1, 2, 3];
own.unshift.apply(own, own);
own.splice.apply(own, own);
console.log(own.join());

const texts = {
  ascii: " word 42\n".repeat(900),
  wide: " Größe 東京 😀\n".repeat(700),
  rare: "a ".repeat(2000) + "é" + " b".repeat(2000),
  marks: "\ufeffx\ud800 ".repeat(1500),
  parsed: JSON.parse(JSON.stringify("é line\n".repeat(900))),
};
for (const [name, whole] of Object.entries(texts)) {
  const kept = [[whole, [...whole].join("")]];
  for (let step = 0; step < 120; step++) {
    const [s] = random(4) ? kept.at(-1 - random(Math.min(3, kept.length))) : kept[0];
    const place = () => pick(0, 1, 5, -1, -7, random(s.length + 1), random(300), NaN, "3", undefined, undefined, Infinity);
    const part = s[pick("slice", "slice", "substring", "substr", "trim", "trimStart", "trimEnd")](place(), place());
    const sought = pick("\n", "é", " ", "京", "");
    note(part.length, part.indexOf(sought, 3), part.lastIndexOf(sought), part.includes(sought), part.startsWith(sought), part.endsWith(sought));
    note(part.at(-1), part.charAt(0), part.charCodeAt(1), part.codePointAt(0), part.slice(1).slice(1, 2000).concat(sought, "!"));
    // The copy is made from another cut, so that part itself is still as it was made.
    const copy = (part + "|").slice(0, -1).split("").join("");
    if (step % 3 === 0) note(part === copy, { [copy]: 1 }[part], new Set([copy]).has(part), part < copy, /^\s/.test(part), part[0], JSON.stringify(part));
    if (part.length > 200) kept.push([part, copy]);
  }
  console.log(name, sum, kept.every(([s, copy]) => s === copy));
}

const loud = (v) => ({ toString: () => (console.log("toString", v), v), valueOf: () => "valueOf" });
let s = loud("s");
s = `${loud("a")}-${s}-${(console.log("evaluated"), loud("b"))}`;
s = `${s}${(s = "changed")}${s}`;
console.log(s, `${1}${2}`, `${null}${[]}`, `${1n}.`, `${{ [Symbol.toPrimitive]: (hint) => hint }}!`, attempt(() => `${Symbol()}x`));
console.log(`${`${1}a`}${`${2}b`}`, `${class { static toString() { return `[${this.name}]`; } }}.`, ((t, v) => t.raw + v)`${1}\n`);

for (const size of [10, 200]) {
  const o = {};
  const key = () => pick(random(size * 2), "k" + random(size), "é" + random(9), "0" + random(9), 2 ** 32 - 1 - random(3), -1, 0.5);
  for (let i = 0; i < size * 2; i++) o[key()] = i;
  Object.defineProperty(o, "k1", { value: 1, configurable: false });
  for (let step = 0; step < 300; step++) {
    pick(
      () => attempt(() => (o[key()] = step)),
      () => range(random(9) ? 2 : 90).forEach(() => attempt(() => (o[key()] = step))),
      () => note(attempt(() => { "use strict"; return delete o[key()]; })),
      () => note(attempt(() => { "use strict"; return delete o[{ toString: key }]; })),
      () => note(Object.keys(o).join().split("").reduce((h, c) => (h * 33 + c.charCodeAt(0)) % 99991, 0)),
      () => note(JSON.stringify(o), Reflect.ownKeys({ ...o })),
      () => {
        let turns = random(2) ? 5 : Infinity;
        for (const k in o) {
          const other = key();
          note(k, other === "k1" || random(9) || delete o[other]);
          if (--turns === 0) break;
        }
      },
    ).call();
  }
  console.log("keys", sum);
}
const many = Object.fromEntries(range(3000).map((i) => ["k" + i, i]));
for (let step = 0; step < 4000; step++) {
  delete many["k" + random(3000)];
  if (step % 5 === 0) many[pick("k" + random(3000), random(99))] = step;
  if (step % 500 === 0) note(Object.keys(many));
}
note(["a".repeat(6e5), "é".repeat(6e5), ""].join(), Array(3).fill("b".repeat(4e5)).join("😀"));
console.log(Object.values(many).reduce((h, v) => (h * 33 + v) % 99991), sum);
console.log(attempt(() => delete null[0]), delete "abc"[5], delete [1][0]);

(async () => {
  const later = async (i, fail) => {
    for (let n = random(4); n > 0; n--) await null;
    if (fail) throw i;
    return i;
  };
  class Own extends Promise {
    then(...handlers) {
      note("then");
      return super.then(...handlers);
    }
  }
  for (const method of ["all", "allSettled", "any", "race"]) {
    for (const failing of [0, 1, 50]) {
      const list = range(300).map((i) => pick(() => later(i, failing && random(failing) === 0), () => later(i), () => i, () => Own.resolve(i), () => ({ then: (f) => f(i) }))());
      const result = Promise[method](list);
      let turns = 0;
      (async () => {
        while (turns < 20) turns += await 1;
      })();
      note(result.constructor === Promise, JSON.stringify(await result.catch((e) => ["failed", e])), turns);
    }
    console.log(method, sum);
  }
})();
