// Has the official TypeScript client do a piece of work through "sandbox serve", and exits 0 if all is well.
//
//   node work.mjs (v1|v2) FOLDER BYTES stdio COMMAND ARG...
//   node work.mjs (v1|v2) FOLDER BYTES http TOKEN URL URL
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync, inflateSync } from "node:zlib";

const [major, folder, bytes, kind, target, ...rest] = process.argv.slice(2);
const modules = {
  v1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"],
  v2: ["client", "client/stdio"],
}[major];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

// The notes are random, so that the file is at least BYTES long after compression.
const rows = ["region,amount,note"];
const totals = { north: 0, south: 0, east: 0 };
for (let i = 0; i < bytes / 100; i++) {
  const region = Object.keys(totals)[i % 3];
  const amount = (i % 7) * (1 + (i % 3));
  totals[region] += amount;
  rows.push(`${region},${amount},${randomBytes(100).toString("base64")}`);
}
writeFileSync(join(folder, "data", "sales.csv.gz"), gzipSync(rows.join("\n") + "\n", { level: 1 }));

// As a balancer would, this keeps a session on one replica. Every other answer goes to the one that did not ask.
let crossed = 0;
const balance = (_, init) => {
  const { params } = JSON.parse(init.body ?? "{}");
  const cross = params?.requestState && !params.arguments.session;
  if (cross) crossed++;
  return fetch(rest[cross ? 1 : 0], init);
};
const client = new sdk.Client(
  { name: "e2e", version: "1" },
  { capabilities: { elicitation: { form: {} } }, ...(major === "v2" && { versionNegotiation: { mode: "auto" } }) },
);
const questions = [];
let action = "decline";
client.setRequestHandler(major === "v1" ? sdk.ElicitRequestSchema : "elicitation/create", ({ params }) => {
  questions.push(params.message);
  return { action };
});
await client.connect(
  kind === "stdio"
    ? new sdk.StdioClientTransport({ command: target, args: rest })
    : new sdk.StreamableHTTPClientTransport(new URL(rest[0]), { fetch: balance, requestInit: { headers: { Authorization: `Bearer ${target}` } } }),
);
const execute = (args) => client.callTool({ name: "execute", arguments: args }, ...(major === "v1" ? [undefined] : []), { timeout: 6e5 });
const succeed = async (args) => {
  const result = await execute(args);
  assert.ok(!result.isError, result.content[0].text);
  return result;
};

try {
  await client.listTools(); // so that the client checks results against the output schema
  const read = await succeed({
    session: "sales",
    code: `
      import fs from "node:fs";
      import zlib from "node:zlib";
      const totals = {};
      let count = 0, rest = "";
      for await (const chunk of fs.createReadStream("sales.csv.gz").pipe(zlib.createGunzip())) {
        const lines = (rest + chunk).split("\\n");
        rest = lines.pop();
        for (const line of lines) {
          const [region, amount] = line.split(",");
          if (count++) totals[region] = (totals[region] ?? 0) + Number(amount);
        }
      }
      count`,
  });
  assert.equal(read.structuredContent.value, rows.length);
  assert.deepEqual(read.structuredContent.session, { new: true });
  console.log(read.structuredContent.usage);

  const chart = await succeed({
    session: "sales",
    code: `
      import zlib from "node:zlib";
      const most = Math.max(...Object.values(totals));
      const bars = Object.values(totals).map((total) => Buffer.alloc(101, 255).fill(0, 0, 1 + Math.round(100 * total / most)));
      const word = (n) => { const b = Buffer.alloc(4); b.writeUInt32BE(n); return b };
      const chunk = (type, data) => {
        const body = Buffer.concat([Buffer.from(type), data]);
        return Buffer.concat([word(data.length), body, word(zlib.crc32(body))]);
      };
      attach(Buffer.concat([
        Buffer.from("89504e470d0a1a0a", "hex"), chunk("IHDR", Buffer.concat([word(100), word(bars.length), Buffer.from([8, 0, 0, 0, 0])])),
        chunk("IDAT", zlib.deflateSync(Buffer.concat(bars))), chunk("IEND", Buffer.alloc(0)),
      ]), { name: "chart.png", mimeType: "image/png" });
      attach(JSON.stringify(totals), { name: "totals.json", mimeType: "application/json" });
      totals`,
  });
  assert.deepEqual(chart.structuredContent.value, totals);
  assert.deepEqual(chart.structuredContent.session, { new: false });
  const [, image, file] = chart.content;
  assert.deepEqual([image.type, image.mimeType], ["image", "image/png"]);
  const pixels = inflateSync(Buffer.from(image.data, "base64").subarray(41));
  assert.equal(pixels.indexOf(255) - 1, Math.round((100 * totals.north) / totals.east));
  assert.deepEqual(JSON.parse(file.resource.text), totals);

  const stored = () => readFileSync(join(folder, "memory.jsonl"), "utf8");
  for (const session of ["sales", undefined]) {
    const code = `
      await tools.memory.create_entities({ entities: [{ name: "north", entityType: "region", observations: [] }] });
      await tools.memory.delete_entities({ entityNames: ["north"] })`;
    action = "decline";
    const declined = (await execute({ code, session })).structuredContent;
    assert.equal(declined.error.kind, "denied");
    assert.deepEqual(declined.effects.map((e) => e.tool), ["memory.create_entities"]);
    assert.match(stored(), /north/);
    if (major === "v1" && kind === "http") {
      // The older protocol has no way to ask over stateless HTTP.
      assert.match(declined.error.message, /this client cannot ask/);
      continue;
    }
    assert.match(declined.error.message, /the user declined/);
    assert.deepEqual(questions.splice(0), ['A script wants to call memory.delete_entities with:\n\n{"entityNames":["north"]}']);
    action = "accept";
    await succeed({ code, session });
    assert.equal(questions.splice(0).length, 1);
    assert.doesNotMatch(stored(), /north/);
  }
  assert.equal(crossed, major === "v2" && kind === "http" ? 2 : 0);
} finally {
  await client.close();
}
