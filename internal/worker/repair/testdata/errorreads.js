try { undefined.size; } catch ({ message }) { console.log(message); }
