const input = ['{"id":1,"total":9.5}', '{"id":2,}', "{'id':3}", '{"id":4,"tags":[1,2', '<html>Bad Gateway</html>', '', '{"id":5} x', '{"id":6,"total":1e3}'];
const good = [];
input.forEach((line, i) => {
  try {
    good.push(JSON.parse(line));
  } catch (error) {
    console.log(`line ${i + 1}: ${error.name}: ${error.message}`);
  }
});
console.log(`${good.length}/${input.length} imported`, good);
