// Node can resize, so this prints the same whether the option works or is refused.
function honoured(make) {
  try {
    return make({ maxByteLength: 8 }).resizable === true;
  } catch (error) {
    return error.message.includes("maxByteLength");
  }
}
class Sub extends ArrayBuffer {}
console.log(honoured((o) => new ArrayBuffer(1, o)), honoured((o) => new Sub(1, o)));
console.log(new ArrayBuffer(2, {}).byteLength, new Sub(3).slice(1) instanceof Sub, new Uint8Array(1).buffer.constructor === ArrayBuffer);
