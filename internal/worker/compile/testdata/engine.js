// A stand-in for the runner: it runs a script and reports what the hooks saw.
(script, hookNames, callValue, exported, repairs) => {
  const report = { outcome: "pending", loaded: [], errors: 0, stack: "" };
  const modules = { m: { default: "D", a: 1, b: 2, type: "T", "x-y": 3 }, n: { default: "N" } };
  const load = (name) => {
    report.loaded.push(name);
    if (!modules[name]) throw new Error(`no module ${name}`);
    return modules[name];
  };
  globalThis.input = 20;
  globalThis.require = load;

  let kind = "none";
  let result;
  let getters;
  let ended = false;
  const hooks = {
    value: (v) => void ([kind, result] = ["value", v]),
    export: (...list) => void (getters = list),
    end: () => void (ended = true),
    import: (name) => void load(name),
    bind(module, name) {
      if (name !== undefined && !(name in modules[module])) throw new Error(`no export ${name}`);
      return () => (name === undefined ? modules[module] : modules[module][name]);
    },
    importDynamic: async (name) => load(name),
    meta: () => ({ url: "U" }),
    error(v) {
      report.errors++;
      return v;
    },
  };
  (async () => script(...hookNames.map((name) => hooks[name] ?? repairs(name))))()
    .then(async (returned) => {
      if (!ended) [kind, result] = ["return", returned];
      else if (exported) [kind, result] = ["default", exported.Module ? modules[exported.Module][exported.Name] : getters[exported.Getter]()];
      if (typeof result === "function" && (callValue || kind === "default")) result = result(input);
      report.outcome = kind === "none" ? kind : `${kind} ${JSON.stringify(await result)}`;
    })
    .catch((error) => {
      report.outcome = `throw ${error.name}`;
      report.stack = error.stack;
    });
  return report;
};
