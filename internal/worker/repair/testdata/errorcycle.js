let error = new Error("end");
for (let i = 0; i < 30000; i++) error = Object.assign(new Error(), { name: error });
try { console.log(String(error)); } catch (e) { console.log(e.name); }
