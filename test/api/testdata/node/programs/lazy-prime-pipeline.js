function* primes() {
  const found = [];
  candidates: for (let n = 2; ; n++) {
    for (const p of found) { if (p * p > n) break; if (n % p === 0) continue candidates; }
    found.push(n);
    yield n;
  }
}
console.log(primes().take(110).toArray());
console.log(primes().filter((p) => p % 4 === 1).drop(2).map((p) => `#${p}`).take(8).toArray());
console.log(primes().find((p) => p > 1_000), primes(), primes);
