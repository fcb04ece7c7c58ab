let n = 0;
const o = { a: 1, add(...v) { n += v[0]; } };
console.log(delete n++, delete (n += 2), delete (n++, o.a), delete (n ? n++ : 0), delete o?.add(...[10]), n, o.a);
(async () => console.log(delete (await n++), n))();
