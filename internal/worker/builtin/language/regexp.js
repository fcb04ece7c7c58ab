const engineExec = RegExp.prototype.exec;
const hide = (object, key, value) => Object.defineProperty(object, key, { value, writable: true, configurable: true });

// When a sticky pattern fails, the engine searches the rest of the text and then
// forgets its decoded copy, which makes a tokenizer quadratic. So a long text is
// given to a probe: the same pattern with an empty alternative, which never fails.
const shortText = 128;
const maxProbes = 64;
const probes = new Map();
const probeOf = new WeakMap();

function probeFor(pattern) {
  let probe = probeOf.get(pattern);
  if (probe) return probe;
  const key = String(pattern);
  probe = probes.get(key);
  if (!probe) {
    if (probes.size >= maxProbes) probes.clear();
    probes.set(key, (probe = new RegExp(`(?:${pattern.source})|()`, pattern.flags)));
  }
  probeOf.set(pattern, probe);
  return probe;
}

let last; // the latest match, once tracking is on
let tracking = false;

function exec(text) {
  text = native.searchable(typeof text === "string" ? text : `${text}`);
  let match;
  if (text.length > shortText && this.sticky) {
    const probe = probeFor(this);
    probe.lastIndex = this.lastIndex;
    match = engineExec.call(probe, text);
    if (match?.pop() !== undefined) match = null;
    this.lastIndex = match ? probe.lastIndex : 0;
  } else {
    match = engineExec.call(this, text);
  }
  if (tracking && match) last = { groups: match.slice(), index: match.index, text };
  return match;
}

// Only this object leaves the engine's fast paths.
exports.sticky = (pattern) => (pattern instanceof RegExp && pattern.sticky ? hide(pattern, "exec", exec) : pattern);

// Adds RegExp.$1 and its kin. Every pattern then leaves the engine's fast paths.
exports.track = () => {
  if (tracking) return;
  tracking = true;
  hide(RegExp.prototype, "exec", exec);
  const define = (names, read) => {
    for (const name of names) {
      Object.defineProperty(RegExp, name, { get: () => (last && read(last)) ?? "", set() {}, configurable: true });
    }
  };
  define(["input", "$_"], (m) => m.text);
  define(["lastMatch", "$&"], (m) => m.groups[0]);
  define(["lastParen", "$+"], (m) => m.groups.slice(1).pop());
  define(["leftContext", "$`"], (m) => m.text.slice(0, m.index));
  define(["rightContext", "$'"], (m) => m.text.slice(m.index + m.groups[0].length));
  for (let i = 1; i <= 9; i++) define([`$${i}`], (m) => m.groups[i]);
};
