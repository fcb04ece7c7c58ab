(async () => {
  const source = Uint8Array.of(97, 98, 99), inner = new Blob([source.subarray(1), "é\ud800"]);
  const blob = new Blob(["<", inner, source.buffer, new Blob(), 1, inner, ">"], { type: "Text/Plain" });
  source.fill(0);
  (await blob.bytes()).fill(0);
  console.log(blob.size, blob.type, await blob.text(), await inner.arrayBuffer());
  for (const range of [[], [2], [-3], [1, -1], [5, 2], [1.5, 2.5], [NaN, 99], [0, 1, "A/b"], [0, 1, "é"]]) {
    const slice = blob.slice(...range);
    console.log(range, slice, await slice.bytes());
  }
  console.log(JSON.stringify(await new Blob(["\ufeffa\r\nb\nc"], { endings: "native" }).text()));

  let grown = new Blob();
  for (let i = 0; i < 500; i++) grown = new Blob([grown, `${i}`.padEnd(400)]);
  const streamed = Buffer.concat(await Array.fromAsync(grown.stream()));
  console.log(grown.size, streamed.equals(await grown.bytes()), (await Array.fromAsync(inner.textStream())).join(""));
  const reader = new Blob(["1234567"]).stream().getReader({ mode: "byob" });
  for (let i = 0; i < 3; i++) console.log(await reader.read(new Uint8Array(5)));

  const file = new File([inner], "a/b.txt", { type: "x/y", lastModified: new Date(5) });
  const copy = structuredClone({ file, again: file, blob });
  console.log(copy, copy.file === copy.again, copy.file === file, copy.file instanceof File, await copy.file.text());
  console.log(require("node:buffer").Blob === Blob, require("node:buffer").File === File, file instanceof Blob);

  const form = new FormData();
  for (const [name, value] of [["a", 1], ["b", file], ["a", null], ["c", inner]]) form.append(name, value);
  form.append("d", file, "renamed");
  console.log(form.get("b") === file, form.get("c").name, form.get("d"), form.getAll("a"), form.get("z"), form.has("a"));
  form.set("a", "only");
  form.delete("c");
  form.forEach((value, name, self) => console.log(name, `${value}`, self === form));
  console.log([...form.keys()], [...form.values()].length, Object.keys(Object.fromEntries(form)));
})();
