const source = '# Release <2>\n\nSome **bold**, *soft* and `code` with [docs](/docs?a=1&b=2).\n\n- one\n- two\n\n## Café notes';
const escape = (s) => s.replace(/[&<>]/g, (c) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[c]);
const inline = (s) => escape(s)
  .replace(/\*\*(.+?)\*\*/g, '<strong>$1</strong>')
  .replace(/(?<!\*)\*([^*]+)\*(?!\*)/g, '<em>$1</em>')
  .replace(/(`+)(.+?)\1/g, '<code>$2</code>')
  .replace(/\[(?<text>[^\]]+)]\((?<href>[^)]+)\)/g, '<a href="$<href>">$<text></a>');
for (const block of source.split(/\n{2,}/)) {
  const h = /^(#{1,6}) (.*)/s.exec(block);
  if (h) console.log(`<h${h[1].length}>${inline(h[2])}</h${h[1].length}>`);
  else if (block.startsWith('- ')) console.log(`<ul>${block.replace(/^- (.*)\n?/gm, (_, t) => `<li>${inline(t)}</li>`)}</ul>`);
  else console.log(`<p>${inline(block)}</p>`);
}
