'use strict';
const isPlain = (v) => Object.prototype.toString.call(v) === '[object Object]';
const merge = (a, b) => Object.keys(b).reduce((out, k) => ({ ...out, [k]: isPlain(a[k]) && isPlain(b[k]) ? merge(a[k], b[k]) : b[k] }), a);
const freeze = (o) => { Object.values(o).filter((v) => isPlain(v) || Array.isArray(v)).forEach(freeze); return Object.freeze(o); };
const settings = freeze(merge(
  { retries: 3, log: { level: 'info', skip: /^health/i }, regions: ['eu'], onError() {}, get label() { return 'base'; } },
  { log: { level: 'debug' }, 'max-size': 1e6, proxy: undefined },
));
console.log(settings);
for (const edit of [() => { settings.retries = 5; }, () => settings.regions.push('us'), () => { settings.extra = 1; }, () => delete settings.log]) {
  try { edit(); } catch (e) { console.log(e.message); }
}
