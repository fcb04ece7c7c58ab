const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const c = new AbortController(), t = new EventTarget();
const both = AbortSignal.any([c.signal, new AbortController().signal]), nested = AbortSignal.any(new Set([both]));
console.log(c, c.signal, c.signal.reason, c.signal.onabort, [[[c.signal]]], `${c} ${c.signal}`);
c.signal.onabort = () => console.log('replaced');
c.signal.addEventListener('abort', (e) => { console.log(e.type, e.isTrusted, nested.aborted); e.stopImmediatePropagation(); });
c.signal.onabort = function () { console.log('onabort', this === c.signal); };
t.addEventListener('x', () => console.log('x'), { signal: c.signal });
nested.onabort = () => console.log('nested', nested.reason === c.signal.reason);
both.onabort = () => console.log('both');
t.dispatchEvent(new Event('x'));
c.signal.throwIfAborted();
c.abort();
c.abort('again');
t.addEventListener('x', () => console.log('never'), { signal: c.signal });
t.dispatchEvent(new Event('x'));
console.log(c, AbortSignal.abort(null).reason, AbortSignal.any([AbortSignal.abort(1), c.signal]).reason, AbortSignal.any([]).aborted);
for (const f of [
  () => c.signal.throwIfAborted(), () => AbortSignal.abort().throwIfAborted(), () => new AbortSignal(),
  () => AbortSignal.timeout(-1), () => AbortSignal.timeout(1.5), () => AbortSignal.timeout('1'), () => AbortSignal.timeout(),
  () => AbortSignal.any(1), () => AbortSignal.any([c.signal, {}]),
]) attempt(f);

AbortSignal.timeout(60000).onabort = () => console.log('kept the program alive');
const alive = setTimeout(() => {}, 60000), soon = AbortSignal.timeout(1);
soon.onabort = () => { attempt(() => soon.throwIfAborted()); clearTimeout(alive); };
