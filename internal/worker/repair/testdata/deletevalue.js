let n = 0;
const o = { a: 1, add(...v) { n += v[0]; } };
console.log(delete n++, delete (n += 2), delete (n++, o.a), delete (n ? n++ : 0), delete o?.add(...[10]), n, o.a);
try { ({ m() { delete super[n++]; } }).m(); } catch (e) { console.log(e.name, n); }
(async () => console.log(delete (await n++), n))();
