const EventEmitter = require('events');
class Stock extends EventEmitter {
  levels = new Map([['bolt', 10]]);
  take(sku, n) {
    if (!this.levels.has(sku)) return this.emit('error', new RangeError(`unknown sku ${sku}`));
    this.levels.set(sku, this.levels.get(sku) - n);
    this.emit('change', sku, this.levels.get(sku));
    if (this.levels.get(sku) < 3) process.nextTick(() => this.emit('low', sku));
  }
}
const stock = new Stock();
stock.on('change', console.log).prependOnceListener('change', () => console.log('first movement'));
EventEmitter.once(stock, 'low').then((args) => {
  console.log('reorder', args, stock.eventNames());
  try { stock.take('nut', 1); } catch (e) { console.log('caught', e.message); }
});
stock.take('bolt', 4);
stock.take('bolt', 5);
console.log('listeners:', stock.listenerCount('change'));
