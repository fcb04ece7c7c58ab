const outcome = (p) => p.then(() => "loaded", (e) => e.code ?? e.name);
(async () => {
  console.log(await outcome(import("node:path", {})), await outcome(import("node:path", { with: { type: "text/css" } })));
  console.log(await outcome(import("node:path", { with: 1 })), Object.isExtensible(await import("node:path")));
})();
