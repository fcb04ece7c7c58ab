for (const tag of ['x.A', 'xA', 'A.x', 'x.Ab', 'x.y.A', '.A', 'B', 'AB', 'A']) {
  class A {}
  class AB {}
  class ABC extends Map {}
  class xAb extends Array {}
  for (const C of [A, AB, ABC, xAb]) Object.defineProperty(C.prototype, Symbol.toStringTag, { value: tag });
  console.log(tag, new A(), new AB(), new ABC(), new xAb(), { a: { b: { c: new A() } } });
}
console.log(new Intl.NumberFormat(), new Intl.Collator());
