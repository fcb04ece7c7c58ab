type Parser<T> = (value: unknown, path: string) => T;
class SchemaError extends TypeError {
  override name = 'SchemaError';
  constructor(readonly path: string, expected: string, got: unknown) { super(`${path}: expected ${expected}, got ${JSON.stringify(got)}`); }
}
function check(cond: unknown, ...args: ConstructorParameters<typeof SchemaError>): asserts cond { if (!cond) throw new SchemaError(...args); }
const str: Parser<string> = (v, p) => { check(typeof v === 'string', p, 'string', v); return v; };
const list = <T,>(item: Parser<T>): Parser<T[]> => (v, p) => { check(Array.isArray(v), p, 'array', v); return v.map((x, i) => item(x, `${p}[${i}]`)); };
const shape = <S extends Record<string, Parser<unknown>>>(s: S) => (v: any, p: string) =>
  Object.fromEntries(Object.entries(s).map(([k, f]) => [k, f(v?.[k], `${p}.${k}`)])) as { [K in keyof S]: ReturnType<S[K]> };
const post = shape({ title: str, tags: list(str) });
for (const input of [{ title: 'Hi', tags: ['a'], extra: 1 }, { title: 'Hi', tags: ['a', 2] }, null]) {
  try { console.log(post(input, '$')); } catch (e: unknown) { if (e instanceof SchemaError) console.log(e.toString(), Object.keys(e).sort()); }
}
