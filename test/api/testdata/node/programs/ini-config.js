const { inspect } = require('util');
const text = '; settings\nname = shop\n[db.primary]\nport=5432\nssl = true\n[db.primary.pool]\nmax = 10\ntags[] = a\ntags[] = "b c"';
const config = {};
let section = config;
for (const line of text.split(/\r?\n/).map((l) => l.trim())) {
  if (!line || /^[;#]/.test(line)) continue;
  if (/^\[(.+)\]$/.test(line)) { section = RegExp.$1.split('.').reduce((o, k) => (o[k] ??= {}), config); continue; }
  let [key, value] = line.split(/\s*=\s*/, 2);
  try { value = JSON.parse(value); } catch {}
  if (key.endsWith('[]')) (section[key.slice(0, -2)] ||= []).push(value);
  else section[key] = value;
}
console.log(config);
console.log(inspect(config, { depth: null, sorted: true, compact: false }));
