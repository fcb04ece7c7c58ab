function pick() {
  try { return "first"; } finally { for (const attempt of [1]) try { return "abandoned"; } finally { continue; } }
}
function caught() { try { return "first"; } finally { try { try { return "abandoned"; } finally { throw 1; } } catch {} } }
function second() { try { return "first"; } finally { try { return "second"; } finally { console.log("last"); } } }
console.log(pick(), caught(), second());
