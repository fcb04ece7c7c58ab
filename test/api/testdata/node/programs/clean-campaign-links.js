import querystring from 'node:querystring';
const links = ['HTTPS://Shop.Example.com:443/a/../sale?utm_source=x&q=red shoes&size=9&size=10#top', 'https://bücher.example/straße?z=1&a=ü', 'not a link'];
for (const link of links) {
  try {
    const url = new URL(link);
    for (const key of [...url.searchParams.keys()]) if (key.startsWith('utm_')) url.searchParams.delete(key);
    url.searchParams.sort();
    console.log(url.href, url.searchParams, querystring.parse(url.search.slice(1)));
  } catch (err) {
    console.log(err.name, err.code, err.message, err.input);
  }
}
console.log(querystring.stringify({ tags: ['a b', 'c&d'], page: 2, empty: null }));
console.log(new URL('../v2/items?limit=5', 'https://api.example.com/v1/'));
