// process.stdin. A Readable reads ahead even when it is paused. This one does not, so
// that a script which has paused it can end.

const { Readable } = library("stream");

let hungry = false; // _read has yet to be answered
let paused = false;

const update = () => native.want(hungry && !paused && !stdin.destroyed);

function setPaused(value) {
  paused = value;
  update();
}

class ReadStream extends Readable {
  fd = 0;

  _read() {
    hungry = true;
    update();
  }

  _destroy(error, done) {
    update();
    done(error);
  }

  pause() {
    if (this.listenerCount("readable") === 0) setPaused(true);
    return super.pause();
  }

  resume() {
    setPaused(false);
    return super.resume();
  }

  read(size) {
    if (paused && size !== 0) setPaused(false);
    return super.read(size);
  }

  on(event, listener) {
    if (event === "readable") setPaused(false);
    return super.on(event, listener);
  }
}
ReadStream.prototype.addListener = ReadStream.prototype.on;

const stdin = (exports.stdin = new ReadStream());

exports.take = (chunk) => {
  hungry = false;
  stdin.push(chunk);
};
exports.fail = (error) => stdin.destroy(error);
