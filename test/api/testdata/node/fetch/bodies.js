const show = async (f) => { try { console.log(await f()); } catch (e) { console.log(e.name, e.message); } };
const url = "https://example.com/x", bytes = (text) => new TextEncoder().encode(text);
const streamOf = (...chunks) => new ReadableStream({ start(c) { chunks.forEach((chunk) => c.enqueue(chunk)); c.close(); } });
const entries = (form) => Promise.all([...form].map(async ([k, v]) => (typeof v === "string" ? [k, v] : [k, v.name, v.type, await v.text()])));
const typed = (body, type) => new Response(body, { headers: { "content-type": type } });
(async () => {
  const plain = new Response("abc"), reader = plain.body.getReader();
  console.log(plain.body instanceof ReadableStream, plain.body === plain.body, plain.bodyUsed);
  await show(() => plain.text());
  await show(() => plain.clone());
  console.log(await reader.read(), plain.bodyUsed, await reader.read());

  const looked = new Response("looked at"), { body } = looked, unseen = new Response("x");
  console.log(await looked.text(), body.locked, looked.bodyUsed, await unseen.text(), unseen.body.locked);
  const byob = new Response("12345").body.getReader({ mode: "byob" });
  for (let i = 0; i < 3; i++) console.log(await byob.read(new Uint8Array(3)));
  for await (const text of new Response("é").textStream()) console.log(text);
  const canceled = new Response("x");
  await canceled.body.cancel();
  console.log(canceled.bodyUsed, await new Response("").body.getReader().read());

  const given = streamOf(bytes("a"), bytes("b")), piped = new Response(given);
  console.log(piped.body === given, piped.headers.get("content-type"));
  const twin = piped.clone();
  console.log(piped.body === given, given.locked, await twin.text(), await piped.text(), piped.bodyUsed);
  let count = 0;
  const iterable = { [Symbol.asyncIterator]: () => ({ next: async () => ({ done: count > 1, value: ["é", bytes("!")][count++] }) }) };
  console.log(await new Response(iterable).text());
  const first = new Request(url, { method: "POST", body: streamOf(bytes("moved")), duplex: "half" }), second = new Request(first);
  console.log(first.bodyUsed, await second.clone().text(), await second.text());

  const blob = new Response(new Blob(["hé"], { type: "Text/X" }));
  console.log(blob.headers.get("content-type"), await blob.blob(), new Response(new Blob(["x"])).headers.has("content-type"));
  console.log(await new Response("x").blob(), await typed("x", "Text/HTML; charset=UTF-8").blob(), await new Response().blob());

  const form = new FormData();
  form.append('a"\nb', "1\n2\r3");
  form.append("é", new File(["--\r\nx"], 'dir/a "b".txt', { type: "text/csv" }));
  form.append("blob", new Blob([]));
  const sent = new Response(form), boundary = sent.headers.get("content-type").split("multipart/form-data; boundary=")[1];
  console.log(JSON.stringify((await sent.clone().text()).replaceAll(boundary, "B")), await entries(await sent.formData()));
  console.log(await entries(await new Response(new URLSearchParams("a=1&a=%C3%A9+b")).formData()));
  console.log(await entries(await new Response(new FormData()).formData()));

  for (const f of [
    () => new Response(given), () => new Response(streamOf("text")).text(), () => new Request(url, { method: "POST", body: streamOf() }),
    () => new Response("x").formData(),
    () => new Response(new ReadableStream({ pull() { throw new RangeError("mine"); } })).json(),
    () => typed("x", "multipart/form-data").formData(), () => typed("x", "multipart/form-data; boundary=b").formData(),
    () => typed('--b\r\nContent-Disposition: form-data; name="a"\r\n\r\ncut', "multipart/form-data; boundary=b").formData(),
  ]) await show(f);
})();
