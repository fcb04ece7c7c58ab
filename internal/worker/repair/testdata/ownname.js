(function (seen) {
  class C { m() { try { C = 42; } catch (e) { return e.name + " " + seen; } } }
  console.log(new C().m());
  console.log((function f() { return (() => { f = 1; return seen; })(); })());
})("outer");
(function (outer) {
  let later;
  for (const a of [(later = () => [outer, () => { a = outer; }])]);
  console.log(later()[0]);
})("outer");
