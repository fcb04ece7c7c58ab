function calendar(year, month, locale) {
  const first = new Date(year, month, 1);
  console.log(first.toLocaleString(locale, { month: 'long', year: 'numeric' }));
  console.log([1, 2, 3, 4, 5, 6, 7].map((d) => new Date(2024, 0, d).toLocaleDateString(locale, { weekday: 'short' }).padStart(5)).join(''));
  const cells = Array((first.getDay() + 6) % 7).fill('');
  for (let d = 1; d <= new Date(year, month + 1, 0).getDate(); d++) cells.push(d);
  while (cells.length) console.log(cells.splice(0, 7).map((c) => `${c}`.padStart(5)).join(''));
}
calendar(2024, 1, 'fr-FR');
calendar(2025, 8, 'pt-BR');
