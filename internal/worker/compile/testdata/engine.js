// A stand-in for the engine: it runs a script and reports what the hooks saw.
(script, callValue) => {
  Symbol.dispose ??= Symbol("dispose");
  Symbol.asyncDispose ??= Symbol("asyncDispose");
  const report = { outcome: "pending", loaded: [], errors: 0, stack: "" };
  const modules = { m: { default: "D", a: 1, b: 2, type: "T", "x-y": 3 }, n: { default: "N" } };
  const load = (name, ...names) => {
    report.loaded.push([name, ...names].join(":"));
    if (!modules[name]) throw new Error(`no module ${name}`);
    for (const n of names) if (!(n in modules[name])) throw new Error(`no export ${n}`);
    return modules[name];
  };
  globalThis.input = 20;
  globalThis.require = load;

  let kind = "none";
  let result;
  let ended = false;
  const hooks = {
    value(v) {
      if (kind !== "default") [kind, result] = ["value", v];
    },
    exportDefault(v) {
      [kind, result] = ["default", v];
    },
    end() {
      ended = true;
    },
    import: load,
    importDynamic: async (name) => load(name),
    meta: () => ({ url: "U" }),
    throw: (v) => v,
    text: (v) => v,
    sticky: (v) => v,
    spread(object, last, ...parts) {
      while (parts.length > 1) object = { ...object, [parts.shift()]: parts.shift() };
      return { ...object, ...parts[0] };
    },
    power: (a, b) => a ** b,
    unreadable: (v, name) => v[name],
    error(v) {
      report.errors++;
      return v;
    },
  };
  (async () => script(hooks))()
    .then(async (returned) => {
      if (!ended) [kind, result] = ["return", returned];
      if (typeof result === "function" && (callValue || kind === "default")) result = result(input);
      report.outcome = kind === "none" ? kind : `${kind} ${JSON.stringify(await result)}`;
    })
    .catch((error) => {
      report.outcome = `throw ${error.name}`;
      report.stack = error.stack;
    });
  return report;
};
