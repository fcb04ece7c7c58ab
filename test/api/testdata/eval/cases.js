// Each line of cases.out is what Node prints for one case.
const AsyncFunction = (async () => {}).constructor;
const GeneratorFunction = function* () {}.constructor;
const AsyncGeneratorFunction = async function* () {}.constructor;
const constructors = [Function, AsyncFunction, GeneratorFunction, AsyncGeneratorFunction];
const indirect = eval;
const failure = (f) => { try { return ["gave", f()]; } catch (e) { return e.name; } };

const cases = {
  constructors: () => [new Function("a", "b", "return a + b")(1, 2), Function("a, b = 2", "...c", "return [a, b, c]")(1), Function()()],
  async: () => AsyncFunction("x", "for await (const y of [x]) return await y")(Promise.resolve(3)),
  generator: () => [...GeneratorFunction("yield 1; yield* [2]")()],
  asyncGenerator: () => Array.fromAsync(new AsyncGeneratorFunction("n", "yield await n; for await (const x of [2]) yield x")(1)),
  text: () => constructors.map((C) => String(C("a", "b /* c */", "return 1 // d"))),
  names: () => constructors.map((C) => { const f = C("a", "b", ""); return [f.name, f.length, Object.getPrototypeOf(f) === C.prototype]; }),
  noOwnName: () => Function("return typeof anonymous")(),
  subclasses: () => constructors.map((C) => { class S extends C {} return new S("") instanceof S; }),
  calledInsideNew: () => { let f; new function () { f = AsyncGeneratorFunction(""); }(); return f instanceof AsyncGeneratorFunction; },
  routes: () => [[].map.constructor("return 1")(), Reflect.construct(Function, ["return 2"])(), Function.bind(null, "a")("return a")(3), ["4"].map(eval)],
  conversions: () => { const order = []; const part = (s) => ({ toString: () => (order.push(s), s) }); Function(part("a"), part("b"), part("c")); return [order, failure(() => Function(Symbol())), Function(null)()]; },
  injection: () => [["/*", "*/){"], ["a) { return 1 }; (function (", ""], ["}); (function () {"], ["}, function () {"], ["a){/*", "*/"], ["} + {"], ["})(function(){"]].map((args) => failure(() => Function(...args))),
  badText: () => ["1 +", "let x: number = 1", "```js\n1\n```\n", "return 1", "import a from 'a'", "export {}", "import.meta", "/(/", "await 1", "let a; let a"].map((s) => failure(() => indirect(s))),
  sloppy: () => { "use strict"; return [Function("o", "with (o) return a + 010")({ a: 1 }), Function("return this")() === globalThis, Function("'use strict'; return this")()]; },
  proxyScope: () => Function("o", "with (o) return /a/.test(a) && 2 ** 3")(new Proxy({ a: "a" }, { has: () => true })),
  globalScope: () => { const local = 1; return [Function("return typeof local")(), indirect("typeof local"), eval?.("typeof local"), eval.call(null, "typeof local"), ((eval) => eval("typeof local"))(indirect.bind())]; },
  globals: () => { indirect("var g1 = 1; function g2() { return l } let l = 2; { function g3() {} }"); return [globalThis.g1, g2(), typeof l, typeof g3, delete globalThis.g1]; },
  lazyGlobal: () => indirect("var WeakSet, TextEncoder; [typeof WeakSet, typeof TextEncoder]"),
  strictKeepsVars: () => [indirect("'use strict'; var g4 = 1; g4"), typeof g4],
  notText: () => [eval(), eval(5), eval(new String("1")) instanceof String],
  completion: () => ["1; var a", "2; function f() {}", "if (false) 1", "3; try { throw 1 } catch (e) {}", "4; { function h() {} }", "5; async function* i() {}", "do { 6; break } while (1)", "'use strict'", "#!x\n7", "", "{}", "8 //# sourceMappingURL=/dev/zero", "9\n//# sourceMappingURL=/dev/zero"].map((s) => indirect(s)),
  repairs: () => ["/(?<y>\\p{Lu})/v.exec('aÉ').groups.y", "/a/ instanceof RegExp", "10 ** 308", "var p = [3]; p[0] **= 3", "null?.f(...[])", "(function () { try { return 1 } finally { try { return 2 } finally {} } })()"].map((s) => [eval(s), indirect(s)]),
  wording: () => { try { Function("const o = {}; o.a.b")(); } catch (e) { return e.message; } },
  locals: () => { let a = 1; const b = 2; eval("a += b"); return [a, failure(() => eval("b = 1")), eval("eval('a')"), eval(...["a"]), eval("() => a++")(), a]; },
  declares: () => { eval("var v = 1; function f() { return l } let l = 2"); return [v, f(), typeof l, "v" in globalThis]; },
  hides: () => { const x = 1; let g; return [(function () { function f() { return x; } const h = () => x; eval("var x = 2"); return [f(), h(), f.name]; })(), (() => (g = () => x, eval("var x = 3"), g()))(), ((a = 0) => { async function* f() {} eval("var x = 4"); return [x, f instanceof AsyncGeneratorFunction]; })(), x]; },
  conflict: () => failure(() => { let y; eval("var y"); }),
  strictCaller: () => { "use strict"; eval("var v = 1"); return [typeof v, failure(() => eval("with ({}) {}")), failure(() => eval("undeclared = 1"))]; },
  thisAndArguments: () => (function () { return eval("[this.a, arguments[0]]"); }).call({ a: 1 }, 2),
  receiver: () => { with ({ a: 1, f() { return this.a; } }) return eval("f()"); },
  classes: () => { class A { m() { return 1; } } class B extends A { #p = 2; constructor() { eval("super()"); } m() { return eval("super.m() + this.#p"); } } return new B().m(); },
  newTarget: () => { function f() { return eval("new.target"); } function F() { this.r = [eval("(() => new.target)()") === F, f()]; } return [new F().r, failure(() => indirect("new.target"))]; },
  inGenerator: () => [...(function* (a) { yield eval("a"); yield eval("a + 1"); })(1)],
  shadowed: () => ((eval) => eval("1 + 1"))((s) => s),
  surrogates: () => [eval("'\ud800\\\udc00😀\ufffd' // \ud800"), Function("return '\udfff'")()].map(escape),
  recursion: () => failure(function f() { return eval("f()"); }),
  afterThrow: () => [1, failure(() => eval("[1, 2, (() => { throw new URIError })()]")), 3],
  imports: async () => (await eval("import('node:path')")).sep,
};
(async () => {
  for (const [name, run] of Object.entries(cases)) console.log(name, JSON.stringify(await run()));
})();
