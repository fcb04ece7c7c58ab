const url = require('node:url'), qs = require('querystring');
const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
console.log(url.URL === URL, url.URLSearchParams === URLSearchParams);
for (const x of ['file:///a%20b/é', new URL('file://localhost/x'), 'file://h/x', 'file:///a%2Fb', 'http://a/', 'x', 1]) attempt(() => url.fileURLToPath(x));
for (const x of ['/a b/../c#?%\\\n/', '/', '//a//b/.', '/ !"$&\'()*+,:;<=>@[]^_`{|}~é', 1]) attempt(() => url.pathToFileURL(x).href);
for (const x of ['español.com', 'xn--fiq228c.com', 'A', 'b', 'a b', '', 'faß.de', '0x7f.1', 'a/b']) console.log([url.domainToASCII(x), url.domainToUnicode(x)]);
const full = new URL('https://a:b@測試.com:81/p?q#h');
for (const o of [undefined, { auth: false }, { unicode: true, fragment: false, search: false }, 1]) attempt(() => url.format(full, o));
console.log(url.urlToHttpOptions(full));
for (const o of [{ protocol: 'https', hostname: 'a', port: 1, pathname: 'p#', query: { a: [1, 2], b: ' ' }, hash: 'h' },
  { hostname: '::1', auth: 'a:b@', slashes: true, search: 'x#' }, { protocol: 'mailto:', host: 'b', auth: 'a' }, { protocol: 'file', pathname: '/x' },
  { pathname: '/x', query: 'no' }, {}, 'HTTP://A', 1, null]) attempt(() => url.format(o));
console.log(url.parse('https://u%40:p@Ex.com:80/a b?x=1&x=2#h', true), url.parse('/a', true).query, url.parse('//h/p', false, true).host);
for (const x of ['', '/a?b=\'c\'', '/a b#c', 'a/b', '?q', '#h', '//h/p', '//u@h/p', 'http://a', 'http:a', 'http://a?b', ' http:\\\\a\\b?\\ ', 'mailto:a@b.c?s',
  'javascript:f("x")', 'file:///a', 'http://[::1]:8', 'http://é.fr/é', 'http://a:/', 'http://a:b/', 'http://a;b/', 'localhost:3000/x', 'data:text/plain,a b',
  'postgres://u:p@db:5432/n?ssl=1', 'http://u%/', 1]) attempt(() => JSON.stringify(Object.values(url.parse(x))));
for (const from of ['http://u@a/b/c/d?q#h', 'https://a', '/one/two/', 'a/b', 'file:///a/b', '']) {
  console.log(['', 'g', './g/', '/g', '//g', '?y', '#s', '.', '..', '../../../g', 'g/../h?x', 'http://z/a/../b', 'mailto:a@b'].map((to) => url.resolve(from, to)).join(' '));
}
console.log(url.resolve('s3://b/k/x', '../g'));

console.log(qs.parse('a=1&a=2&a=3&b&c=%zz+%C3%A9&&=x&__proto__=1&d=a=b'), qs.parse('a:1;b:2', ';', ':'), qs.decode(5));
console.log(qs.parse('a=1&b=2&c=3', null, null, { maxKeys: 2 }), qs.parse('a=b+c', null, null, { decodeURIComponent: (s) => s.toUpperCase() }));
for (const maxKeys of [undefined, 0, Infinity]) console.log(qs.parse('a=1&'.repeat(1100), '&', '=', { maxKeys }).a.length);
console.log(qs.stringify({ a: [1, 'é '], b: null, c: {}, d: NaN, e: 5n, f: true, g: [], h: 1e21, "i'": '~*' }), qs.encode({ a: 1, b: 2 }, ';', ':'), qs.stringify('x'));
console.log(qs.stringify({ a: 'b c' }, null, null, { encodeURIComponent: (s) => s }), qs.escape('a b/+'), qs.unescape('a+b%20%ff%'));
attempt(() => qs.escape('\ud800'));
