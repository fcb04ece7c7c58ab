type Result<T, E = string> = { ok: true; value: T } | { ok: false; error: E };
const ok = <T,>(value: T): Result<T> => ({ ok: true, value });
const fail = (error: string): Result<never> => ({ ok: false, error });
function andThen<A, B>(r: Result<A>, fn: (a: A) => Result<B>): Result<B> {
  return r.ok ? fn(r.value) : r;
}
const toNumber = (s: string): Result<number> => (s.trim() === '' || Number.isNaN(Number(s)) ? fail(`"${s}" is not a number`) : ok(Number(s)));
const quantity = (n: number): Result<number> => (Number.isInteger(n) && n > 0 ? ok(n) : fail(`${n} is not a quantity`));
const results = ['12', ' 0x1f ', '1,000', '2.5', '', '1e3'].map((s) => andThen(toNumber(s), quantity));
console.table(results);
