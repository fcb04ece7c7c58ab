async function* each(item) {
  for await (const other of [item]) for await (const [last] of [[other]]) yield last;
  for await (const item of [item]) yield item;
}
(async () => {
  try { for await (const v of each(1)) console.log(v); } catch (e) { console.log(e.name); }
})();
