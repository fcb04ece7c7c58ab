// This runs between testharness.js and a test, in place of the browser's page.
self.GLOBAL = { isWindow: () => false, isWorker: () => false, isShadowRealm: () => false };
self.location = new URL(input.url);
// The checkout stands in for the tests' server.
self.fetch = async (url) => new Response(require("node:fs").readFileSync(`/wpt${new URL(url, location).pathname}`));

const wptReport = new Promise((resolve) => {
  const uncaught = [];
  process.on("unhandledRejection", (error) => uncaught.push({ name: "unhandled rejection", message: String(error) }));
  process.once("beforeExit", () => timeout()); // the tests that are still waiting fail, and the others count
  add_completion_callback((tests, harness) => {
    const all = [...tests, ...uncaught, ...(harness.status === 0 ? [] : [{ ...harness, name: "the harness" }])];
    resolve({ run: all.length, failures: all.filter((t) => t.status !== 0).map((t) => `${t.name}: ${t.message}`) });
  });
});
