import Papa from 'papaparse';

const { data, errors, meta } = Papa.parse('name;total;note\r\n"Smith; J";12.5;"said ""hi"""\r\nLee;7;\r\nShort\r\n', {
  header: true, dynamicTyping: true, skipEmptyLines: true,
});
console.log(data, errors.map((e) => e.code), meta.delimiter);
console.log(Papa.unparse(data.slice(0, 2), { newline: '\n' }));
