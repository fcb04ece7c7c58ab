package main

import (
	"cmp"
	"errors"
	"flag"
	"net"
	"os"
	"strings"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/approval"
)

// The counts that a grant brings, unless a flag sets them.
const (
	grantedFileOps  = 10_000
	grantedRequests = 100
)

// policyFlags are the flags that say what scripts may use and reach.
type policyFlags struct {
	preset     func() sandbox.Config
	limits     sandbox.Limits
	env        map[string]string
	bestEffort bool

	allowEval   bool
	packagesDir *string
	packages    folder // set by config
	project     folder // set by run
	projectSize int64  // set by config

	files   []fileGrant
	scratch bool
	// withheld are the command's own files, which no grant covers. config adds the logins.
	withheld []string
	net      hostGrants
	// workDir is where a script's relative paths start. Empty means the first grant.
	workDir string
	view    *fileView // set by config

	mcpConfig        string
	allowTools       []toolGlob
	ask              []toolGlob
	asked            approval.Globs // set by config
	allowPrivateURLs bool
	plan             *upstreamPlan // set by planUpstreams
}

func (p *policyFlags) register(fs *flag.FlagSet) {
	fs.Func("preset", "the limits to start from: `name` is restrictive, default or permissive", p.setPreset)
	l := &p.limits
	fs.Func("timeout", "the longest `time` that a script may run, such as 30s", into(&l.Timeout, parseDuration))
	fs.Func("memory", "the `size` of a script's memory, such as 256MiB", into(&l.Memory, parseSize))
	fs.Func("cpu-percent", "a script's share of one core; `n` is 1 to 100", into(&l.CPUPercent, parsePercent))
	fs.Func("max-file-ops", "allow `n` file operations in a run", into(&l.FileOps, parseCount))
	fs.Func("max-net-requests", "allow `n` network requests in a run", into(&l.NetRequests, parseCount))
	fs.Func("max-tool-calls", "allow `n` tool calls in a run", into(&l.ToolCalls, parseCount))
	p.registerCodeSize(fs)
	p.registerDataSize(fs)
	fs.Func("max-stream-size", "the `size` of all that a run reads as streams: standard input, files and bodies", into(&l.StreamSize, parseSize))
	fs.Func("max-output-size", "the `size` of the console output that is kept", into(&l.OutputSize, parseSize))
	fs.Func("max-disk-write", "the `size` of all that a run writes to files", into(&l.DiskWrite, parseSize))

	fs.Func("allow-read", "grant reading a `path`: a file, DIR or DIR:/as/seen", p.addFileGrants(false))
	fs.Func("allow-write", "grant reading and changing a `path`, in the same forms", p.addFileGrants(true))
	fs.BoolVar(&p.scratch, "scratch", false, "mount an empty "+scratchPath+" in memory, which is gone after the run")
	fs.Func("allow-net", "grant a `host`: example.com, *.example.com, http://example.com, localhost:8080", listOf(&p.net.hosts, parseHostGrant))
	fs.Func("allow-range", "let granted hosts resolve to a private `range`, such as 10.0.0.0/8", listOf(&p.net.ranges, parseRange))
	fs.Func("env", "put `key=value` in process.env; a key alone passes on this shell's value", p.setEnv)
	p.registerLanguage(fs)
	p.registerBestEffort(fs)

	p.registerTools(fs)
	fs.Func("ask", "ask the user before each call of a granted tool that matches a `glob`", listOf(&p.ask, parseToolGlob))
	fs.BoolVar(&p.allowPrivateURLs, "allow-private-urls", false, "let tool arguments hold URLs of loopback and private addresses")
}

func (p *policyFlags) registerTools(fs *flag.FlagSet) {
	fs.StringVar(&p.mcpConfig, "mcp-config", "", "a JSON `file` of mcpServers, whose tools --allow-tool can grant")
	fs.Func("allow-tool", "grant the tools that match a `glob`, such as 'shop.*'", listOf(&p.allowTools, parseToolGlob))
}

// registerLanguage adds the flags that change what the validator accepts.
func (p *policyFlags) registerLanguage(fs *flag.FlagSet) {
	fs.Func("packages", "let scripts import from a node_modules folder that you trust: `dir` is it, or its parent", once(&p.packagesDir))
	fs.BoolVar(&p.allowEval, "allow-eval", false, "let eval and new Function make code from strings")
}

func (p *policyFlags) registerDataSize(fs *flag.FlagSet) {
	fs.Func("max-data-size", "the `size` of one input, value or tool message, or of a file or body that is held whole", into(&p.limits.DataSize, parseSize))
}

