export type Order = { items: { price: number; count: number }[] };

export function total({ items }: Order) {
  const item = items.findIndex(({ count }) => count < 1);
  if (item >= 0) {
    throw Object.assign(new RangeError('a count is below 1'), { code: 'BAD_COUNT', item });
  }
  return items.reduce((sum, { price, count }) => sum + price * count, 0);
}
