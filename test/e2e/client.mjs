// Drives "sandbox serve" with the official TypeScript client, and exits 0 if all is well.
//
//   node client.mjs (v1|v2) FOLDER stdio COMMAND ARG...
//   node client.mjs (v1|v2) FOLDER http URL TOKEN
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const [major, folder, kind, target, ...rest] = process.argv.slice(2);
const modules = {
  v1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  v2: ["client", "client/stdio"],
}[major];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

// v1 speaks the protocol with the initialize handshake, and v2 is told to prefer the one without.
const client = new sdk.Client({ name: "e2e", version: "1" }, major === "v2" ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(
  kind === "stdio"
    ? new sdk.StdioClientTransport({ command: target, args: rest })
    : new sdk.StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${rest[0]}` } } }),
);
const call = (name, args, options) =>
  major === "v1" ? client.callTool({ name, arguments: args }, undefined, options) : client.callTool({ name, arguments: args }, options);

try {
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((t) => t.name).sort(), ["execute", "search_tools"]);
  assert.match(tools.find((t) => t.name === "execute").description, /tools\.files\.\* .*\ntools\.memory\.\* /);
  assert.match((await call("search_tools", { query: "create entities" })).content[0].text, /create_entities\(input: \{/);

  // One call reads a file, stores its rows in the other server, queries that, and writes a file.
  const code = `
    const { content } = await tools.files.read_text_file({ path: input.from });
    const entities = content.trim().split("\\n").map((row: string) => {
      const [name, field] = row.split(",");
      return { name, entityType: "person", observations: [field] };
    });
    await tools.memory.create_entities({ entities });
    const found = await tools.memory.search_nodes({ query: "compilers" });
    const names = found.entities.map((e) => e.name);
    await tools.files.write_file({ path: input.to, content: names.join() });
    return names;`;
  const input = { from: join(folder, "people.csv"), to: join(folder, "found.txt") };
  const chained = await call("execute", { code, input });
  assert.ok(!chained.isError, chained.content[0].text);
  assert.deepEqual(chained.structuredContent.value, ["Grace", "Frances"]);
  assert.equal(chained.structuredContent.usage.tool_calls, 4);
  assert.equal(readFileSync(input.to, "utf8"), "Grace,Frances");

  const narrowed = await call("execute", { code, input, tools: ["files.read_text_file"] });
  assert.equal(narrowed.isError, true);
  assert.equal(narrowed.structuredContent.error.kind, "denied");

  // The server runs one script at a time, so the last call is served only if this run is killed.
  const abort = new AbortController();
  const endless = call(
    "execute",
    { code: `console.log("started"); await new Promise((r) => setTimeout(r, 5e5))` },
    { signal: abort.signal, onprogress: (p) => p.message === "started" && abort.abort() },
  );
  await assert.rejects(endless);
  assert.ok(abort.signal.aborted);
  assert.equal((await call("execute", { code: "6 * 7" })).structuredContent.value, 42);
  console.log("protocol", client.getNegotiatedProtocolVersion?.() ?? client.transport.protocolVersion ?? "with handshake");
} finally {
  await client.close();
}
