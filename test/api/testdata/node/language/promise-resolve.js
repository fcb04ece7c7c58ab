const then = (resolve) => resolve("adopted");
class Later extends Promise {}
const own = Promise.resolve(1);
const values = {
  nothing: undefined, number: 1, text: "a", plain: { a: 1 }, bare: Object.create(null), array: [1], native: Math.abs,
  thenable: { then }, inherited: Object.create(Object.create({ then })), uncallable: { then: 1 },
  getter: { get then() { console.log("read"); return then; } },
  throwing: { get then() { throw new Error("refused"); } },
  proxy: new Proxy({}, { get: (_, key) => (key === "then" ? then : undefined) }),
  behindProxy: Object.create(new Proxy({}, { get: (_, key) => (key === "then" ? then : undefined) })),
  arrayThenable: Object.assign([], { then }), subclass: Later.resolve(2),
};
for (const [name, value] of Object.entries(values)) {
  Promise.resolve(value).then((v) => console.log(name, v === value || v), (e) => console.log(name, e.message));
}
console.log(Promise.resolve(own) === own, Later.resolve(1) instanceof Later, Promise.resolve(), Promise.resolve.name, Promise.resolve.length);
Object.prototype.then = then;
const polluted = Promise.resolve({});
delete Object.prototype.then;
polluted.then(console.log);
