let text = "", list = "", joined = "";
for (let i = 0; i < 3000; i++) {
  text = `${text}row ${i}\n`;
  list = i ? `${i}, ${list}` : "0";
  joined = joined.concat("row\n");
}
