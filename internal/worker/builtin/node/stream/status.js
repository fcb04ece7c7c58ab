// Questions about a stream, which may be ours, a package's own or the web's. null means that it cannot be told.
const has = (v, ...methods) => methods.every((name) => typeof v?.[name] === "function");
const either = (s, field) => s._writableState?.[field] || s._readableState?.[field];
const flag = (v) => (typeof v === "boolean" ? v : null);

const destroyed = Symbol.for("nodejs.stream.destroyed");
const recordOf = (s) => (is.webSource(s) || is.webSink(s) ? library("stream").web.recordOf(s) : undefined);

const is = (exports.is = {
  node: (s) => !!(s?._readableState || s?._writableState) || (has(s, "on") && (has(s, "write") || has(s, "pipe"))),
  source: (s) => has(s, "pipe", "on") && (s._writableState ? !!s._readableState && s._readableState.readable !== false : true),
  sink: (s) => has(s, "write", "on") && (!s._readableState || s._writableState?.writable !== false),
  webSource: (s) => has(s, "pipeThrough", "getReader", "cancel") && !is.node(s),
  webSink: (s) => has(s, "getWriter", "abort") && !is.node(s),
  webPair: (s) => typeof s?.readable === "object" && typeof s.writable === "object" && !is.node(s),
  web: (s) => is.webSource(s) || is.webSink(s) || is.webPair(s),
  iterable: (v) => has(v, Symbol.asyncIterator) || has(v, Symbol.iterator),

  destroyed: (s) => (is.node(s) ? !!(s.destroyed || s[destroyed] || either(s, "destroyed")) : null),
  closed: (s) => flag(s.closed) ?? !!either(s, "closed"),
  // Unless strict, a side is over once it has nothing left, though it has yet to say so.
  ended(s, strict) {
    if (!is.source(s)) return null;
    const state = s._readableState;
    if (state?.errored) return false;
    return flag(state?.endEmitted) === null ? null : state.endEmitted || (!strict && state.ended === true && state.length === 0);
  },
  finished(s, strict) {
    if (!is.sink(s)) return null;
    if (s.writableFinished === true) return true;
    const state = s._writableState;
    if (state?.errored) return false;
    return flag(state?.finished) === null ? null : state.finished || (!strict && state.ended === true && state.length === 0);
  },
  readable(s) {
    if (is.webSource(s)) return recordOf(s).state === "readable";
    return flag(s?.readable) && !is.destroyed(s) && is.source(s) && !is.ended(s, true);
  },
  writable(s) {
    if (is.webSink(s)) return recordOf(s).state === "writable";
    return flag(s?.writable) && !is.destroyed(s) && is.sink(s) && !(s.writableEnded || s._writableState?.ended);
  },
  errored: (s) => !!(s && (either(s, "errored") || either(s, "errorEmitted") || recordOf(s)?.state === "errored")),
  disturbed: (s) => !!(s && (s.readableDidRead || s.readableAborted || recordOf(s)?.disturbed)),
});
