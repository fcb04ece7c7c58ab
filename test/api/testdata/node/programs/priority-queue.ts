class Heap<T> implements Iterable<T> {
  private items: T[] = [];
  constructor(private readonly before: (a: T, b: T) => boolean) {}
  push(item: T): this {
    const a = this.items;
    for (let i = a.push(item) - 1, p; i > 0 && this.before(a[i], a[(p = (i - 1) >> 1)]); i = p) [a[i], a[p]] = [a[p], a[i]];
    return this;
  }
  *[Symbol.iterator](): Iterator<T> {
    for (const a = this.items; a.length;) {
      const top = a[0], last = a.pop()!;
      if (a.length) a[0] = last;
      for (let i = 0, c; (c = 2 * i + 1) < a.length; i = c) {
        if (c + 1 < a.length && this.before(a[c + 1], a[c])) c++;
        if (!this.before(a[c], a[i])) break;
        [a[i], a[c]] = [a[c], a[i]];
      }
      yield top;
    }
  }
}
const tickets = new Heap<[priority: number, title: string]>((a, b) => a[0] < b[0]);
tickets.push([3, 'typo']).push([1, 'outage']).push([4, 'idea']).push([2, 'slow page']);
console.log(tickets, [...tickets]);
