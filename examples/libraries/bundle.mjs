// Bundles each package, with all that it imports, into one CommonJS file in dist/.
import { build } from 'esbuild';

const packages = [
  'date-fns', 'dayjs', 'dayjs/plugin/timezone.js', 'dayjs/plugin/utc.js',
  'decimal.js', 'js-yaml', 'lodash', 'marked', 'papaparse', 'zod',
];

await build({
  entryPoints: packages.map((name) => ({ in: name, out: name })),
  outdir: 'dist',
  bundle: true,
  format: 'cjs',
  platform: 'browser', // picks the builds that do not need Node's streams or files
  minifyWhitespace: true,
  legalComments: 'eof',
});
