const orders = [
  { id: 1, customer: { name: 'Ann' }, items: [{ price: 2 }, { price: 3 }] },
  { id: 2, items: [] },
  { id: 3, customer: null, items: [] },
  { id: 4, customer: { name: 'Bo' }, items: 'none' },
  { id: 5, customer: { name: 'Cy' }, items: [] },
  { id: 6, customer: { name: 'Di' }, items: [{ price: 2n }, { price: 1 }] },
];
for (const order of orders) {
  try {
    const name = order.customer.name.toUpperCase();
    console.log(name, order.items.map((i) => i.price).reduce((a, b) => a + b).toFixed(2));
  } catch (err) {
    console.log(`order ${order.id} failed: ${err.message}`);
  }
}
