const FRAGMENT = Symbol('fragment');
function sql(strings, ...args) {
  const values = [];
  const text = String.raw({ raw: strings }, ...args.map((a) => {
    if (a?.[FRAGMENT]) { values.push(...a.values); return a.text; }
    return [a].flat().map((v) => (values.push(v), '?')).join(', ');
  }));
  return { text, values, [FRAGMENT]: true };
}
const since = sql`created_at > ${new Date(Date.UTC(2025, 0, 1))}`;
console.log(sql`SELECT id, name
FROM customers
WHERE id IN (${[4, 8, 15]}) AND name <> ${"O'Brien"} AND ${since} ORDER BY name`);
