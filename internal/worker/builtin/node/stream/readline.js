// readline and readline/promises, for input that is not a terminal. lines.go does the splitting.
const { events: EventEmitter, capture } = library("events");
const { base } = library("stream");
const { emit } = EventEmitter.prototype;
const { ready } = native;
const own = Symbol("readline");
const unsupported = (what) => native.error("Error", "ERR_NOT_SUPPORTED", `${what} is not supported: there is no terminal`);
const closedError = () => native.error("Error", "ERR_USE_AFTER_CLOSE", "readline was closed");

// An iterator pauses the input while it holds more lines than this, or lines from more input than this.
const maxLines = 1024, maxSize = 1 << 20;

function Interface(input, output, completer, terminal) {
  if (!(this instanceof Interface)) return new Interface(input, output, completer, terminal);
  const options = input?.input ? input : { input, output, completer, terminal };
  ({ input } = options);
  if (options.terminal) throw unsupported("readline's option terminal");
  if (options.signal !== undefined) base.checkSignal(options.signal, "options.signal");
  EventEmitter.call(this);
  Object.assign(this, { line: "", output: options.output, input, crlfDelay: Math.max(100, options.crlfDelay || 0), terminal: false });
  const state = {
    splitter: native.splitter(), prompt: options.prompt ?? "> ", question: undefined, queue: undefined, half: "",
    // Scripts are slower here, so unless one asks for it, the time between two chunks does not part \r from \n.
    timed: !!options.crlfDelay && this.crlfDelay !== Infinity, lastChunkAt: 0,
  };
  Object.defineProperty(this, own, { value: state });

  const onData = (chunk) => receive(this, state, chunk), onError = (error) => this.emit("error", error);
  const onEnd = () => {
    const rest = state.splitter.end() + state.half;
    if (rest !== "") this.emit("line", rest);
    this.close();
  };
  input.on("error", onError);
  input.on("data", onData);
  input.on("end", onEnd);
  this.once("close", () => {
    input.removeListener("data", onData);
    input.removeListener("error", onError);
    input.removeListener("end", onEnd);
  });
  const { signal } = options, close = () => this.close();
  if (signal?.aborted) native.nextTick(close);
  else if (signal) this.once("close", EventEmitter.addAbortListener(signal, close)[Symbol.dispose]);
  input.resume();
}
base.inherit(Interface, EventEmitter);

function receive(rl, state, chunk) {
  if (typeof chunk === "string") {
    // The first half of a surrogate pair waits for the second.
    chunk = state.half + chunk;
    state.half = (chunk.charCodeAt(chunk.length - 1) & 0xfc00) === 0xd800 ? chunk.slice(-1) : "";
    if (state.half) chunk = chunk.slice(0, -1);
  } else if (chunk === undefined) return;
  else if (!ArrayBuffer.isView(chunk)) throw native.invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
  const lines = state.splitter.write(chunk, state.timed && Date.now() - state.lastChunkAt > rl.crlfDelay);
  const plain = rl.emit === emit && !rl[capture], { queue } = state;
  if (queue) queue.size += chunk.length;
  if (queue && plain && rl._events.line === queue.listener && !state.question) queue.add(lines);
  else {
    for (let i = 0, count = lines.length; i < count; i++) {
      const listener = rl._events.line;
      if (state.question) answer(state)(lines[i]);
      else if (plain && typeof listener === "function") listener.call(rl, lines[i]); // all that emit would do
      else rl.emit("line", lines[i]);
    }
  }
  if (state.timed) state.lastChunkAt = Date.now();
}

// answer ends the open question, and gives its callback.
function answer(state) {
  const { callback, prompt } = state.question;
  state.question = undefined;
  state.prompt = prompt;
  return callback;
}

function ask(rl, query, signal, callback, onAbort) {
  const state = rl[own];
  if (signal) base.checkSignal(signal, "options.signal");
  if (signal?.aborted) return onAbort?.(base.aborted(signal));
  if (rl.closed) throw closedError();
  const listening = signal && EventEmitter.addAbortListener(signal, () => {
    if (state.question) {
      answer(state);
      rl.output?.write("\r\n");
    }
    onAbort?.(base.aborted(signal));
  });
  if (!state.question) {
    state.question = {
      prompt: state.prompt,
      callback(line) {
        listening?.[Symbol.dispose]();
        callback(line);
      },
    };
    state.prompt = query;
  }
  rl.prompt();
}

