// readline, on seeded text that is cut at random, and on fixed cases.
const readline = require("node:readline");
const { PassThrough, Readable, Writable } = require("node:stream");
const { once } = require("node:events");

let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const turn = () => new Promise(setImmediate);
const print = (name, ...values) => console.log(name, ...values.map((v) => escape(JSON.stringify(v)).replace(/%22/g, "'").replace(/%2C/g, ",")));
const atoms = ["a", "bc", "é", "€", "😀", "\n", "\n", "\r", "\r\n", "\u2028", "\u2029", "\ufeff", " ", "\u2027"];

function cut(whole) {
  const chunks = [];
  for (let at = 0, size; at < whole.length; at += size) chunks.push(whole.slice(at, at + (size = 1 + random(6))));
  return chunks;
}

async function all(rl) {
  const lines = [];
  for await (const line of rl) lines.push(line);
  return lines;
}

(async () => {
  for (let i = 0; i < Number(process.env.COUNT ?? 60); i++) {
    const text = Array.from({ length: random(16) }, () => atoms[random(atoms.length)]).join("");
    const chunks = cut(i % 3 === 0 ? text : i % 3 === 1 ? Buffer.from(text) : Buffer.concat([Buffer.from(text).subarray(1), Buffer.from([0xe2, 10])]));
    const open = () => readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity });
    const heard = [];
    await once(open().on("line", (line) => heard.push(line)), "close");
    print("cut", heard, await all(open()));
  }

  let reads = 0, seen = 0, ahead = 0;
  const endless = new Readable({ read() { this.push(reads++ < 400 ? `${"x".repeat(99)}\n`.repeat(100) : null); } });
  for await (const _ of readline.createInterface({ input: endless })) {
    if (++seen % 500 === 0) await turn();
    ahead = Math.max(ahead, reads * 100 - seen);
  }
  print("pressure", seen, ahead < 3000);

  const failing = new PassThrough();
  setImmediate(() => failing.destroy(new Error("broken")));
  await all(readline.createInterface(failing)).catch((e) => print("error", e.message));

  const input = new PassThrough(), said = [], events = [];
  const output = new Writable({ write(chunk, _, done) { said.push(`${chunk}`); done(); } });
  const rl = readline.createInterface({ input, output, prompt: "$ " });
  for (const type of ["line", "pause", "resume", "close"]) rl.on(type, (line) => events.push(line ?? type));
  rl.question("name? ", (answer) => events.push(`answer ${answer}`));
  input.write("one\ntwo\n");
  await turn();
  rl.pause();
  rl.prompt();
  rl.write("three\nfour");
  rl.close();
  rl.close();
  for (const use of [() => rl.question("x", () => {}), () => rl.pause(), () => rl.resume(), () => rl.prompt(), () => rl.write("x")]) {
    try {
      use();
    } catch (e) {
      events.push(e.code);
    }
  }
  print("question", said, events, rl.terminal, rl.closed, rl.crlfDelay, input.isPaused(), input.listenerCount("data"));

  const replies = new PassThrough(), asker = require("node:readline/promises").createInterface({ input: replies });
  setImmediate(() => replies.write("yes\n"));
  print("promised", await asker.question("?"), asker instanceof require("node:events"));
  const controller = new AbortController(), pending = asker.question("?", { signal: controller.signal });
  controller.abort();
  await pending.catch((e) => print("aborted", e.name));

  const slow = new PassThrough(), lines = all(readline.createInterface({ input: slow, crlfDelay: 100 }));
  slow.write("a\r");
  setTimeout(() => slow.end("\nb"), 150);
  print("late", await lines);

  const stopped = readline.createInterface({ input: Readable.from(["1\n2\n3\n", "4\n"]) }), kept = [];
  await once(stopped.on("line", (line) => kept.push(line) === 2 && stopped.close()), "close");
  print("closed", kept);
})();
