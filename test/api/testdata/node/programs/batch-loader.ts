class Loader<K, V> {
  #pending = new Map<K, PromiseWithResolvers<V>>();
  constructor(private load: (keys: K[]) => Promise<V[]>) {}
  get(key: K): Promise<V> {
    if (this.#pending.size === 0) queueMicrotask(() => void this.#flush());
    if (!this.#pending.has(key)) this.#pending.set(key, Promise.withResolvers<V>());
    return this.#pending.get(key)!.promise;
  }
  async #flush(): Promise<void> {
    const batch = [...this.#pending];
    this.#pending.clear();
    (await this.load(batch.map(([k]) => k))).forEach((v, i) => batch[i][1].resolve(v));
  }
}
const users = new Loader(async (ids: number[]) => { console.log('SELECT', ids); return ids.map((id) => ({ id, manager: id >> 1 })); });
console.log(await Promise.all([4, 5, 4, 7].map(async (id) => users.get((await users.get(id)).manager))));
export {};
