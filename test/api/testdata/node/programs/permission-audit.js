const granted = new Set(['read', 'write', 'deploy', 'billing']);
const roles = {
  viewer: new Set(['read']),
  developer: new Set(['read', 'write', 'review']),
  owner: new Set(['read', 'write', 'review', 'deploy', 'billing']),
};
for (const [role, needed] of Object.entries(roles)) {
  console.log(role, { ok: granted.isSupersetOf(needed), missing: needed.difference(granted), extra: granted.difference(needed), shared: granted.intersection(needed).size });
}
console.log(Object.values(roles).reduce((a, b) => a.union(b)));
