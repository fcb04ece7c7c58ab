const table = { rows: {} };
try { table.rows.map(String); } catch (e) { console.log(e.message); }
