const sparse = [], grown = [1];
sparse[1e6] = grown.length;
grown[1] = 2;
console.log([[1, 2, 3], grown, sparse].map((a) => Object.getOwnPropertyDescriptors(a).length.value).join());
