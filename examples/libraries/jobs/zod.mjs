import { z } from 'zod';

const Order = z.object({
  id: z.uuid(),
  email: z.email(),
  site: z.url().optional(),
  placed: z.coerce.date(),
  items: z.array(z.object({ sku: z.string().regex(/^[A-Z]{3}-\d+$/), quantity: z.number().int().positive().default(1) })).min(1),
});
const order = { id: '123e4567-e89b-42d3-a456-426614174000', email: 'a@example.com', site: 'https://example.com', placed: '2024-05-01', items: [{ sku: 'ABC-1' }] };
console.log(Order.parse(order));
console.log(z.prettifyError(Order.safeParse({ ...order, email: 'no', items: [{ sku: 'x', quantity: -1.5 }] }).error));
