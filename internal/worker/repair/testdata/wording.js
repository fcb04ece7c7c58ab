try { [].reduce((a, b) => a + b); } catch (e) { console.log(e.message); }
