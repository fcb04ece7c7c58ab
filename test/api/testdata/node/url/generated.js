let seed = 20240229;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (list) => list[random(list.length)];
const often = (usual, odd) => pick(random(4) ? usual : odd);
const scheme = () => often(['http:', 'https:', 'file:', 'git+ssh:'], ['HTTP:', 'ws:', 'ftp:', 'blob:', 'data:', 'wss', '', '1a:', ' http:']);
const host = () => often(['example.com', 'A.b-c.Example', 'localhost', '192.0.2.1', '[2001:DB8:0:0::1]', 'münchen.example', 'a_b.example'],
  ['', '0xc0.0.513', '3221225985', '1.2.3.4.5', '256.1.1.1', 'a.1', '-1', 'a.-1', '+1.2', '[::ffff:192.0.2.1]', '[[::1]]', '[1::2::3]', 'a b', 'a%41', 'a%',
    'ＥＸ。example', 'faß.example', 'xn--mnchen-3ya.example', 'a..b.', 'C:', 'a^b', '😀.example', 'é_a.example', '09', 'a\tb']);
const port = () => often(['', '', ':8080', ':443'], [':', ':80', ':0', ':00021', ':65535', ':65536', ':1x', ':-1']);
const user = () => often([''], ['u@', 'u:p@', ':p@', 'a@b:c:d@', 'é ^|@', '@']);
const word = () => often(['a', 'b.txt', '..', '.', '', 'x=1&y=2'], ['%2e', '.%2E', 'a b', ' ', 'é', '😀', '%', '%zz', 'C|', 'c:', '\\', '^', '|', '`{}', '"<>\'', '[]~', '\n', '\0', '\ud800', '@:;', '+']);
const path = () => Array.from({ length: random(4) }, () => '/' + word()).join('');
const tail = () => often([''], ['?', '?' + word()]) + often([''], ['#', '#' + word()]);
const absolute = () => scheme() + often(['//'], ['', '/', '///', '\\\\']) + user() + host() + port() + path() + tail();
const relative = () => pick([word, path, () => '//' + host(), () => '', absolute, scheme])() + path() + tail();
const values = {
  protocol: scheme, username: word, password: word, host: () => host() + port() + tail(), hostname: () => host() + often([''], [':1', '/x']),
  port: () => port().slice(1), pathname: () => word() + path() + tail(), search: () => word() + tail(), hash: () => word() + tail(),
};
const show = (u) => u && [u.href, u.origin, u.host, u.pathname, u.search, u.hash].join(' ');
for (let i = 0; i < 240; i++) {
  const args = i % 2 ? [relative(), absolute()] : [absolute()], u = URL.parse(...args);
  console.log(JSON.stringify(args), show(u));
  for (let j = 0; j < 3; j++) {
    const field = pick(Object.keys(values)), value = values[field]();
    if (!u) continue;
    u[field] = value;
    console.log(' ', field, JSON.stringify(value), u.href);
  }
  const name = word(), value = word();
  if (u && i % 4 === 0) {
    u.searchParams.append(name, value);
    console.log('  append', u.href);
  }
}
