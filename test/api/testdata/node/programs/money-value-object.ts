import { inspect } from 'node:util';
class Money {
  private constructor(readonly cents: bigint) {}
  static of(amount: `${number}`): Money { return new Money(BigInt(Math.round(Number(amount) * 100))); }
  split(ways: number): Money[] {
    const n = BigInt(ways);
    return Array.from({ length: ways }, (_, i) => new Money(this.cents / n + (i < this.cents % n ? 1n : 0n)));
  }
  toJSON(): string { return (Number(this.cents) / 100).toFixed(2); }
  [Symbol.toPrimitive](hint: string): string | number { return hint === 'number' ? Number(this.cents) / 100 : `$${this.toJSON()}`; }
  [inspect.custom](): string { return `Money<${this}>`; }
}
const bill = Money.of('100.01');
console.log({ bill, shares: bill.split(3) }, +bill, JSON.stringify({ bill }));
try { bill.split(1.5); } catch (e) { console.log(String(e)); }
