const { port1, port2 } = new MessageChannel();
const sent = { list: [1], buffer: new ArrayBuffer(2) };
port1.postMessage(sent, [sent.buffer]);
sent.list.push(2);
port1.postMessage("second");
console.log(sent.buffer.detached, port1 instanceof MessagePort, port1 instanceof EventTarget, port2.hasRef());
for (const mistake of [() => new MessagePort(), () => port1.postMessage(), () => port1.postMessage(Symbol()), () => port1.postMessage(port2)]) {
  try { mistake(); } catch (e) { console.log(e.name, e.code); }
}

setTimeout(() => {
  port2.onmessage = (event) => {
    console.log(event instanceof MessageEvent, event.type, event.data, event.ports, event.target === port2);
    queueMicrotask(() => console.log("microtask"));
    if (event.data === "second") port2.postMessage("reply");
  };
  const removed = () => console.log("never");
  port1.on("message", removed).off("message", removed).once("message", (value) => {
    console.log(value);
    port1.postMessage("last");
    port1.close();
    port1.postMessage("lost");
  });
  port2.on("close", () => console.log("closed"));
  console.log("listening", port2.hasRef());
}, 1);
