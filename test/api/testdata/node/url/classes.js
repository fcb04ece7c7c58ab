const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message, e.input, e.base); } };
const u = new URL('../c d/é?x=1&y=a+b#top', 'https://me:pw@EXAMPLE.com:8443/a/b/');
console.log(u, [[[u, u.searchParams]]], { u }, JSON.stringify({ u }), `${u}`, Object.keys(u), Object.prototype.toString.call(u));
const live = u.searchParams;
live.append('z', 'ü &=~');
console.log(u.href, u.search, live === u.searchParams);
u.search = 'b=2&a=1&b=3';
live.sort();
u.pathname = '/new';
console.log(u.href, [...live], live.size);
live.set('b', 9);
u.href = 'http://other/?k=v#';
console.log(live, u.href);
live.delete('k');
console.log(live, u.href, u.toJSON());
console.log(URL.canParse('/a'), URL.canParse('/a', 'http://b'), URL.parse('nope'), URL.parse('a', u).href, new URL(u).href);
class Mine extends URL {}
console.log(new Mine('blob:https://a.example/id'));

const p = new URLSearchParams('?a=1&b=%zz&a=2&&c&=d&e=%F0%9F%98&f=x=y&a=1');
console.log(p, p.getAll('a'), p.get('none'), p.has('a', '2'), p.has('a', 3), p.has('c'), `${p}`, Object.fromEntries(p));
p.delete('a', 1);
p.forEach(function (value, name, all) { console.log(this.tag, name, value, all === p); }, { tag: 1 });
const keys = p.keys();
keys.next();
console.log(keys, p.values(), p.entries(), new URLSearchParams().keys(), `${keys}`, p.keys().map((k) => k + k).toArray());
for (const init of [undefined, null, '', 5, { a: [1, 2], b: null, c: undefined }, [['a', 1]], new Map([['k', '\ud800']]), p,
  { long: 'x'.repeat(70), longer: 'y'.repeat(70) }, [1], [['a']], ['ab'], { [Symbol.iterator]: 1 }]) attempt(() => new URLSearchParams(init));
const order = new URLSearchParams('\uffff=1&😀=2&z=1&a=2&z=0&é=1');
order.sort();
console.log(`${order}`);
for (const f of [() => new URL(), () => new URL('x'), () => new URL('x', 'y'), () => new URL('http://a', ''), () => URL.canParse(),
  () => { u.href = 'bad'; }, () => p.append('a'), () => p.get(), () => p.set(1), () => p.forEach(1)]) attempt(f);

const many = new URL('http://a/');
for (let i = 0; i < 10000; i++) many.searchParams.append('k' + (i % 2), i);
many.searchParams.delete('k0');
console.log(many.href.length, many.searchParams.size, new URL('data:,' + 'a/'.repeat(50000)).pathname.length);
