import { setTimeout as delay } from 'timers/promises';
async function retry(fn, attempts) {
  for (let i = 1; ; i++) {
    try { return await fn(i); } catch (err) {
      console.log(`attempt ${i}: ${err.name}: ${err.message}`, err.cause?.name ?? '');
      if (i === attempts) throw err;
      await delay(2 ** i);
    }
  }
}
console.log(await retry(async (n) => {
  if (n === 1) await delay(200, null, { signal: AbortSignal.timeout(10) });
  if (n === 2) { const c = new AbortController(); c.abort(); c.signal.throwIfAborted(); }
  return { status: 'ok', attempts: n };
}, 4));
