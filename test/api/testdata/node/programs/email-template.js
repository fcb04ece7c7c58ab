const filters = {
  upper: (s) => s.toUpperCase(),
  money: (n) => n.toLocaleString('de-DE', { style: 'currency', currency: 'EUR' }),
  date: (d) => new Date(d).toLocaleDateString('de-DE', { weekday: 'long', day: 'numeric', month: 'long' }),
};
const render = (tpl, ctx) => tpl
  .replace(/{{#(\w+)}}([\s\S]*?){{\/\1}}/g, (_, key, inner) => ctx[key].map((item) => render(inner, { ...ctx, ...item })).join(''))
  .replace(/{{\s*([\w.]+)(?:\s*\|\s*(\w+))?\s*}}/g, (_, path, f) => (filters[f] ?? String)(path.split('.').reduce((o, k) => o?.[k], ctx) ?? ''));
console.log(render('Hallo {{ user.name | upper }}{{user.title}},\n{{#items}}* {{name}}: {{price|money}}\n{{/items}}Lieferung: {{eta|date}}', {
  user: { name: 'Weiß' }, eta: '2025-03-04', items: [{ name: 'Tisch', price: 1249 }, { name: 'Stuhl', price: 89.9 }],
}));
