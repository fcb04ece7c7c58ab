const seen = [];
hosts: for (const host of ["a", "b"]) {
  for (const attempt of [1, 2, 3]) {
    try { seen.push(host + attempt); } finally { if (attempt === 2) break hosts; continue; }
  }
}
console.log(seen.join());
