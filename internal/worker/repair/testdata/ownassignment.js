console.log((function f() { return [1, (f = 5, 2), (f++, 3), (f += 1, 4), typeof f].join(); })());
console.log((function f() { return (() => Math.max(1, (f = 9, 2)))(); })());
