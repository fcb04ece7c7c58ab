const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const t = new EventTarget();
const twice = (e) => console.log('twice', e.target === t);
// Node resets these three after the first listener, against the standard.
t.addEventListener('a', (e) => console.log(e.eventPhase, e.currentTarget === t, e.composedPath().length));
t.addEventListener('a', twice);
t.addEventListener('a', twice);
t.addEventListener('a', twice, true);
t.addEventListener('a', { id: 7, handleEvent(e) { console.log('object', this.id, e.detail); } }, { once: true });
t.addEventListener('a', function (e) { console.log(this === t); e.preventDefault(); });
console.log(t.dispatchEvent(new CustomEvent('a', { detail: { n: 1 }, cancelable: true })));
t.removeEventListener('a', twice, { capture: true });
const plain = new Event('a', { bubbles: true });
console.log(t.dispatchEvent(plain), plain.target === t, plain.currentTarget, plain.bubbles, plain.isTrusted, plain.returnValue);

const gone = () => console.log('never');
t.addEventListener('b', () => { t.removeEventListener('b', gone); t.addEventListener('b', () => console.log('late')); });
t.addEventListener('b', gone);
t.addEventListener('b', () => console.log('last'));
t.dispatchEvent(new Event('b'));
t.addEventListener('c', (e) => e.stopImmediatePropagation());
t.addEventListener('c', gone);
t.dispatchEvent(new Event('c'));
t.addEventListener('d', (e) => e.preventDefault(), { passive: true });
console.log(t.dispatchEvent(new Event('d', { cancelable: true })));
t.addEventListener('e', (e) => attempt(() => t.dispatchEvent(e)));
t.dispatchEvent(new Event('e'));

class Bus extends EventTarget { size = 1; }
class Tick extends Event { constructor() { super('tick'); } get timeStamp() { return 0; } }
console.log(t, new Bus(), [[[t, plain]]], `${t} ${plain}`, Event.AT_TARGET, new CustomEvent('x').detail, typeof plain.timeStamp);
console.log(new Tick().type, JSON.stringify(t), Object.keys(EventTarget.prototype));
for (const f of [
  () => new Event(), () => new CustomEvent(), () => new Event('a', 1), () => t.addEventListener('a'),
  () => t.addEventListener('a', 1), () => t.addEventListener('a', gone, 1), () => t.addEventListener('a', gone, { signal: {} }),
  () => t.dispatchEvent({ type: 'a' }), () => t.dispatchEvent(), () => t.addEventListener.call({}, 'a', gone),
]) attempt(f);

for (const e of [new DOMException(), new DOMException('m', 'AbortError'), new DOMException('m', 'Mine'),
  new DOMException('m', { name: 'DataCloneError', cause: 5 })]) {
  console.log(e.name, e.message, e.code, e.cause, e instanceof Error, `${e}`, e.stack.split('\n')[0], Object.keys(e), JSON.stringify(e));
}
console.log({ ...DOMException }, new DOMException().TIMEOUT_ERR, Object.prototype.toString.call(new DOMException()));
const bare = new DOMException('m', 'AbortError');
bare.stack = 'AbortError: m';
console.log(bare);
