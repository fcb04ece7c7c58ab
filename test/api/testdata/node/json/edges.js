const show = (f) => {
  try {
    console.log(f());
  } catch (e) {
    console.log(e.name, e.message);
  }
};
for (const text of [undefined, null, {}, NaN, 1, '', ' ', '\ufeff1', '-0', '1e400', '{"__proto__":1,"b":1,"1":2,"b":3}', '"\\é"', '"\\\u0100"',
  '[\r\n1,\r2\n,]x', '{"a":1,"b" 2}', '{"😀":1,}', '<!DOCTYPE html><html><body>', '{"a":1}{"b":2}', '"abc', '"a\\', '{"a"', '[1', '{', '-', '1.', '1e+'])
  show(() => JSON.parse(text));
show(() => JSON.parse(Symbol()));
show(() => JSON.stringify(JSON.parse('{"\ud83d":"\ude00","\\ud83e":"\\\\\ud83d"}')));
show(() => JSON.parse('{"a":[1, 2.50 ,{"b":"x"}],"c":12345678901234567890}', function (k, v, context) {
  console.log(k, v, context, Array.isArray(this));
  return v === 1 ? undefined : k === 'c' ? BigInt(context.source) : v;
}));

const value = { b: [], a: {}, n: [[], [{}], { u: undefined }, undefined, () => 1, Symbol()], 1: new Date(0), m: new Map([[1, 2]]), e: new Error('x'),
  boxed: [Object(1), Object('s'), Object(false), Object(Symbol())], bytes: new Uint8Array(2), p: new Proxy([1], {}), r: /x/, hole: [, 1], raw: JSON.rawJSON('1e1000') };
for (const gap of [undefined, 2, 20, -1, 1.9, '\t', 'abcdefghijklmnop', Object(1), Object('-'), true]) show(() => JSON.stringify(value, null, gap));
show(() => JSON.stringify(value, ['n', 1, 'n', Object('a'), null, 'u']));
show(() => JSON.stringify(value, []));
show(() => JSON.stringify({ a: [1], t: { toJSON: (k) => [k] } }, function (k, v) { console.log(typeof k, k, this); return v; }));
for (const v of [undefined, () => 1, Symbol(), 1n, Object(1n), '\u2028\x7f\0', Object.create({ a: 1 }), (function () { return arguments; })(1)]) show(() => JSON.stringify(v));
BigInt.prototype.toJSON = function () { return `${this}`; };
show(() => JSON.stringify([1n]));

class Link {}
for (let n = 0; n < 6; n++) {
  const first = new Link();
  let last = first;
  for (let i = 0; i < n; i++) last = last[Array.isArray(last) ? 0 : 'next'] = i % 2 ? {} : [];
  last[Array.isArray(last) ? 0 : 'back'] = first;
  show(() => JSON.stringify({ first }));
}
