console.log([async () => {}, function* () {}].map((f) => Object.getPrototypeOf(f.constructor) === Function).join());
