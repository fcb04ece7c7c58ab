let seed = 7;
const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (list) => list[below(list.length)];
const text = () => Array.from({ length: below(5) }, () => pick(['a', 'é', '"', '\\', '\n', '世', ' ', '1', '\x01'])).join('');
const number = () => (below(2) ? -1 : 1) * pick([below(100), below(1e6) / 7, 2 ** below(80), +`${below(99)}e${below(60) - 30}`]);
function value(depth) {
  const list = () => Array.from({ length: below(4) }, () => value(depth - 1));
  return pick([text, number, () => pick([true, false, null]), ...(depth ? [list, list, () => Object.fromEntries(list().map((v) => [text(), v]))] : [])])();
}
for (let i = 0; i < 700; i++) {
  let json = JSON.stringify(value(3), null, pick([0, 0, 1]));
  if (below(4)) {
    const at = below(json.length + 1);
    json = json.slice(0, at) + pick(['', ...'{}[],:"\\-0.eux\n']) + json.slice(below(5) ? at + below(2) : json.length);
  }
  try {
    console.log(JSON.stringify(JSON.parse(json)));
  } catch (e) {
    console.log(JSON.stringify(json), JSON.stringify(e.message));
  }
}
