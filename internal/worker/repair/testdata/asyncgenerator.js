const log = [];
class Source { async *rows() { yield 1; } }
class Padded extends Source {
  async *#more() { yield* [Promise.resolve(3)]; }
  async *rows() { try { yield* super.rows(); yield await 2; yield* this.#more(); yield 4; } finally { await 0; log.push("closed"); } }
}
const doubled = async function* (source) {
  outer: for (const round of [1, 2]) inner: for await (const [n] of source()) { if (n === 2) continue inner; if (n === 3) break outer; yield n * 2; }
  return Promise.resolve("end");
};
async function* boxed() { for await (const n of new Padded().rows()) yield [n]; }
(async () => {
  const it = doubled(boxed);
  console.log(JSON.stringify(await Promise.all([it.next(), it.next(), it.next()])), log.join());
  console.log(doubled.name, doubled.constructor.name, String(it), it instanceof doubled, String(boxed).slice(0, 23));
  console.log(await boxed().throw("early").catch(String), JSON.stringify(await boxed().return(Promise.resolve(5))));
})();
