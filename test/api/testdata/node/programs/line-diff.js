function diff(a, b) {
  const lcs = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length; i--;) for (let j = b.length; j--;) lcs[i][j] = a[i] === b[j] ? lcs[i + 1][j + 1] + 1 : Math.max(lcs[i + 1][j], lcs[i][j + 1]);
  let i = 0, j = 0;
  while (i < a.length || j < b.length) {
    if (a[i] === b[j]) { process.stdout.write(`  ${a[i++]}\n`); j++; }
    else if (i < a.length && (j === b.length || lcs[i + 1][j] >= lcs[i][j + 1])) process.stdout.write(`- ${a[i++]}\n`);
    else process.stdout.write(`+ ${b[j++]}\n`);
  }
  return lcs;
}
console.log(diff('host=a\nport=80\ndebug=1\nuser=x'.split('\n'), 'host=a\nport=443\nuser=x\ntls=on'.split('\n')));
