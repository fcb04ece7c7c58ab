class LRU {
  static #created = 0;
  #map = new Map();
  stats = { hits: 0, misses: 0 };
  constructor(limit) { this.limit = limit; this.id = ++LRU.#created; }
  get size() { return this.#map.size; }
  fetch(key, load) {
    const hit = this.#map.has(key), value = hit ? this.#map.get(key) : load(key);
    this.stats[hit ? 'hits' : 'misses']++;
    this.#map.delete(key);
    this.#map.set(key, value);
    if (this.size > this.limit) this.#map.delete(this.#map.keys().next().value);
    return value;
  }
  keys() { return this.#map.keys(); }
}
const cache = new LRU(3);
for (const key of 'abcadbea') cache.fetch(key, (k) => k.codePointAt(0));
console.log(cache, cache.keys(), LRU);
