// Run in an empty directory, this prints descriptors.txt under Node 26 and in the sandbox.
const fs = require("node:fs");
const fsp = require("node:fs/promises");
const { promisify } = require("node:util");
const show = (e) => [e.code, e.errno, e.syscall, e.path, e.message].join("|");
const text = (path) => JSON.stringify(fs.readFileSync(path, "latin1"));
async function step(name, work) {
  try {
    console.log(name, await work());
  } catch (e) {
    console.log(name, "failed:", show(e));
  }
}
function using(path, flags, work) {
  const fd = fs.openSync(path, flags);
  try {
    return work(fd);
  } finally {
    fs.closeSync(fd);
  }
}
const take = (fd, length, position) => {
  const bytes = Buffer.alloc(length);
  return bytes.toString("latin1", 0, fs.readSync(fd, bytes, 0, length, position));
};

async function main() {
  await step("write", () => using("a", "w", (fd) => [
    fs.writeSync(fd, "0123"), fs.writeSync(fd, Buffer.from("xx456x"), 2, 3), fs.writeSync(fd, "é", 9), fs.writeSync(fd, "37", null, "hex"),
    fs.writeSync(fd, new Uint8Array([65, 66]), { offset: 1, position: 0 }), fs.fsyncSync(fd), fs.fstatSync(fd).size, text("a"),
  ]));
  await step("read", () => using("a", "r", (fd) => [take(fd, 2), take(fd, 3, 5), take(fd, 2, -1), take(fd, 2, 1n), take(fd, 99, 99), fs.readFileSync(fd).length, take(fd, 1)]));
  await step("vectors", () => using("v", "w+", (fd) => {
    const into = [Buffer.alloc(1), Buffer.alloc(5, ".")];
    return [fs.writevSync(fd, [Buffer.from("ab"), Buffer.from("cd")]), fs.readvSync(fd, into, 1), into.join()];
  }));
  await step("r+", () => [using("v", "r+", (fd) => [take(fd, 1), fs.writeSync(fd, "X"), take(fd, 9)]), text("v")]);
  await step("a+", () => [using("v", "a+", (fd) => [take(fd, 2), fs.writeSync(fd, "e", 0), take(fd, 1), fs.writeFileSync(fd, "f"), take(fd, 9), take(fd, 9, 0)]), text("v")]);
  await step("a", () => [using("new", "a", (fd) => fs.appendFileSync(fd, "n")), text("new")]);
  await step("numbers", () => [using("v", fs.constants.O_WRONLY, (fd) => fs.writeSync(fd, "Z")), text("v")]);
  await step("empty", () => [using("v", "w", () => fs.existsSync("v")), text("v")]);
  await step("large", () => using("large", "w+", (fd) => [fs.writeSync(fd, "ab".repeat(1_300_000)), take(fd, 3e6, 1) === "ab".repeat(1_300_000).slice(1)]));
  await step("lock", () => using("lock", "wx", () => fs.openSync("lock", "wx")));
  await step("unlinked", () => [using("large", "w", (fd) => [fs.unlinkSync("large"), fs.writeSync(fd, "x")]), fs.existsSync("large")]);
  for (const [path, flags] of [["none", "r"], ["none", "r+"], ["no/dir", "w"], ["a", "wx"], ["a", "ax"], [".", "w"], ["a/b", "r"], ["a", "q"]]) {
    await step(`open ${path} ${flags}`, () => fs.openSync(path, flags));
  }
  await step("write to a reader", () => using("a", "r", (fd) => fs.writeSync(fd, "x")));
  await step("read from a writer", () => using("w", "w", (fd) => take(fd, 1)));
  const closed = using("a", "r", (fd) => fd);
  for (const use of [() => take(closed, 1), () => fs.closeSync(closed), () => fs.fstatSync(closed), () => promisify(fs.write)(closed, "x"), () => fs.closeSync("1")]) await step("closed", use);
  for (const args of [[0, 5], [-1, 1], [0, 1, 1.5], [0, 1, -2]]) await step("range", () => using("a", "r", (fd) => fs.readSync(fd, Buffer.alloc(4), ...args)));

  await step("callbacks", async () => {
    const fd = await promisify(fs.open)("c", "w+");
    const results = [(await promisify(fs.write)(fd, "hello")).bytesWritten, (await promisify(fs.fstat)(fd)).size];
    const { bytesRead, buffer } = await promisify(fs.read)(fd, Buffer.alloc(3), 0, 3, 1);
    results.push(bytesRead, `${buffer}`, await new Promise((done) => fs.read(fd, { position: 3 }, (e, n, b) => done([e, n, b.length]))));
    return [...results, await promisify(fs.close)(fd)];
  });
  await step("FileHandle", async () => {
    const file = await fsp.open("h", "w+");
    file.on("close", () => console.log("close event"));
    console.log(await file.write("one "), await file.write(Buffer.from("two ")));
    await file.writeFile(["three", Buffer.from(" four")]);
    console.log(await file.read(Buffer.alloc(3), 0, 3, 4), (await file.read({ position: 8 })).bytesRead, (await file.stat()).size);
    await file[Symbol.asyncDispose]();
    return [await file.close(), file.fd, text("h"), await file.read().catch(show)];
  });
  await step("readFile", async () => {
    const file = await fsp.open("h");
    return [await file.read(Buffer.alloc(4)).then((r) => r.bytesRead), await fsp.readFile(file, "utf8"), await file.readFile(), await file.close()];
  });
  await step("a failed read leaves the position", async () => {
    const file = await fsp.open("j", "w");
    const codes = [await file.read(Buffer.alloc(3)).catch((e) => e.code)];
    try {
      fs.readSync(file.fd, Buffer.alloc(2));
    } catch (e) {
      codes.push(e.code);
    }
    await file.write("xy");
    await file.close();
    return [codes, text("j")];
  });
  await step("iterable", async () => {
    await fsp.writeFile("i", (async function* () { yield "61"; yield Buffer.from("b"); })(), "hex");
    await fsp.appendFile("i", new Set(["c", "d"]));
    return text("i");
  });
  await step("mkdtemp", async () => {
    const made = [fs.mkdtempSync("t-"), await fsp.mkdtemp("t-"), await promisify(fs.mkdtemp)("t-")];
    return [new Set(made).size, made.map((dir) => /^t-[a-zA-Z0-9]{6}$/.test(dir) && fs.statSync(dir).mode.toString(8))];
  });

  for (const dir of ["g/src/lib", "g/.git", "g/node_modules/p"]) fs.mkdirSync(dir, { recursive: true });
  for (const file of ["a.js", "b.ts", ".c.js", "src/d.js", "src/lib/e.js", ".git/f.js", "node_modules/p/i.js"]) fs.writeFileSync(`g/${file}`, "");
  for (const [pattern, exclude] of [
    ["*"], ["*.{js,ts}"], ["**/*.js"], ["**"], ["src/**"], ["*/"], [".*"], ["./src/*.js"], ["*/lib/?.js"], ["{src/lib,.git}/*"], ["[ab].*"], ["a.js"], ["src"], ["none"], ["none/*"],
    ["a.js/*"], ["**/**/e.js"], ["../g/*.ts"], [["*.js", "a.*"]], ["**/*.js", ["node_modules/**"]], ["**/*.js", (name) => name === "node_modules"],
  ]) {
    await step(`glob ${pattern}`, () => fs.globSync(pattern, { cwd: "g", exclude }).sort().join(" "));
  }
  await step("glob forms", async () => [await promisify(fs.glob)("g/*.ts"), await Array.fromAsync(fsp.glob("g/*.ts"))]);
  await step("glob types", () => fs.globSync("src/*", { cwd: "g", withFileTypes: true }).map((e) => `${e.parentPath} ${e.name} ${e.isFile()}`).sort());
}
main();
