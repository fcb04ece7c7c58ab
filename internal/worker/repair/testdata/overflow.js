const kinds = {
  plain: function f() { f(); },
  callback: function f() { [1].map(f); },
  getter: () => ({ get a() { return this.a; } }).a,
  generator: () => [...(function* g() { for (const x of g()) yield x; })()],
  delegation: () => [...(function* g() { yield* g(); })()],
  constructor: () => new (class A { a = new A(); })(),
};
for (const name in kinds) try { kinds[name](); } catch (e) { console.log(name, e.name, e.message); }
Promise.resolve().then(kinds.plain).catch((e) => console.log("later", e instanceof RangeError));

// More overflows than end a runaway, but the stack unwinds between them.
let caught = 0;
const close = (depth) => depth && close(depth - 1);
const tidy = () => { try { tidy(); } finally { close(2); } };
for (let i = 0; i < 40; i++) try { kinds.plain(); } catch { caught++; }
for (let i = 0; i < 15; i++) try { tidy(); } catch { caught++; }
console.log(caught);
