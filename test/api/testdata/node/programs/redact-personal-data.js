const rules = [
  [/[\w.+-]+@([\w-]+\.)+[a-z]{2,}/gi, (m) => m.replace(/(?<=.).(?=.*@)/g, '*')],
  [/\b(?:\d{4}[ -]?){3}(\d{4})\b/g, '****-$1'],
  [/\(?\b\d{3}\)?[ .-]\d{3}-\d{4}\b/g, '[phone]'],
  [new RegExp(RegExp.escape('Project (X+)'), 'gi'), '[codename]'],
];
const ticket = { id: 7, password: 'example', body: 'Mail jane.doe@example.org or (555) 010-0199 on project (x+), card 4242 4242 4242 4242', opened: new Date(0) };
console.log(JSON.stringify(ticket, (key, value) => {
  if (key === 'password') return undefined;
  return typeof value === 'string' ? rules.reduce((s, [re, to]) => s.replace(re, to), value) : value;
}, 2));
