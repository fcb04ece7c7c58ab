import { sep } from "node:path";
console.log((sep ||= console.log("never")), (sep ??= "never"));
try { sep &&= console.log("evaluated"); } catch (e) { console.log(e.name, sep); }
try { delete (sep &&= 1); } catch (e) { console.log(e.name); }
