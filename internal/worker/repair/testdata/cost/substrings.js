for (let s = "Größe 東京\n".repeat(2000); s; ) s = s.slice(s.indexOf("\n") + 1);
