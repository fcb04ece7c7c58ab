const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
[
  () => { process.env.N = 1; process.env.U = undefined; process.env.O = [1, 2]; const { N, U, O } = { ...process.env }; delete process.env.N; return [N, U, O, "N" in process.env, process.env.hasOwnProperty("U")]; },
  () => { process.env.S = Symbol(); }, () => structuredClone(process.env).O,
  () => [String(process), process.argv.slice(2), process.argv[1] === __filename, typeof __dirname, process.stdout.isTTY, process.exitCode, require("os").EOL],
  () => [process.hrtime(process.hrtime())[0] < 60, typeof process.hrtime.bigint(), process.uptime() < 600, Object.keys(process.memoryUsage()), process.memoryUsage().heapUsed > 0],
  () => [process.stdout.write("a"), process.stdout.write("c3a9", "hex"), process.stdout.write(Buffer.from([0xc3])), process.stdout.write(new Uint8Array([0xa9, 10]), () => console.log("written"))],
  () => process.stdout.write(1), () => process.stdout.write(null), () => process.hrtime(1), () => process.hrtime([1]), () => process.emitWarning(1), () => process.on("exit"),
  () => (process.exitCode = "a"), () => (process.exitCode = 1.5), () => process.getBuiltinModule("node:os") === require("os"),
  () => { const f = (x) => console.log("got", x); process.on("e", f).once("e", f).on("SIGINT", f); return [process.emit("e", 1), process.listenerCount("e"), process.off("e", f).emit("e")]; },
  () => process.on("loop", process.emit.bind(process, "loop")).emit("loop"),
].forEach(attempt);
process.on("warning", (w) => console.log(w.name, w.code, w.message, w.detail));
process.emitWarning("old", "DeprecationWarning", "D1");
process.emitWarning("careful", { detail: "more" });
