const show = (...values) => console.log(JSON.stringify(values));
function retry(report = () => options.tries, options = { tries: 1 }) { return [report(), arguments.length, arguments[1]]; }
show(retry(undefined, { tries: 3 }), retry(), retry.length);
const own = (a, b = () => b) => [a, typeof b, b.name];
show(own(1), own(1, "given"), own.length);
const rest = ({ get = () => [b, more] }, b = 2, ...more) => [get(), Array.isArray(more)];
show(rest({}, 5, 6, undefined, 7), rest({}));
function* lazy(a = () => b, b = 1, ...more) { var b; yield [a(), b, more]; }
show(...lazy(undefined, 4, 5));
function taken(a = () => b, b = 1, ...more) { function more() {} return [a(), typeof more]; }
show(taken(undefined, 2, 3));
function early(a = b, b = 1) { return [a, b]; }
show(early(1, 2));
try { early(); } catch (e) { show(e.name); }
