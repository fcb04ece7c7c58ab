import { dump, load } from 'js-yaml';

const config = load(`
defaults: &defaults { retries: 3, hosts: [a.example, b.example] }
production:
  base: *defaults
  banner: |
    Hello
    world
`);
console.log(config.production);
console.log(dump({ ...config.production, enabled: 'yes' }));
try {
  load('a: [1,\nb: 2');
} catch (e) {
  console.log(e.name, e.message);
}
