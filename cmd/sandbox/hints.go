package main

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/wire"
)

// fieldFlags gives the flag for each field that the library's messages name.
var fieldFlags = map[string]string{
	"Limits.Timeout":            "--timeout",
	"Limits.CPUTime":            "--timeout",
	"Limits.CPUPercent":         "--cpu-percent",
	"Limits.Memory":             "--memory",
	"Limits.FileOps":            "--max-file-ops",
	"Limits.NetRequests":        "--max-net-requests",
	"Limits.ToolCalls":          "--max-tool-calls",
	"Limits.CodeSize":           "--max-code-size",
	"Limits.JournalSize":        "--max-journal-size",
	"Limits.ProjectSize":        "--max-project-size",
	"Packages":                  "--packages",
	"AllowEval":                 "--allow-eval",
	"Limits.DataSize":           "--max-data-size",
	"Limits.StreamSize":         "--max-stream-size",
	"Limits.OutputSize":         "--max-output-size",
	"Limits.DiskWrite":          "--max-disk-write",
	"Net.Allow":                 "--allow-net",
	"Net.AllowRanges":           "--allow-range",
	"Net.AllowLoopback":         "--allow-range 127.0.0.0/8",
	"Process.BestEffort":        "--best-effort",
	"Upstream.AllowPrivateURLs": "--allow-private-urls",
}

// flagAdvice rewords the advice that needs more than a flag in place of a field.
var flagAdvice = strings.NewReplacer(
	"have the host add it to Config.Packages", "name a node_modules folder that has it with --packages DIR",
	"have the host add a Mount with Scratch", "use --scratch",
	"have the host run it as a Project", "use sandbox run FILE --project DIR",
	"See WithJournal", "Use --journal FILE",
	"name the file in Project.Entry", "name the file: sandbox run FILE --project DIR",
)

const (
	evalRefusal = "Code generation from strings disallowed" // what eval and the function constructors throw
	evalHint    = " To allow it, use --allow-eval."
)

// These are compiled on first use, since every worker runs this package's init.
var (
	goField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:Config\.)?(?:Limits|Net|FS|Process|Admission|Redaction|Upstream)\.[A-Z]\w*(?:\[\d+\](?:\.\w+)?)?|\bConfig\.(?:Modules|Packages|AllowEval)`)
	})
	// alternative matches a sentence's last clause, which offers another way out.
	alternative = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(, or|;) [^,;]*$`) })
)

// inFlags replaces the Go fields in a message of the library with their flags.
func inFlags(message string) string {
	return goField().ReplaceAllStringFunc(message, func(field string) string {
		switch flag, ok := fieldFlags[strings.TrimPrefix(field, "Config.")]; {
		case ok:
			return flag
		case strings.HasPrefix(field, "FS.Mounts"):
			return "a path of --allow-read or --allow-write"
		case strings.HasPrefix(field, "Admission."):
			return "an admission limit"
		}
		return field
	})
}

