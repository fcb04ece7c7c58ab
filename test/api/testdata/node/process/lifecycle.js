process.on("uncaughtException", (e, origin) => console.log("uncaught", e.code ?? e.message, origin));
process.once("unhandledRejection", (reason, promise) => console.log("unhandled", reason, promise));
let rounds = 0;
process.on("beforeExit", (code) => {
  console.log("beforeExit", code);
  if (rounds++ < 2) setTimeout(() => console.log("more work"), 1);
});
process.on("exit", (code) => {
  console.log("exit", code);
  process.exitCode = 0;
  setTimeout(() => console.log("never"));
});
process.exitCode = 3;
Promise.reject(1);
setTimeout(() => { Promise.reject(new Error("late")); Promise.reject(2); }, 1);
setTimeout(() => { throw new Error("timer"); }, 5);
throw new Error("main");
