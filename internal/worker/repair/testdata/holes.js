const shrink = {
  length: (a) => (a.length = 1),
  computed: (a) => (a["len" + "gth"] -= 2),
  reflected: (a) => Reflect.defineProperty(a, "length", { value: 1 }),
  pop: (a) => (a.pop(), a.pop()),
  shift: (a) => (a.shift(), a.shift()),
  splice: (a) => a.splice(1),
  redefined: (a) => (a.splice(1), Object.defineProperty(a, 0, { value: "y" }), Object.defineProperty(a, 0, { value: "z" })),
};
const show = (...list) => list.map((v) => typeof v).join() + ":" + list.length;
const readers = [
  (a) => a.includes(undefined),
  (a) => Object.keys(a.with(0, 1)),
  (a) => Object.keys(a.toReversed()),
  (a) => Object.keys(a.toSpliced(0, 1)),
  (a) => Object.keys(a.toSorted()),
  (a) => Object.keys(a.sort()),
  (a) => Object.keys(a.slice()),
  (a) => Object.keys(a.splice("0")),
  (a) => Object.keys(Array.from(a)),
  (a) => Object.keys([...a]),
  (a) => show.apply(null, a),
  (a) => Reflect.apply(show, null, a),
  (a) => Object.keys(Reflect.construct(Array, a)),
  (a) => new Set(a).has(undefined),
  (a) => a.indexOf(undefined) + a.lastIndexOf(undefined),
  (a) => a.toLocaleString().length,
];
for (const [name, change] of Object.entries(shrink)) {
  const make = () => {
    const a = ["a", "b", "c"];
    change(a);
    a[3] = "d";
    return a;
  };
  console.log(name, readers.map((read) => read(make())).join(" "));
}
console.log("map", readers.map((read) => read(["a", , "c"].map((v) => v))).join(" "));
