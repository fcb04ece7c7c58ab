function tokenize(src) {
  const re = /\s*(?:(\d+\.?\d*)|([-+*/^()]))/y, out = [];
  while (re.lastIndex < src.length) {
    const at = re.lastIndex, m = re.exec(src);
    if (!m) throw new SyntaxError(`Unexpected input at ${at}`);
    out.push(m[2] ?? Number(m[1]));
  }
  return out;
}
const OPS = { '+': [1, (a, b) => a + b], '-': [1, (a, b) => a - b], '*': [2, (a, b) => a * b], '/': [2, (a, b) => a / b], '^': [3, Math.pow] };
function expr(t, min = 1) {
  let left = t.shift();
  if (left === '(') { left = expr(t); t.shift(); } else if (left === '-') left = -expr(t, 3);
  while (OPS[t[0]]?.[0] >= min) { const op = t.shift(), [p, fn] = OPS[op]; left = fn(left, expr(t, op === '^' ? p : p + 1)); }
  return left;
}
for (const f of ['0.1 + 0.2', '2^3^2', '(1 + 2) / 0', '-0 * 4', '10 ^ 21', '3 $ 4']) {
  try { console.log(f, '=', expr(tokenize(f))); } catch (e) { console.log(f, '->', String(e)); }
}
