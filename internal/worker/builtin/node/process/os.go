package process

import "github.com/dop251/goja"

const hostHint = "Scripts are told nothing about the host."

// buildOS makes the module "os". Names, which packages ask for as they load, are the
// same on every host. Measurements throw, since a made-up one would be computed with.
func (p *process) buildOS() goja.Value {
	os := p.VM.NewObject()
	p.Put(os, "EOL", p.VM.ToValue("\n"))
	p.Lazy(os, "constants", p.buildConstants)
	constant := func(name string, v goja.Value) {
		p.method(os, name, func(goja.FunctionCall) goja.Value { return v })
	}
	constant("platform", p.VM.ToValue(platform))
	constant("arch", p.VM.ToValue(arch))
	constant("type", p.VM.ToValue("Linux"))
	constant("endianness", p.VM.ToValue("LE"))
	constant("machine", p.VM.ToValue("x86_64"))
	constant("hostname", p.VM.ToValue("sandbox"))
	constant("homedir", p.VM.ToValue("/home/sandbox"))
	constant("release", p.VM.ToValue("0.0.0"))
	constant("version", p.VM.ToValue("sandbox"))
	constant("availableParallelism", p.VM.ToValue(1))
	p.method(os, "cpus", p.cpus)
	for _, name := range []string{"freemem", "getPriority", "loadavg", "networkInterfaces", "setPriority", "totalmem", "uptime", "userInfo"} {
		p.Placeholder(p.method(os, name, p.refusal("os."+name, hostHint)))
	}
	p.method(os, "tmpdir", func(call goja.FunctionCall) goja.Value {
		if p.Job.TempDir == "" {
			return p.refusal("os.tmpdir", "There is no scratch space. Keep the data in memory, or have the host add a Mount with Scratch.")(call)
		}
		return p.VM.ToValue(p.Job.TempDir)
	})
	return os
}

// cpus lists the script's one thread. Packages count the list, and its times are a measurement.
func (p *process) cpus(goja.FunctionCall) goja.Value {
	cpu := p.VM.NewObject()
	p.Put(cpu, "model", p.VM.ToValue("unknown"))
	p.Put(cpu, "speed", p.VM.ToValue(0)) // as in Node, where it is not known
	times := p.Function("times", 0, p.refusal("os.cpus()[0].times", hostHint))
	_ = cpu.DefineAccessorProperty("times", times, nil, goja.FLAG_TRUE, goja.FLAG_FALSE) // cpu is new
	return p.VM.NewArray(cpu)
}
