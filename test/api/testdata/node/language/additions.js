// What the engine lacks and the sandbox adds.
const attempt = (f) => { try { f(); } catch (e) { console.log(String(e)); } };
const resource = (name) => ({ [Symbol.dispose]() { console.log("close", name); } });
async function* count() {
  try { yield 1; yield 2; yield* [3]; } finally { await null; console.log("cleaned up"); }
}
async function main() {
  console.log(await Array.fromAsync(count(), async (x, i) => x * i), await Array.fromAsync({ length: 1, 0: Promise.resolve(4) }));
  for await (const x of count()) { console.log(x); break; }
  console.log(count(), String(count()));
  {
    using a = resource("a");
    await using b = { async [Symbol.asyncDispose]() { console.log("close b"); } };
    using stack = new DisposableStack();
    stack.use(resource("c"));
    stack.adopt("d", console.log);
    console.log(stack.disposed);
  }
  const stack = new AsyncDisposableStack();
  stack.defer(() => { throw new Error("first"); });
  stack.defer(async () => { throw new Error("second"); });
  await stack.move().disposeAsync().catch((e) => console.log(e.name, e.error.message, e.suppressed.message, e instanceof SuppressedError));
  attempt(() => stack.use(null));
  console.log(new WeakRef([1]).deref(), new FinalizationRegistry(() => {}).unregister({}));

  function inner(target) { Error.captureStackTrace(target, inner); return target; }
  function outer(target) { return inner(target); }
  for (const target of [{}, new RangeError("r")]) console.log(outer(target).stack.split("\n", 2).map((s) => s.split(" (")[0]), Object.keys(target));
  await Promise.resolve().then(() => stack.nope()).catch((e) => console.log(`${e}`));
  attempt(() => setTimeout(1));
  attempt(() => { throw new TypeError("No initial value"); });
  attempt(() => { const e = new Error(); e.name = e; String(e); });
  const record = { address: null };
  try { record.address.city; } catch (e) { console.log(e.message); }
  try { record.phone.trim(); } catch (e) { console.log(e.message); }

  if (/(\d+)-(\d+)/.test("a 12-34 b")) console.log(RegExp.$1, RegExp.$2, RegExp.$3, RegExp.lastMatch, RegExp.leftContext, RegExp["$'"]);
  console.log("a1b2".replace(/\d/, "_"), RegExp.lastMatch, "a, b".repeat(2000).split(/,\s*/).length);
}
main();