function iterate(rl, state) {
  const readers = [];
  let lines = [], at = 0, paused = false, over = false, failure;
  const queue = (state.queue = {
    size: 0,
    listener: (line) => queue.add([line]),
    add(more) {
      if (more.length === 0) return;
      if (at === lines.length) [lines, at] = [more, 0];
      else for (const line of more) lines.push(line);
      while (readers.length > 0 && at < lines.length) readers.shift().resolve({ done: false, value: lines[at++] });
      if (paused || rl.closed || at === lines.length || (lines.length - at <= maxLines && queue.size <= maxSize)) return;
      paused = true;
      rl.pause();
    },
  });
  function close() {
    over = true;
    state.queue = undefined;
    rl.off("line", queue.listener).off("error", fail).off("close", close);
    for (const reader of readers.splice(0)) reader.resolve({ done: true, value: undefined });
    return Promise.resolve({ done: true, value: undefined });
  }
  function fail(reason) {
    if (readers.length > 0) readers.shift().reject(reason);
    else failure = { reason };
    close();
  }
  // wait serves a reader who finds no line.
  function wait() {
    const failed = failure;
    failure = undefined;
    if (over) return failed ? Promise.reject(failed.reason) : close();
    return new Promise((resolve, reject) => {
      readers.push({ resolve, reject });
      lines = [];
      at = queue.size = 0;
      if (paused && !rl.closed) rl.resume();
      paused = false;
    });
  }
  if (rl.closed) over = true;
  else rl.on("line", queue.listener).on("error", fail).on("close", close);
  return {
    __proto__: library("stream").asyncIterators,
    next: () => (at < lines.length ? ready(lines[at++]) : wait()),
    return: close,
    throw: fail,
  };
}

function setPaused(rl, paused, method) {
  if (rl.closed) throw closedError();
  if (!!rl.paused === paused) return undefined;
  rl.input[method]();
  rl.paused = paused;
  rl.emit(method);
  return rl;
}

function question(query, options, callback) {
  if (typeof options === "function") callback = options;
  if (typeof callback === "function") ask(this, query, options?.signal, callback);
}

function promisedQuestion(query, options) {
  return new Promise((resolve, reject) => ask(this, query, options?.signal, resolve, reject));
}
question[Symbol.for("nodejs.util.promisify.custom")] = promisedQuestion;

Object.assign(Interface.prototype, {
  question,
  setPrompt(prompt) { this[own].prompt = prompt; },
  getPrompt() { return this[own].prompt; },
  prompt() {
    if (this.paused) this.resume();
    this.output?.write(this[own].prompt);
  },
  write(chunk) {
    if (this.paused) this.resume();
    receive(this, this[own], chunk);
  },
  pause() { return setPaused(this, true, "pause"); },
  resume() { return setPaused(this, false, "resume"); },
  close() {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  },
  [Symbol.dispose]() { this.close(); },
  [Symbol.asyncIterator]() { return (this[own].iterator ??= iterate(this, this[own])); },
});

const promises = {
  Interface: class extends Interface {
    question(query, options) { return promisedQuestion.call(this, query, options); }
  },
  Readline: function Readline() { throw unsupported("readline's Readline"); },
  createInterface: (...args) => new promises.Interface(...args),
};

// control writes an escape sequence, as the functions that move a cursor do on any stream.
function control(stream, sequence, callback) {
  if (stream != null && sequence !== "") return stream.write(sequence, callback);
  if (typeof callback === "function") native.nextTick(callback, null);
  return true;
}
const move = (n, back, forth) => (n ? `\x1b[${Math.abs(n)}${n < 0 ? back : forth}` : "");

exports["readline/promises"] = promises;
exports.readline = {
  Interface,
  clearLine: (stream, direction, callback) => control(stream, `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`, callback),
  clearScreenDown: (stream, callback) => control(stream, "\x1b[0J", callback),
  createInterface: (...args) => new Interface(...args),
  cursorTo(stream, x, y, callback) {
    const sequence = typeof x !== "number" ? "" : typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`;
    return control(stream, sequence, typeof y === "function" ? y : callback);
  },
  emitKeypressEvents() { throw unsupported("readline.emitKeypressEvents"); },
  moveCursor: (stream, dx, dy, callback) => control(stream, move(dx, "D", "C") + move(dy, "A", "B"), callback),
  promises,
};
