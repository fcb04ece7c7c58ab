package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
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
	"Limits.DataSize":           "--max-data-size",
	"Limits.OutputSize":         "--max-output-size",
	"Limits.DiskWrite":          "--max-disk-write",
	"Net.Allow":                 "--allow-net",
	"Net.AllowRanges":           "--allow-range",
	"Net.AllowLoopback":         "--allow-range 127.0.0.0/8",
	"Process.BestEffort":        "--best-effort",
	"Upstream.AllowPrivateURLs": "--allow-private-urls",
}

// These are compiled on first use, since every worker runs this package's init.
var (
	goField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:Config\.)?(?:Limits|Net|FS|Process|Admission|Redaction|Upstream)\.[A-Z]\w*(?:\[\d+\](?:\.\w+)?)?|\bConfig\.Modules`)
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
	for sentence := range strings.SplitAfterSeq(hint, ". ") {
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

// remedy names the flag that would have allowed what d refused, if there is one.
func (p *policyFlags) remedy(d sandbox.Denial) string {
	if flag := fieldFlags["Limits."+d.Limit]; flag != "" {
		return "Raise " + flag + "."
	}
	var flag string
	switch {
	case d.Resource == "file" && (d.Code == "EACCES" || d.Code == "EROFS"):
		return p.fileRemedy(d)
	case d.Resource == "network":
		flag = p.networkFlag(d)
	case d.Resource == "tool" && d.Code == tools.CodeUnknown:
		if flag = "--allow-tool " + shellWord(d.Target); p.mcpConfig == "" {
			flag = "--mcp-config FILE " + flag
		}
	}
	if flag == "" {
		return ""
	}
	return "Allow it with " + flag
}

func (p *policyFlags) fileRemedy(d sandbox.Denial) string {
	if strings.Contains(d.Reason, "a FIFO, a socket or a device") || strings.Contains(d.Reason, "names deep") {
		return ""
	}
	// The reason ends with the paths as the script spelled them.
	write := slices.Contains([]string{"writeFile", "appendFile", "mkdir", "rm", "rmdir", "unlink", "rename"}, d.Op) ||
		d.Op == "copyFile" && strings.HasSuffix(d.Reason, filepath.Base(d.Target)+"'") && !exists(d.Target) || d.Code == "EROFS"
	flag := "--allow-read "
	if write {
		flag = "--allow-write "
	}
	host, _ := p.view.hostPath(d.Target)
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
