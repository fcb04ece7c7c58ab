var util = require('util');
var events = require('events');
function Repo(rows) { events.EventEmitter.call(this); this.rows = rows; }
util.inherits(Repo, events.EventEmitter);
Repo.prototype.find = function (id, cb) {
  var self = this;
  setImmediate(function () {
    self.emit('query', id);
    if (!self.rows.hasOwnProperty(id)) return cb(Object.assign(new Error('not found: ' + id), { code: 'E_MISSING' }));
    cb(null, self.rows[id]);
  });
};
var repo = new Repo({ 1: { title: 'Dune' } }).on('query', function (id) { console.count('query'); });
var find = util.promisify(repo.find).bind(repo);
if (require.main === module) {
  find(1).then(console.log).then(function () { return find(2); }).catch(function (e) { console.log(e.code, e.message); });
}
module.exports = Repo;
