// FormData: a list of names with strings or Files.

const { kind } = library("streams").shells;
const blobs = library("blob");

const Forms = kind("FormData"), Cursors = kind("FormData Iterator");
const text = (value) => native.wellFormed(`${value}`);

function formOf(shell, method, args, needed) {
  const form = Forms.of(shell), found = args.length;
  if (found < needed) {
    throw new TypeError(`FormData.${method}: ${needed} argument${needed > 1 ? "s" : ""} required, but${found ? " only" : ""} ${found} found.`);
  }
  return form;
}

function newEntry(method, args) {
  const name = text(args[0]), value = args[1], filename = args[2] === undefined ? undefined : text(args[2]);
  if (typeof value === "object" && blobs.isBlob(value)) {
    return { name, value: filename === undefined && value instanceof blobs.File ? value : blobs.cloneBlob(value, filename ?? "blob") };
  }
  if (args.length > 2) throw new TypeError(`FormData.${method}: Expected value ("${text(value)}") to be an instance of Blob.`);
  return { name, value: text(value) };
}

const iteratorPrototype = {
  __proto__: Object.getPrototypeOf(Object.getPrototypeOf([].values())),
  next() {
    const cursor = Cursors.of(this), entry = cursor.form.entries.at(cursor.index);
    if (!entry) return { value: undefined, done: true };
    cursor.index++;
    return { value: cursor.pick(entry), done: false };
  },
};
Object.defineProperty(iteratorPrototype, Symbol.toStringTag, { value: "FormData Iterator", configurable: true });

const iterate = (shell, pick) => new Cursors(Object.create(iteratorPrototype), { form: Forms.of(shell), index: 0, pick });

function named(name) {
  name = text(name);
  return (entry) => entry.name === name;
}

class FormData {
  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError("FormData constructor: Argument 1 could not be converted to: undefined.");
    new Forms(this, { entries: [] });
  }
  append(name, value) { formOf(this, "append", arguments, 2).entries.push(newEntry("append", arguments)); }
  delete(name) {
    const form = formOf(this, "delete", arguments, 1), matches = named(name);
    form.entries = form.entries.filter((entry) => !matches(entry));
  }
  get(name) { return formOf(this, "get", arguments, 1).entries.find(named(name))?.value ?? null; }
  getAll(name) { return formOf(this, "getAll", arguments, 1).entries.filter(named(name)).map((entry) => entry.value); }
  has(name) { return formOf(this, "has", arguments, 1).entries.some(named(name)); }
  set(name, value) {
    const form = formOf(this, "set", arguments, 2), entry = newEntry("set", arguments), first = form.entries.findIndex(named(entry.name));
    if (first < 0) return void form.entries.push(entry);
    form.entries[first] = entry;
    form.entries = form.entries.filter((each) => each === entry || each.name !== entry.name);
  }
  keys() { return iterate(this, (entry) => entry.name); }
  values() { return iterate(this, (entry) => entry.value); }
  entries() { return iterate(this, (entry) => [entry.name, entry.value]); }
  forEach(callback, self = undefined) {
    const form = formOf(this, "forEach", arguments, 1);
    if (typeof callback !== "function") throw native.invalidType("callback", "of type function", callback);
    for (let i = 0; i < form.entries.length; i++) Reflect.apply(callback, self, [form.entries[i].value, form.entries[i].name, this]);
  }
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    const groups = Map.groupBy(Forms.of(this).entries, (entry) => entry.name);
    const fields = [...groups].map(([name, group]) => [name, group.length > 1 ? group.map((entry) => entry.value) : group[0].value]);
    return `FormData ${inspect(Object.fromEntries(fields), options)}`;
  }
}
Object.defineProperty(FormData.prototype, Symbol.iterator, { value: FormData.prototype.entries, writable: true, configurable: true });

native.publish(FormData);
exports.FormData = FormData;
exports.isFormData = (v) => Forms.find(v) !== undefined;
