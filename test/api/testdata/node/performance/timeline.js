const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const p = require("perf_hooks").performance;
[
  () => [p === performance, p.now() >= 0, Math.abs(p.timeOrigin + p.now() - Date.now()) < 1000],
  () => p.mark("b", { startTime: 9, detail: { n: 1 } }), () => p.mark("a", { startTime: 2 }), () => p.measure("ab", "a", "b"),
  ...[{ start: "a", duration: 3 }, { end: "b", duration: 1, detail: [1] }, { end: 4 }].map((options) => () => p.measure("m", options).toJSON()),
  () => p.measure("upto", undefined, "a").duration, () => JSON.stringify(p.getEntries()),
  () => [p.getEntriesByName("m").length, p.getEntriesByName("m", "mark").length, p.getEntriesByType("mark").map((e) => e.name), p.getEntriesByType("other")],
  () => { p.clearMarks("a"); p.clearMeasures(); return p.getEntries().map((e) => e.name); },
  () => p.measure("x", "a"), () => p.mark(), () => p.mark("a", { startTime: -1 }), () => p.measure("a", { start: 1, end: 2, duration: 1 }), () => p.measure("a", { start: 1 }, "b"),
].forEach(attempt);
