import { total, type Order } from './price.js';

export function quote(order: Order) {
  console.log('quoting', order.items.length, 'items');
  return { total: total(order) };
}
