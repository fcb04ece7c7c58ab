// What Go cannot reach through goja's interface.
exports.asyncFunction = async function () {};

// goja drains the microtask queue whenever a call from Go returns to an empty
// stack. This keeps one frame on the stack for the whole of a turn.
exports.enter = (turn) => turn();

// A stand-in for a function constructor: callable with or without `new`.
exports.stub = (refuse) =>
  function () {
    refuse();
  };
