console.log(typeof WeakRef, typeof DisposableStack, typeof Array.fromAsync, typeof Symbol.dispose);
const numbers = (function* () {
  try {
    yield 1;
  } finally {
    console.log("closed");
  }
})();
numbers.next();
const stack = new DisposableStack();
stack.use(numbers);
stack.dispose();
try {
  AsyncDisposableStack.prototype.use.call(new DisposableStack(), null);
} catch (error) {
  console.log(error.name);
}
Array.fromAsync({ length: 2, 0: Promise.resolve(1), 1: 2 }, (x, i) => x + i).then((list) => console.log(list.join()));
