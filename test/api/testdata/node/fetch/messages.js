const show = async (f) => { try { console.log(await f()); } catch (e) { console.log(e.name, e.message); } };
const url = "https://example.com/x";
const post = (body) => new Request(url, { method: "post", body });
(async () => {
  console.log(new Response("a", { status: 404, statusText: "Gone", headers: { B: 1 } }), Response.error(), Response.redirect(url, 307));
  console.log(new Request("HTTPS://Example.com:443/a/../b c?d e#f", { redirect: "manual" }));
  for (const text of ["https://a.example", "https://a.example/./x/%2e%2e/y", "http://0x7f.1/", "https://bücher.example/", "https://a.example/?q='"]) {
    console.log(new Request(text).url);
  }
  const bytes = new Uint8Array([0xef, 0xbb, 0xbf, 104, 105, 0xff, 0xe2, 0x82]);
  for (const body of ["é\ud800", "", bytes, bytes.subarray(3, 5), bytes.buffer, new DataView(bytes.buffer, 3, 1), Buffer.from("buf"),
    new URLSearchParams({ a: "b c" }), { a: 1 }, 12, null]) {
    const response = new Response(body);
    console.log(response.headers.get("content-type"), await response.clone().bytes(), JSON.stringify(await response.text()), response.bodyUsed);
  }
  const copied = new Response(bytes), twin = copied.clone();
  bytes.fill(0);
  (await twin.bytes()).fill(1);
  console.log(await copied.arrayBuffer());
  await show(() => copied.text());
  await show(() => copied.clone());

  const json = Response.json({ a: [1] }, { status: 201 });
  console.log(json.status, json.ok, json.headers.get("content-type"), await json.json());
  await new Response("{").json().catch((e) => console.log(e.name));
  console.log(await new Response(new Response("passed on").body).text());

  const first = post("x"), second = new Request(first, { headers: { a: 1 } });
  console.log(first.bodyUsed, second.method, [...second.headers], await second.clone().text(), await second.text());
  const controller = new AbortController(), { signal } = new Request(url, { signal: controller.signal });
  controller.abort("why");
  console.log(signal.aborted, signal.reason);

  for (const f of [
    () => new Request(first), () => first.clone(), () => new Request("x"), () => new Request("https://u:p@example.com"),
    () => new Request(url, { body: "x" }), () => new Request(url, { method: "trace" }), () => new Request(url, { method: "a b" }),
    () => new Request(url, { signal: 1 }), () => new Response("", { status: 99 }), () => new Response("", { status: 204 }),
    () => new Response("", { statusText: "\n" }), () => Response.redirect(url, 200), () => Response.json(undefined),
    () => fetch("/relative"),
  ]) await show(f);
})();
