class Base {}
class Loader extends Base {
  constructor(name) {
    super();
    this.steps = [];
    const note = (step) => this.steps.push(step);
    try {
      const upper = name.toUpperCase();
      try { const size = name.length; [1].forEach(() => note(upper + size)); return; } finally { note("inner"); }
    } catch (error) {
      [1].forEach(() => note(error.name));
      return { steps: this.steps };
    } finally {
      note("outer");
    }
  }
}
for (const made of [new Loader("a"), new Loader()]) console.log(made instanceof Loader, made.steps.join());
