console.log(new Error("x").stack.split("\n")[1].startsWith("    at "));
