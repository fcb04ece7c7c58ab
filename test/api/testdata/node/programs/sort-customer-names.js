const names = ['Örjan', 'zoe', 'Åke', 'Émile', 'adam', 'Zack', 'Ñuño', 'Nuria', 'Ärla', 'Oscar'];
console.log('default', names.toSorted().join(' '));
for (const locale of ['en-US', 'de-DE', 'sv-SE', 'es-ES']) {
  console.log(locale, names.toSorted(new Intl.Collator(locale).compare).join(' '));
}
const files = ['scan10.pdf', 'Scan2.pdf', 'scan1.pdf', '_draft.pdf', 'scan-3.pdf'];
files.sort((a, b) => a.localeCompare(b, undefined, { numeric: true, sensitivity: 'base' }));
console.log(files);
const same = (a, b) => a.localeCompare(b, 'fr-FR', { sensitivity: 'base' }) === 0;
console.log(names.filter((n) => same(n, 'emile')));
