type Graph = Readonly<Record<string, readonly string[]>>;
export function buildOrder(graph: Graph): string[] {
  const done = new Set<string>();
  const visit = (node: string, trail: string[]): void => {
    if (trail.includes(node)) throw new Error(`cycle: ${[...trail, node].join(' → ')}`);
    if (done.has(node)) return;
    graph[node]?.forEach((dep) => visit(dep, [...trail, node]));
    done.add(node);
  };
  Object.keys(graph).forEach((n) => visit(n, []));
  return [...done];
}
console.log(buildOrder({ app: ['ui', 'api'], ui: ['theme', 'core'], api: ['db', 'core'], db: ['config'], docs: ['app'] }));
try { buildOrder({ a: ['b'], b: ['c'], c: ['a'] }); } catch (e) { console.log((e as Error).message); }
