// Run in an empty directory, this prints node.txt under Node 26 and in the sandbox.
const fs = require("node:fs");
const fsp = require("node:fs/promises");
const here = fs.realpathSync(".");
const show = (e) => [e.code, e.errno, e.syscall, e.path, e.dest, e.message].join("|");
const text = (v) => JSON.stringify(v)?.replaceAll(here, "$PWD");
const kinds = (list) => list.map((d) => [d.name, d.parentPath, d.isFile(), d.isDirectory()]);
const summary = (s) => [s.size, s.isFile(), s.isDirectory(), s.mode & 0o170700, s.mtime instanceof Date];

const steps = [
  ["writeFile", ["a.txt", "héllo"]],
  ["appendFile", ["a.txt", new Uint8Array([33, 10])]],
  ["writeFile", ["a.txt", "4142", { flag: "a", encoding: "hex" }]],
  ["readFile", ["a.txt", "utf8"]],
  ["readFile", ["a.txt", { encoding: "base64" }]],
  ["readFile", ["a.txt", "latin1"]],
  ["readFile", ["a.txt"]],
  ["writeFile", ["a.txt", "x", { flag: "wx" }]],
  ["writeFile", ["bin", new DataView(new Uint8Array([1, 255, 65, 2]).buffer, 1, 2), { mode: 0o600 }]],
  ["readFile", ["bin", "utf8"]],
  ["stat", ["bin"], summary],
  ["appendFile", ["empty", ""]],
  ["readFile", ["empty"]],
  ["readFile", ["none"]],
  ["readFile", [""]],
  ["readFile", ["a.txt/"]],
  ["readFile", ["a.txt/x"]],
  ["readFile", ["a.txt", "nope"]],
  ["readFile", [{}]],
  ["writeFile", ["x", 5]],
  ["writeFile", ["none/x", ""]],
  ["mkdir", ["d"]],
  ["mkdir", ["d"]],
  ["mkdir", ["p/q"]],
  ["mkdir", ["d/e/f", { recursive: true }], (made) => made.endsWith("d/e")],
  ["mkdir", ["d/e", { recursive: true }]],
  ["mkdir", ["a.txt", { recursive: true }]],
  ["writeFile", ["d", ""]],
  ["writeFile", ["d/日本 é %2e%2e%2f.txt", "1"]],
  ["copyFile", ["a.txt", "d/e/b.txt"]],
  ["copyFile", ["a.txt", "d/e/b.txt", fs.constants.COPYFILE_EXCL]],
  ["copyFile", ["none", "x"]],
  ["readdir", ["."]],
  ["readdir", ["d", { recursive: true }], (list) => list.sort()],
  ["readdir", ["d", { recursive: true, withFileTypes: true }], (list) => kinds(list).sort()],
  ["readdir", ["a.txt"]],
  ["readdir", ["none"]],
  ["lstat", ["d/e/b.txt"], summary],
  ["stat", ["none"]],
  ["lstat", ["none"]],
  ["access", ["a.txt", fs.constants.R_OK | fs.constants.W_OK]],
  ["access", ["a.txt", fs.constants.X_OK]],
  ["access", ["none"]],
  ["realpath", ["d/../a.txt"]],
  ["rename", ["none", "x"]],
  ["rename", ["a.txt", "d"]],
  ["rename", ["d", "a.txt"]],
  ["rename", ["d", "d/e/g"]],
  ["mkdir", ["m"]],
  ["rename", ["m", "d"]],
  ["rename", ["d/e", "m"]],
  ["rename", ["a.txt", "bin"]],
  ["readFile", ["m/b.txt", "utf8"]],
  ["unlink", ["d"]],
  ["unlink", ["none"]],
  ["rmdir", ["d"]],
  ["rmdir", ["bin"]],
  ["rmdir", ["m/f"]],
  ["rm", ["d"]],
  ["rm", ["none"]],
  ["rm", ["none/x", { force: true }]],
  ["rm", ["d", { recursive: true }]],
  ["rm", ["m", { recursive: true }]],
  ["rm", ["bin"]],
  ["unlink", ["empty"]],
  ["readdir", ["."]],
];

const forms = [
  async (op, args) => fs[op + "Sync"](...args),
  (op, args) => fsp[op](...args),
  (op, args) => new Promise((resolve, reject) => fs[op](...args, (e, v) => (e ? reject(e) : resolve(v)))),
];

(async () => {
  const lines = steps.map(() => new Set());
  for (const form of forms) {
    for (const [i, [op, args, view = (v) => v]] of steps.entries()) {
      lines[i].add(await form(op, args).then((v) => text(view(v)), show));
    }
  }
  steps.forEach(([op, args], i) => console.log(op, text(args[0]), "=>", [...lines[i]].map(String).join(" OR ")));

  await fsp.writeFile("a b", ["x", Buffer.from("y")]);
  console.log(fs.readFileSync(new URL(`file://${here}/a%20b`), "utf8"), fs.existsSync(Buffer.from("a b")));
  console.log(fs.existsSync("none"), fs.existsSync(null), fs.statSync("none", { throwIfNoEntry: false }));
  console.log(await new Promise((resolve) => fs.exists("a b", resolve)), fs.promises === fsp);
  console.log(await fsp.readFile(".").catch((e) => [e.code, e.syscall].join()));
})();