func (p *policyFlags) registerCodeSize(fs *flag.FlagSet) {
	fs.Func("max-code-size", "the `size` of the script", into(&p.limits.CodeSize, parseSize))
}

func (p *policyFlags) registerBestEffort(fs *flag.FlagSet) {
	fs.BoolVar(&p.bestEffort, "best-effort", false, "run even if a protection cannot be set up; see sandbox doctor")
}

// eachOf lets a flag take a list, with commas.
func eachOf(add func(string) error) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item == "" {
				return errors.New("an entry is empty")
			}
			if err := add(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// listOf makes the function of a flag that takes a list and may be repeated.
func listOf[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return eachOf(func(text string) error {
		item, err := parse(text)
		if err == nil {
			*list = append(*list, item)
		}
		return err
	})
}

func (p *policyFlags) setPreset(name string) error {
	p.preset = map[string]func() sandbox.Config{
		"restrictive": sandbox.Restrictive, "default": sandbox.Default, "permissive": sandbox.Permissive,
	}[strings.ToLower(name)]
	if p.preset == nil {
		return errors.New("want restrictive, default or permissive")
	}
	return nil
}

func (p *policyFlags) setEnv(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if key == "" {
		return errors.New("want KEY=VALUE")
	}
	if !ok {
		if value, ok = os.LookupEnv(key); !ok {
			return errors.New("that variable is not set; give it a value with KEY=VALUE")
		}
	}
	if p.env == nil {
		p.env = map[string]string{}
	}
	p.env[key] = value
	return nil
}

// config returns the policy that the flags describe, with every limit filled in
// and with the secrets of --mcp-config. The tools come from connect.
func (p *policyFlags) config() (sandbox.Config, error) {
	cfg := sandbox.Default()
	if p.preset != nil {
		cfg = p.preset()
	}
	set, l := p.limits, &cfg.Limits
	var err error
	if p.view, err = newFileView(p.files, p.workDir, p.scratch); err != nil {
		return cfg, err
	}
	if err := p.planUpstreams(); err != nil {
		return cfg, err
	}
	if len(p.files) > 0 || p.scratch {
		if dir, err := loginsDir(); err == nil {
			p.withheld = append(p.withheld, dir)
		}
		if err := cmp.Or(eachLocated(p.withheld, p.view.withhold), eachLocated(p.plan.files, p.view.freeze)); err != nil {
			return cfg, err
		}
		cfg.FS, l.FileOps = p.view.policy(), grantedFileOps
	}
	if len(p.net.hosts) > 0 {
		p.net.resolve = net.DefaultResolver.LookupNetIP
		cfg.Net, l.NetRequests = p.net.policy(), grantedRequests
	} else if len(p.net.ranges) > 0 {
		return cfg, usageErrorf("--allow-range grants no host by itself; name the hosts with --allow-net")
	}
	if p.asked, err = p.askGlobs(); err != nil {
		return cfg, err
	}
	cfg.Redaction.Secrets = p.plan.secrets

	l.Timeout, l.Memory, l.CPUPercent = cmp.Or(set.Timeout, l.Timeout), cmp.Or(set.Memory, l.Memory), cmp.Or(set.CPUPercent, l.CPUPercent)
	l.FileOps, l.NetRequests, l.ToolCalls = cmp.Or(set.FileOps, l.FileOps), cmp.Or(set.NetRequests, l.NetRequests), cmp.Or(set.ToolCalls, l.ToolCalls)
	l.CodeSize, l.DataSize = cmp.Or(set.CodeSize, l.CodeSize), cmp.Or(set.DataSize, l.DataSize)
	l.OutputSize, l.DiskWrite = cmp.Or(set.OutputSize, l.OutputSize), cmp.Or(set.DiskWrite, l.DiskWrite)
	l.ProjectSize, l.StreamSize = cmp.Or(set.ProjectSize, l.ProjectSize), cmp.Or(set.StreamSize, l.StreamSize)
	l.JournalSize = cmp.Or(set.JournalSize, l.JournalSize)
	p.projectSize = l.ProjectSize
	if l.Memory > 2<<30 { // Admission's own default
		cfg.Admission.MaxMemory = l.Memory
	}
	if p.packagesDir != nil {
		if p.packages, err = openPackages(*p.packagesDir); err != nil {
			return cfg, err
		}
	}
	cfg.Env, cfg.Packages, cfg.AllowEval = p.env, p.packages.files, p.allowEval
	cfg.Isolation = sandbox.Process{BestEffort: p.bestEffort}
	return cfg, cfg.Validate()
}