// flagHint is inFlags for a hint. It drops advice that only a Go program can follow.
func flagHint(hint string) string {
	var kept []string
	for sentence := range strings.SplitAfterSeq(flagAdvice.Replace(hint), ". ") {
		sentence = strings.TrimSpace(inFlags(sentence))
		if goField().MatchString(sentence) {
			sentence = alternative().ReplaceAllString(sentence, ".")
			if i := strings.LastIndex(sentence, ", "); i >= 0 && strings.Contains(hint, sentence[i:len(sentence)-1]+", or ") {
				sentence = sentence[:i] + " or" + sentence[i+1:] // it was the middle of a list
			}
		}
		if !goField().MatchString(sentence) {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}

func (p *policyFlags) findingHint(f sandbox.Finding) string {
	switch hint := flagHint(f.Hint); {
	case f.Rule == wire.RuleEval || f.Rule == wire.RuleFunctionConstructor:
		return strings.TrimSpace(hint + evalHint)
	case f.Rule == wire.RuleUnavailableModule && hint == "":
		return p.importHint(f.Message)
	default:
		return hint
	}
}

// importHint names the flags that could supply a module that was not found.
func (p *policyFlags) importHint(message string) string {
	switch {
	case p.project.alone:
		return "A file that is given alone reads nothing beside it. Use --project DIR, or --packages DIR."
	case p.packages.files == nil && strings.Contains(message, "not in node_modules"):
		return "Install it in the project, or use --packages DIR."
	}
	return ""
}

// remedy names the flag that would have allowed what d refused, if there is one.
func (p *policyFlags) remedy(d sandbox.Denial) string {
	if d.Limit == "DataSize" && (d.Resource == "file" || d.Resource == "network") {
		return "Stream it, or raise --max-data-size."
	} else if flag := fieldFlags["Limits."+d.Limit]; flag != "" {
		return "Raise " + flag + "."
	}
	var flag string
	switch {
	case d.Resource == "file" && (d.Code == "EACCES" || d.Code == "EROFS"):
		return p.fileRemedy(d)
	case d.Resource == "network":
		flag = p.networkFlag(d)
	case d.Resource == "tool" && d.Code == tools.CodeUnknown:
		return p.toolRemedy(d.Target)
	}
	if flag == "" {
		return ""
	}
	return "Allow it with " + flag
}

// toolRemedy says why a tool is missing. It names --allow-tool only where that would help.
func (p *policyFlags) toolRemedy(name string) string {
	if glob, err := parseToolGlob(name); err == nil {
		name = string(glob) // SERVER.TOOL, however the script spelt it
	}
	grant := "--allow-tool " + shellWord(name)
	if p.mcpConfig == "" {
		return "Allow it with --mcp-config FILE " + grant
	}
	server, tool, ok := strings.Cut(name, ".")
	if !ok {
		return "" // every tool has a server, and the error suggests names
	}
	spelt := func(name string) string { return wire.ToolAlias(tools.NamePart(name)) }
	matches := func(pattern string) bool {
		ok, _ := path.Match(wire.ToolAlias(pattern), wire.ToolAlias(tool))
		return ok || spelt(pattern) == spelt(tool)
	}
	for _, s := range p.plan.servers {
		switch {
		case spelt(s.name) != spelt(server):
		case s.disabled:
			return "The file of --mcp-config disables this server."
		case slices.ContainsFunc(s.excluded(), matches):
			return "The file of --mcp-config excludes this tool."
		case s.includeTools != nil && !slices.ContainsFunc(s.includeTools, func(name string) bool { return spelt(name) == spelt(tool) }):
			return `The file of --mcp-config does not have this tool in "includeTools".`
		}
	}
	for _, u := range p.plan.upstreams {
		if spelt(u.Name) != spelt(server) {
			continue
		}
		for problem := range strings.SplitSeq(fmt.Sprint(p.plan.problems), "\n") {
			cause, ours := strings.CutPrefix(problem, fmt.Sprintf("upstream %q: ", u.Name))
			var leftOut string
			if _, err := fmt.Sscanf(cause, "tool %q is left out", &leftOut); ours && err == nil && spelt(leftOut) == spelt(tool) {
				return "The " + inFlags(cause)
			} else if ours && err != nil && !strings.HasPrefix(cause, "none of its ") {
				return "The server " + spelt(server) + " gave no tools: " + inFlags(cause)
			}
		}
		if slices.Contains(u.Allow, tool) || tool != linkReader && slices.ContainsFunc(u.Allow, matches) {
			return "The name is allowed, but the server " + spelt(server) + " offers no such tool. Object.keys(tools." + spelt(server) + ") lists what it does offer."
		}
	}
	return "Allow it with " + grant
}

func (p *policyFlags) fileRemedy(d sandbox.Denial) string {
	if strings.Contains(d.Reason, "a FIFO, a socket or a device") || strings.Contains(d.Reason, "names deep") {
		return ""
	} else if strings.Contains(d.Reason, "denied by the file policy") {
		return "No grant covers the saved logins, or the files of --journal, --token-file and --audit-log."
	}
	// The reason ends with the paths as the script spelled them.
	write := slices.Contains([]string{"writeFile", "appendFile", "mkdir", "rm", "rmdir", "unlink", "rename"}, d.Op) ||
		d.Op == "copyFile" && strings.HasSuffix(d.Reason, filepath.Base(d.Target)+"'") && !exists(d.Target) || d.Code == "EROFS"
	flag := "--allow-read "
	if write {
		flag = "--allow-write "
	}
	host, _ := p.view.hostPath(d.Target)
	if target, _ := filepath.EvalSymlinks(host); (p.view.isFrozen(d.Op, d.Target) || p.view.isFrozen("mkdir", scriptPath(target))) &&
		(write || d.Op == "copyFile" && strings.HasSuffix(d.Reason, filepath.Base(d.Target)+"'")) {
		return "No grant lets a script change the file of --mcp-config, or an envFile that it names."
	}
	if _, spelled, _ := strings.Cut(d.Reason, " '"); !strings.HasPrefix(spelled, "/") && (len(p.files) == 0 || strings.HasPrefix(spelled, "..")) {
		spelled, _, _ = strings.Cut(spelled, "'")
		if host = filepath.Join(p.workDir, spelled); !inside(host, p.workDir) {
			return "A relative path cannot leave the working directory. Use the absolute path, and " + flag + shellWord(host)
		}
	}
	if target, err := filepath.EvalSymlinks(host); err == nil && strings.Contains(d.Reason, "symbolic link") {
		return "Use the path that the link leads to, and " + flag + shellWord(target)
	}
	for write && host != filepath.Dir(host) && !exists(filepath.Dir(host)) {
		host = filepath.Dir(host)
	}
	if relative, err := filepath.Rel(p.workDir, host); err == nil && filepath.IsLocal(relative) {
		host = relative
	}
	if _, err := os.Lstat(host); os.IsNotExist(err) && !write {
		host = filepath.Dir(host) // a grant to read needs something that exists
	}
	return "Allow it with " + flag + shellWord(host)
}

func (p *policyFlags) networkFlag(d sandbox.Denial) string {
	u, err := url.Parse(d.Target)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	host := normalHost(u.Hostname())
	switch d.Code {
	case "ERR_NET_ADDRESS":
		if !isLocal(host) {
			return "--allow-range RANGE, if the host's address is a private one. Link-local and metadata addresses cannot be allowed."
		}
	case "ERR_NET_SCHEME", "ERR_NET_HOST", "ERR_NET_CHECK":
	default:
		return ""
	}
	if u.Scheme == "http" && !isLocal(host) {
		return "--allow-net " + shellWord("http://"+u.Host)
	}
	return "--allow-net " + shellWord(u.Host)
}

// shellWord quotes s, which a script may have chosen, so that it is safe to paste.
func shellWord(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
