const holder = {};
Error.captureStackTrace(holder);
console.log(typeof holder.stack, Error.stackTraceLimit);
