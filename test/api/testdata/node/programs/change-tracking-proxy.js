const changes = [];
const track = (target, path = []) => new Proxy(target, {
  get(t, k, r) { const v = Reflect.get(t, k, r); return v && typeof v === 'object' ? track(v, [...path, k]) : v; },
  set(t, k, v) { if (t[k] !== v) changes.push({ path: [...path, k].join('.'), from: t[k], to: v }); return Reflect.set(t, k, v); },
  deleteProperty(t, k) { changes.push({ path: [...path, k].join('.'), removed: true }); return delete t[k]; },
});
const original = { name: 'Acme', address: { city: 'Lyon' }, tags: ['new'], fax: '1' };
const draft = track(structuredClone(original));
draft.address.city = 'Paris';
draft.tags.push('vip');
delete draft.fax;
console.table(changes);
console.log(JSON.stringify(draft), original);
