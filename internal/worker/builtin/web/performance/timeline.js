// Marks and measures.
const internal = Symbol();
const conflict = (message) => native.error("TypeError", "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS", message);

class PerformanceEntry {
  #fields;
  constructor(key, name, entryType, startTime, duration, detail) {
    if (key !== internal) throw native.error("TypeError", "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    detail = detail == null ? null : library("clone").structuredClone(detail);
    this.#fields = { name, entryType, startTime, duration, detail };
  }
  get name() { return this.#fields.name; }
  get entryType() { return this.#fields.entryType; }
  get startTime() { return this.#fields.startTime; }
  get duration() { return this.#fields.duration; }
  get detail() { return this.#fields.detail; }
  toJSON() { return { ...this.#fields }; }
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0 || !(#fields in this)) return this;
    return `${this.constructor.name} ${inspect(this.#fields, { ...options, depth: options.depth == null ? null : options.depth - 1 })}`;
  }
}

class PerformanceMark extends PerformanceEntry {
  constructor(name, options = undefined) {
    if (arguments.length === 0) throw native.missing("name");
    if (options != null && typeof options !== "object") throw native.invalidType("options", "of type object", options);
    super(internal, `${name}`, "mark", timestamp(options?.startTime ?? native.now()), 0, options?.detail);
  }
}

class PerformanceMeasure extends PerformanceEntry {}

const entries = { __proto__: null, mark: [], measure: [] };
const marks = new Map(); // the latest time of each name

function timestamp(time) {
  if (typeof time !== "number") throw native.invalidType("startTime", "of type number", time);
  if (time < 0) throw native.error("TypeError", "ERR_PERFORMANCE_INVALID_TIMESTAMP", `${time} is not a valid timestamp`);
  return time;
}

function timeOf(mark) {
  if (mark === undefined) return undefined;
  if (typeof mark === "number") return timestamp(mark);
  if (marks.has(`${mark}`)) return marks.get(`${mark}`);
  throw new (library("eventtarget").DOMException)(`The "${mark}" performance mark has not been set`, "SyntaxError");
}

exports.mark = (...args) => {
  const mark = new PerformanceMark(...args);
  marks.set(mark.name, mark.startTime);
  entries.mark.push(mark);
  return mark;
};

exports.measure = (name, from, to) => {
  if (typeof name !== "string") throw native.invalidType("name", "of type string", name);
  const options = typeof from === "object" ? (from ?? {}) : undefined;
  let duration;
  if (options?.start !== undefined || options?.end !== undefined) {
    if (to !== undefined) throw conflict("endMark must not be specified");
    ({ start: from, end: to, duration } = options);
    if (from !== undefined && to !== undefined && duration !== undefined) {
      throw conflict("Must not have options.start, options.end, and options.duration specified");
    }
  } else if (options) {
    from = undefined;
  }
  const end = timeOf(to) ?? (duration === undefined ? native.now() : timeOf(from) + timeOf(duration));
  const start = timeOf(from) ?? (duration === undefined ? 0 : end - timeOf(duration));
  const measure = new PerformanceMeasure(internal, name, "measure", start, end - start, options?.detail);
  entries.measure.push(measure);
  return measure;
};

const inOrder = (list) => list.sort((a, b) => a.startTime - b.startTime);
const ofType = (type) => (type === undefined ? [...entries.mark, ...entries.measure] : [...(entries[type] ?? [])]);

exports.getEntries = () => inOrder(ofType());
exports.getEntriesByType = (type) => {
  if (type === undefined) throw native.missing("type");
  return inOrder(ofType(type));
};
exports.getEntriesByName = (name, type) => {
  if (name === undefined) throw native.missing("name");
  return inOrder(ofType(type).filter((entry) => entry.name === `${name}`));
};

function clear(type, name) {
  entries[type] = name === undefined ? [] : entries[type].filter((entry) => entry.name !== `${name}`);
}
exports.clearMeasures = (name) => clear("measure", name);
exports.clearMarks = (name) => {
  clear("mark", name);
  if (name === undefined) marks.clear();
  else marks.delete(`${name}`);
};

Object.assign(exports, { PerformanceEntry, PerformanceMark, PerformanceMeasure });
for (const name of ["PerformanceObserver", "createHistogram", "monitorEventLoopDelay", "timerify", "eventLoopUtilization"]) {
  exports[name] = native.placeholder(function () {
    throw Object.assign(new Error(`${name} is not supported in the sandbox`), { code: "ERR_NOT_SUPPORTED" });
  });
}
