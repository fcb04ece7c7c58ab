const log = console.log;
setTimeout(() => {
  log('timeout 0');
  Promise.resolve().then(() => {
    log('microtask after timeout');
    process.nextTick(() => log('tick after microtask'));
  });
  process.nextTick(() => log('tick after timeout'));
}, 0);
setTimeout(() => log('timeout 1'), 1);
Promise.resolve().then(() => log('promise'));
queueMicrotask(() => log('microtask'));
process.nextTick((a, b) => log('tick', a, b), 1, 2);
log('sync');

setTimeout(() => {
  setTimeout(() => log('inner timeout'), 0);
  setImmediate(() => {
    log('immediate 1');
    queueMicrotask(() => log('between immediates'));
  });
  clearImmediate(setImmediate(() => log('never')));
  setImmediate((x) => log('immediate', x), 2);
}, 40);

setTimeout(() => {
  for (let i = 0; i < 20; i++) setTimeout(() => log('equal', i), 5);
  clearTimeout(+setTimeout(() => log('never'), 1));
}, 100);

setTimeout(() => {
  let n = 0;
  const id = setInterval(() => {
    log('interval', ++n);
    if (n === 3) clearTimeout(id);
  }, 2);
  try {
    setTimeout('log(1)');
  } catch (e) {
    log(e.code, e.message);
  }
}, 160);
