interface Events { login: { user: string }; purchase: { user: string; cents: number } }
class Bus<M> extends EventTarget {
  on<K extends keyof M & string>(type: K, fn: (detail: M[K]) => void, options?: AddEventListenerOptions): void {
    this.addEventListener(type, (e) => fn((e as CustomEvent<M[K]>).detail), options);
  }
  send<K extends keyof M & string>(type: K, detail: M[K]): boolean { return this.dispatchEvent(new CustomEvent(type, { detail })); }
}
const bus = new Bus<Events>(), session = new AbortController();
bus.on('login', ({ user }) => console.log('welcome', user), { once: true });
bus.on('purchase', (p) => console.log('receipt', p), { signal: session.signal });
for (const user of ['kim', 'lee']) {
  bus.send('login', { user });
  console.log(bus.send('purchase', { user, cents: 499 }));
  session.abort();
}
