import _ from 'lodash';

const sales = _.times(30, (i) => ({ id: i, team: ['red', 'blue', 'green'][i % 3], amount: (i * 37) % 100, tags: [`t${i % 4}`] }));
console.log(_(sales).groupBy('team').mapValues((rows) => _.sumBy(rows, 'amount')).toPairs().orderBy([1], ['desc']).value());
console.log(_.merge(_.cloneDeep(sales[1]), { tags: [undefined, 'x'], meta: { seen: new Set([1]) } }), _.isEqual(sales, _.cloneDeep(sales)));
console.log(_.camelCase('Crème brûlée order-id'), _.get(sales, '[2].tags[0]'), _.chunk(_.uniq(_.flatMap(sales, 'tags')), 3));
const save = _.debounce((n) => console.log('saved', n), 5);
[1, 2, 3].forEach(save);
