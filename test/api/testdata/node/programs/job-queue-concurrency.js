const { setTimeout: sleep } = require('node:timers/promises');
async function pool(jobs, size) {
  const results = [], queue = jobs.entries();
  await Promise.all(Array.from({ length: size }, async (_, worker) => {
    for (const [i, { name, ms }] of queue) {
      console.log(`worker ${worker} starts ${name}`);
      results[i] = await sleep(ms, `${name} done`);
    }
  }));
  return results;
}
async function main() {
  console.log(await pool([{ name: 'resize', ms: 120 }, { name: 'email', ms: 10 }, { name: 'index', ms: 10 }, { name: 'bill', ms: 10 }], 2));
}
main().catch((err) => { console.error(err); process.exit(1); });
