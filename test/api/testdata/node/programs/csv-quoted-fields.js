const csv = 'id,name,note,amount\r\n1,"Smith, Jo","said ""hi""",10.50\r\n2,O\'Neil,"two\nlines",\r\n3,Åsa,,-7e2';
function parse(text) {
  const rows = [['']];
  let quoted = false;
  for (let i = 0; i < text.length; i++) {
    const c = text[i], row = rows.at(-1);
    if (c === '"' && quoted && text[i + 1] === '"') row[row.length - 1] += text[i++];
    else if (c === '"') quoted = !quoted;
    else if (c === ',' && !quoted) row.push('');
    else if (c === '\n' && !quoted) rows.push(['']);
    else if (c !== '\r') row[row.length - 1] += c;
  }
  return rows;
}
const [head, ...body] = parse(csv);
console.log(body.map((r) => Object.fromEntries(head.map((h, i) => [h, h === 'amount' ? parseFloat(r[i]) : r[i]]))));
