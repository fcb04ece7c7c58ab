let s = "";
for (let i = 0; i < 3000; i++) s += s === "" || "" == s || s === undefined || s == null ? "first" : ", and another";
