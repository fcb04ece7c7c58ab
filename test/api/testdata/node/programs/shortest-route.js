const roads = { A: { B: 7, C: 9, F: 14 }, B: { C: 10, D: 15 }, C: { D: 11, F: 2 }, D: { E: 6 }, F: { E: 9 }, E: {}, G: { A: 1 } };
const best = Object.fromEntries(Object.keys(roads).map((n) => [n, { km: Infinity, via: [] }]));
best.A.km = 0;
const open = new Set(Object.keys(roads));
while (open.size) {
  const node = open.values().reduce((a, b) => (best[b].km < best[a].km ? b : a));
  open.delete(node);
  for (const [next, km] of Object.entries(roads[node])) {
    if (best[node].km + km < best[next].km) best[next] = { km: best[node].km + km, via: [...best[node].via, node] };
  }
}
console.table(best);
