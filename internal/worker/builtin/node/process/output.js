// What process.stdout and process.stderr are, once a script needs more of them than write.

const { Writable } = library("stream");

class WriteStream extends Writable {
  _write(chunk, encoding, done) {
    native.print(chunk, encoding === "buffer" ? undefined : encoding);
    done();
  }

  // As in Node, the stream can be written to again after it has been ended or destroyed.
  _destroy(error, done) {
    if (error?.code !== "ERR_STREAM_DESTROYED") done(error); // which a pipeline gives to a stream that it left open
    this._undestroy();
    native.nextTick(() => this._undestroy());
  }
}
WriteStream.prototype._isStdio = true;

exports.prototype = WriteStream.prototype;
exports.write = Writable.prototype.write;
exports.open = (stream) => Writable.call(stream, { decodeStrings: false });
