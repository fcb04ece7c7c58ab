const quote = (name, ms, price) => new Promise((resolve, reject) =>
  setTimeout(() => (price ? resolve({ name, price }) : reject(new Error(`${name} is out of stock`))), ms));
(async () => {
  const all = [quote('north', 5), quote('south', 35, 12.5), quote('east', 70, 11)];
  console.log('first usable', await Promise.any(all));
  console.log(all.slice(1));
  const settled = await Promise.allSettled(all);
  console.log(settled.map((r) => (r.status === 'fulfilled' ? r : r.reason.message)));
  await Promise.any([all[0]]).catch((e) => console.log(e.name, e.message, e.errors.length));
})().finally(() => console.log('finished'));
