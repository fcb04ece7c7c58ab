let page = "1", none = null, step = Math.round(-0.2), zero = -0;
page++, none--, step++;
console.log(new Map([[2, "a"]]).get(page), new Set([-1, none]).size, Object.is(1, step), [page].includes(2), Object.is(0, -zero));
console.log(Map.groupBy([2, page], (n) => n).size, Object.is(0, zero), [0].includes(zero), [zero].includes(0), [1, 2].includes(1, 1));
