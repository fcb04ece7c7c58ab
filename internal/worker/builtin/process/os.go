package process

import "github.com/dop251/goja"

// buildOS makes the module "os": fixed answers, and errors in place of what
// would describe the host.
func (p *process) buildOS() goja.Value {
	os := p.VM.NewObject()
	p.Put(os, "EOL", p.VM.ToValue("\n"))
	constant := func(name string, v goja.Value) {
		p.method(os, name, func(goja.FunctionCall) goja.Value { return v })
	}
	constant("platform", p.VM.ToValue(platform))
	constant("arch", p.VM.ToValue(arch))
	constant("type", p.VM.ToValue("Linux"))
	constant("endianness", p.VM.ToValue("LE"))
	constant("availableParallelism", p.VM.ToValue(1))
	for _, name := range []string{
		"cpus", "freemem", "getPriority", "homedir", "hostname", "loadavg", "machine", "networkInterfaces",
		"release", "setPriority", "tmpdir", "totalmem", "uptime", "userInfo", "version",
	} {
		p.method(os, name, p.refusal("os."+name, "Scripts are told nothing about the host."))
	}
	return os
}
