// The two queuing strategies.

const { isObject, kind, publish } = library("streams").shells;

const ByBytes = kind("ByteLengthQueuingStrategy"), ByCount = kind("CountQueuingStrategy");
// As properties, both get the name "size".
const byBytes = { size: (chunk) => chunk.byteLength }, byCount = { size: () => 1 };

function markOf(init) {
  if (!isObject(init)) throw native.invalidType("init", "of type object", init);
  const { highWaterMark } = init;
  if (highWaterMark === undefined) throw native.error("TypeError", "ERR_MISSING_OPTION", "init.highWaterMark is required");
  return +highWaterMark;
}

class ByteLengthQueuingStrategy {
  constructor(init) { new ByBytes(this, { mark: markOf(init), size: byBytes.size }); }
  get highWaterMark() { return ByBytes.of(this).mark; }
  get size() { return ByBytes.of(this).size; }
}

class CountQueuingStrategy {
  constructor(init) { new ByCount(this, { mark: markOf(init), size: byCount.size }); }
  get highWaterMark() { return ByCount.of(this).mark; }
  get size() { return ByCount.of(this).size; }
}

for (const Class of [ByteLengthQueuingStrategy, CountQueuingStrategy]) publish(exports, Class, ({ highWaterMark }) => ({ highWaterMark }));
