interface Order {
  customer: string;
  total: number;
}

const orders: Order[] = [
  { customer: 'Acme', total: 120.5 },
  { customer: 'Globex', total: 80 },
  { customer: 'Acme', total: 42 },
];
console.table(orders);

const totals = new Map<string, number>();
for (const { customer, total } of orders) totals.set(customer, (totals.get(customer) ?? 0) + total);
return totals;
