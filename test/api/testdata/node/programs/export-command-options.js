import { parseArgs, isDeepStrictEqual } from 'node:util';
const options = {
  format: { type: 'string', short: 'f', default: 'csv' },
  column: { type: 'string', multiple: true },
  verbose: { type: 'boolean', short: 'v' },
};
for (const line of ['orders -vf json --column id --column=total', 'users', '--colour red']) {
  try {
    const parsed = parseArgs({ args: line.split(' '), options, allowPositionals: true });
    console.log(parsed, isDeepStrictEqual({ ...parsed.values }, { format: 'csv' }));
  } catch (e) { console.log(e.code); }
}
