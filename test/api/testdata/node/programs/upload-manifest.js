import path from 'node:path';
const uploads = [['/srv/in/../in/2025/report.final.PDF', 1536000], ['/srv/in/.env', 88], ['/srv/in/img//logo.svg', 20480], ['/srv/old/a.tar.gz', 5 * 1024 ** 3]];
const size = (n) => {
  const i = Math.floor(Math.log2(n) / 10);
  return `${parseFloat((n / 1024 ** i).toFixed(2))} ${['B', 'KiB', 'MiB', 'GiB'][i]}`;
};
console.table(uploads.map(([file, bytes]) => {
  const { dir, name, ext } = path.parse(path.normalize(file));
  return { relative: path.relative('/srv/in', file), ext: ext.toLowerCase(), size: size(bytes), backup: path.format({ dir, name, ext: '.bak' }) };
}));
