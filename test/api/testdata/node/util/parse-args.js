const { parseArgs } = require('node:util');

const options = { all: { type: 'boolean', short: 'a' }, out: { type: 'string', short: 'o', default: '-' }, tag: { type: 'string', multiple: true } };
for (const line of ['-aofile x', '-ao file -- -a', '--tag=1 --tag 2 --no-all', '--out', '--all=1', '-z', '- --out=']) {
  for (const config of [{}, { allowPositionals: true, allowNegative: true, tokens: true }, { strict: false }]) {
    try {
      console.log(parseArgs({ args: line.split(' '), options, ...config }));
    } catch (e) {
      console.log(e.code, e.message);
    }
  }
}
