import assert from 'node:assert/strict';
const discount = (total, pct) => { assert.ok(pct <= 100, 'pct too large'); return { total: total * (1 - pct / 100), pct }; };
const tests = {
  'halves the total': () => assert.deepEqual(discount(10, 50), { total: 5, pct: 50 }),
  'rejects 120%': () => assert.throws(() => discount(1, 120), /too large/),
  'rounds to cents': () => assert.equal(discount(19.99, 15).total, 16.99),
  'keeps the code': () => assert.deepEqual(discount(10, 0), { total: 10, pct: 0, code: 'X' }),
  'rejects negatives': () => assert.rejects(async () => discount(1, -5)),
};
for (const [name, run] of Object.entries(tests)) {
  try { await run(); console.log('✓', name); } catch (e) { console.log('✗', name, e.code, '\n' + e.message); }
}
