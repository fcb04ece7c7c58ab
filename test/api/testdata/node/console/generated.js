// Values from a seeded generator, printed with the default options and with random ones.
Error.stackTraceLimit = 0;
let seed = 20240607;
const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (...choices) => choices[below(choices.length)];
const times = (n, make) => Array.from({ length: n }, make);

const pieces = ["a", "word", " ", "longer text", "'", '"', "\n", "é", "日本", "😀", "\\", "_", "7"];
const text = () => times(pick(0, 1, 1, 2, 3, 6, 30), () => pick(...pieces)).join("");
const number = () => pick(below(10), below(1000), -below(100000), below(1000) / 8, -0);
const key = () => pick("id", "name", "value", "createdAt", "k" + below(30), below(5), below(9) ? "x" : text());
const leaves = [number, number, text, text, () => pick(null, undefined, true, 5n, Symbol("s"), new Date(below(1e9)), /a+/g)];
const leaf = () => pick(...leaves)();
class Item {}
class ItemError extends Error {}

function value(depth, parents) {
  if (depth === 0 || below(4) === 0) return parents.length > 0 && below(25) === 0 ? pick(...parents) : leaf();
  const fill = (target, count, add) => {
    for (let i = 0; i < count; i++) add(value(depth - 1, [...parents, target]));
    return target;
  };
  const record = (target, count = below(5)) => fill(target, count, (v) => (target[key()] = v));
  const list = [];
  const map = new Map();
  const set = new Set();
  return pick(
    () => record({}),
    () => record({}),
    () => record(pick(new Item(), Object.create(null), function run() {}, new ItemError("failed"))),
    () => fill(list, below(5), (v) => list.push(v)),
    () => record(fill(list, below(9), (v) => (list[list.length + pick(0, 0, 2)] = v)), below(2)),
    () => times(pick(7, 8, 12, 20, 35, below(110)), pick(number, () => below(10), () => pick(...pieces), () => [below(9)])),
    () => times(below(12), leaf),
    () => fill(map, below(4), (v) => map.set(leaf(), v)),
    () => fill(set, below(4), (v) => set.add(v)),
    () => new Int16Array(times(below(20), number)),
  )();
}

let inspect;
console.log({ [Symbol.for("nodejs.util.inspect.custom")]: (depth, options, fn) => ((inspect = fn), "") });
for (let round = 0; round < 120; round++) {
  console.log(value(4, []));
  const options = {
    depth: pick(0, 1, 2, null),
    compact: pick(true, false, 1, 2, 3, 5),
    breakLength: pick(20, 60, 80, 120, Infinity),
    maxArrayLength: pick(3, 10, 100),
    sorted: below(4) === 0,
  };
  console.log(inspect(value(3, []), options));
}
