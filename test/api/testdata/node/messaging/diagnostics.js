const dc = require("node:diagnostics_channel");
const { AsyncResource } = require("node:async_hooks");
process.on("uncaughtException", (e) => console.log("uncaught", e));

const channel = dc.channel("a"), hear = (message, name) => console.log(name, message);
console.log(channel === dc.channel("a"), channel instanceof dc.Channel, channel.hasSubscribers, dc.hasSubscribers("b"));
dc.subscribe("a", () => { throw "from a subscriber"; });
dc.subscribe("a", hear);
channel.publish(1);
console.log(dc.hasSubscribers("a"), dc.unsubscribe("a", hear), dc.unsubscribe("a", hear));
console.log(dc.channel("b").runStores(1, (x) => x, null, "result"));

const resource = new AsyncResource("test");
function self(a, b) { return [this.name, a, b]; }
console.log(resource.runInAsyncScope(self, { name: "given" }, 1), AsyncResource.bind(self).call({ name: "caller" }, 2), resource.bind(self).length);

(async () => {
  const tracing = dc.tracingChannel("t");
  console.log(tracing.hasSubscribers, tracing.traceSync((x) => x, {}, null, 1));
  const listeners = { start: hear, end: hear, asyncStart: hear, asyncEnd: hear, error: hear };
  tracing.subscribe(listeners);
  console.log(tracing.traceSync((x) => x, { id: 1 }, null, 2));
  try { tracing.traceSync(() => { throw "sync"; }); } catch (e) { console.log(e); }
  console.log(await tracing.tracePromise(async () => 3), await tracing.tracePromise(() => Promise.reject("async")).catch(String));
  for (const results of [[null, 4], ["failed"]]) {
    console.log(await new Promise((done) => tracing.traceCallback((cb) => setImmediate(cb, ...results), 0, {}, null, (...got) => done(got))));
  }
  console.log(tracing.unsubscribe(listeners), tracing.unsubscribe(listeners));
})();
