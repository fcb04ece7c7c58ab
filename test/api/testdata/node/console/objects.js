// Functions, classes, prototypes, accessors, cycles, promises, proxies and custom inspectors.
class Base {}
class Point extends Base {
  static origin = 0;
  x = 1;
  #hidden = 2;
}
console.log(Base, Point, class {}, new Point(), new Base(), Point.prototype, new (class {})());
console.log(function f() {}, () => {}, async function g() {}, async () => {}, function* h() {}, Math.max, Map);
console.log({ m() {}, async n() {}, *o() {}, p: () => {} }, function f() {}.bind(), Object.assign(function f() {}, { a: 1 }));
function Old() {
  this.a = 1;
}
console.log(new Old(), Old.prototype, Object.create({ a: 1 }), { constructor: Old }, Math, JSON, Reflect);
console.log(Object.prototype, Array.prototype, Map.prototype, Error.prototype, Function.prototype, Date.prototype);

const orphan = (o) => Object.setPrototypeOf(o, null);
console.log(Object.create(null), orphan({ a: 1 }), Object.create(Object.create(null)), orphan([1]), orphan(new Map([[1, 2]])));
console.log(orphan(function f() {}), orphan(class A {}), orphan(new Date(0)), orphan(/a/g), orphan(new Number(1)));
console.log(orphan(new Uint8Array(1)), orphan(new Set([1])), Object.setPrototypeOf([1], Object.prototype), Object.create(Map.prototype));

class Tagged {
  get [Symbol.toStringTag]() {
    return "Tag";
  }
}
console.log(new Tagged(), { [Symbol.toStringTag]: "Own" }, Object.defineProperty({}, Symbol.toStringTag, { value: "Quiet" }));
console.log({ get a() {}, set b(v) {}, get c() {}, set c(v) {} });
console.log([[[{}, [], { a: 1 }, [1], new Point(), new Map([[1, 2]]), orphan({ a: 1 }), Point, new Tagged(), new WeakSet()]]]);
console.log([[[Object.assign(/a/, { a: 1 }), Object.assign(new Date(0), { a: 1 }), Promise.resolve(), new Uint8Array(1)]]]);

const a = { name: "a" };
const b = { a, list: [a] };
a.self = a;
a.b = b;
b.b = b;
const loop = new Map();
loop.set(loop, loop);
const shared = {};
console.log(a, b, loop, [shared, shared]);

const rejected = Promise.reject(3);
rejected.catch(() => {});
console.log(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected);

const trap = () => {
  throw new Error("a trap ran");
};
const { proxy, revoke } = Proxy.revocable({}, {});
revoke();
console.log(new Proxy({ a: 1 }, { get: trap, ownKeys: trap }), [new Proxy(new Proxy([1], {}), {})], proxy);

const custom = Symbol.for("nodejs.util.inspect.custom");
class Custom {
  constructor(result) {
    this.result = result;
  }
  [custom](depth, options, inspect) {
    return this.result(this, depth, options, inspect);
  }
}
console.log({ a: new Custom(() => "two\nlines") }, new Custom(() => ({ a: [1] })), new Custom(() => 5), new Custom(() => {}));
console.log(new Custom((self) => self), Custom.prototype, [[new Custom((_, depth) => "depth " + depth)]]);
console.log(new Custom((_, depth, options) => JSON.stringify(options) + options.stylize("x", "special")));
console.log(new Custom((_, depth, options, inspect) => inspect({ a: { b: 1 } }, { ...options, depth: 0 })));
console.log(new Proxy(new Custom(() => "behind a proxy"), {}));
