class Transaction {
  #committed = false;
  constructor(name) { this.name = name; console.log('begin', name); }
  commit() { this.#committed = true; }
  [Symbol.dispose]() { console.log(this.#committed ? 'commit' : 'rollback', this.name); }
}
const balances = { a: 100, b: 0 };
async function transfer(amount) {
  await using connection = { async [Symbol.asyncDispose]() { console.log('released'); } };
  using tx = new Transaction(`move ${amount}`);
  if (amount > balances.a) throw new RangeError('insufficient funds');
  balances.a -= amount; balances.b += amount;
  tx.commit();
}
for (const amount of [60, 60]) await transfer(amount).catch((e) => console.log(e.message, balances));
