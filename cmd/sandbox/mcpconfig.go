package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/sandbox/sandbox/sandboxmcp"
)

const (
	maxMCPConfig = 16 << 20
	// maxBrackets bounds the recursion of hujson, which has no limit of its own.
	maxBrackets = 50_000
)

// An mcpServer is one entry of the file that desktop clients keep their servers in.
type mcpServer struct {
	name                        string
	kind, command, cwd, url     string
	args                        []string
	env, headers                map[string]scalar
	envFile                     string
	disabled                    bool
	disabledTools, excludeTools []string
	includeTools                []string // nil is all
	fault                       error    // what is wrong with the entry, which matters only if it is used
}

// A scalar is a string, or a number or a boolean that someone forgot to quote.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if strings.ContainsAny(string(text[:1]), "{[n") {
		return errors.New("not a scalar")
	} else if text[0] == '"' {
		return json.Unmarshal(text, (*string)(s))
	}
	*s = scalar(text)
	return nil
}

// foreignKeys are what other clients keep in an entry. None of them grants or refuses anything here.
var foreignKeys = strings.Fields("alwaysAllow autoApprove description name timeout trust")

// readMCPConfig returns the servers by name, and a warning for each key that it ignored.
// The fault of one entry is no error.
func readMCPConfig(path string) (servers []mcpServer, warnings []error, err error) {
	text, err := readText(path, maxMCPConfig)
	if err != nil {
		return nil, nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil, fmt.Errorf(`%s is empty; it must hold {"mcpServers": {…}}`, path)
	}
	plain, err := plainJSON(path, text)
	if err != nil {
		return nil, nil, err
	}
	var top, entries map[string]json.RawMessage
	if err := json.Unmarshal(plain, &top); errors.As(err, new(*json.SyntaxError)) {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	// The rest of the top level is the client's own settings. VS Code says "servers".
	list, ok := top["mcpServers"]
	if !ok {
		if list, ok = top["servers"]; !ok {
			if slip := nearest("mcpServers", slices.Sorted(maps.Keys(top))); slip != "" {
				return nil, nil, fmt.Errorf(`%s has the key %.80q; did you mean "mcpServers"?`, path, slip)
			}
			return nil, nil, fmt.Errorf(`%s has no "mcpServers"`, path)
		}
	}
	if json.Unmarshal(list, &entries) != nil {
		return nil, nil, fmt.Errorf(`%s: "mcpServers" must be an object, with a key for each server`, path)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		s := mcpServer{name: name}
		var ignored []string
		ignored, s.fault = s.decode(entries[name])
		for _, key := range ignored {
			warnings = append(warnings, fmt.Errorf("%s: server %.80q: the unknown key %.80q is ignored", path, name, key))
		}
		servers = append(servers, s)
	}
	return servers, warnings, nil
}

// plainJSON removes comments and trailing commas. Its errors quote no value.
func plainJSON(path, text string) ([]byte, error) {
	data := []byte(text + "\n") // which ends a comment on the last line
	if json.Valid(data) {
		return data, nil
	} else if strings.Count(text, "{")+strings.Count(text, "[") > maxBrackets {
		return nil, fmt.Errorf("%s is not plain JSON, and a file with comments or trailing commas may have only %d of { and [", path, maxBrackets)
	}
	data, err := hujson.Standardize(data)
	if err == nil {
		return data, nil
	}
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // it has no other way to say where
	cause := cmp.Or(errors.Unwrap(err), err).Error()
	if strings.HasPrefix(cause, "invalid literal") {
		cause = `a string needs straight double quotes, and \\ for each backslash`
	}
	return nil, fmt.Errorf("%s:%d:%d: this is not JSON: %s", path, line, column, cause)
}

// decode refuses a key that looks like a slip, and returns the other unknown ones.
// Its errors quote no value, which may be a secret.
func (s *mcpServer) decode(entry json.RawMessage) (ignored []string, fault error) {
	type field struct {
		want string
		into any
	}
	const text, texts, table = "a string", "an array of strings", "an object of strings"
	enabled := true
	fields := map[string]field{
		"type": {text, &s.kind}, "transport": {text, &s.kind}, "command": {text, &s.command}, "args": {texts, &s.args},
		"env": {table, &s.env}, "cwd": {text, &s.cwd}, "url": {text, &s.url}, "serverUrl": {text, &s.url}, "httpUrl": {text, &s.url},
		"headers": {table, &s.headers}, "disabled": {"true or false", &s.disabled}, "disabledTools": {texts, &s.disabledTools},
		"enabled": {"true or false", &enabled}, "includeTools": {texts, &s.includeTools}, "excludeTools": {texts, &s.excludeTools},
		"envFile": {text, &s.envFile},
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(entry, &given) != nil {
		return nil, errors.New(`it must be an object, with a "command" or a "url"`)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if f, ok := fields[key]; ok {
			if json.Unmarshal(given[key], f.into) != nil {
				fault = cmp.Or(fault, fmt.Errorf("%q must be %s", key, f.want))
			}
		} else if slices.Contains(foreignKeys, key) {
			continue
		} else if meant := nearest(key, slices.Sorted(maps.Keys(fields))); meant != "" {
			fault = cmp.Or(fault, fmt.Errorf("there is no key %.80q; did you mean %q?", key, meant))
		} else {
			ignored = append(ignored, key)
		}
	}
	fault = cmp.Or(fault, repeatedLimit(entry))
	if s.disabled = s.disabled || !enabled; fault != nil {
		return nil, fault
	}
	if s.envFile != "" && s.command == "" {
		ignored, s.envFile = append(ignored, "envFile"), ""
	}
	if !s.disabled && (s.command == "") == (s.url == "") {
		if len(ignored) > 0 {
			return nil, fmt.Errorf(`it needs one of "command" and "url", and has the unknown key %.80q`, ignored[0])
		}
		return nil, errors.New(`it needs one of "command" and "url"`)
	}
	return ignored, nil
}

// repeatedLimit refuses a second copy of a key that withholds tools, which would undo the first.
func repeatedLimit(object json.RawMessage) error {
	seen := map[string]bool{}
	members := json.NewDecoder(bytes.NewReader(object))
	for _, err := members.Token(); err == nil && members.More(); err = members.Decode(new(json.RawMessage)) {
		token, _ := members.Token() // the object has been parsed before
		key, _ := token.(string)
		if seen[key] {
			return fmt.Errorf("%q is given twice", key)
		}
		seen[key] = slices.Contains(strings.Fields("enabled disabled includeTools excludeTools disabledTools"), key)
	}
	return nil
}

// upstream fills in the variables. It is called only for a server that will be started.
func (s mcpServer) upstream(config string) (u sandboxmcp.Upstream, err error) {
	switch kind := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(s.kind)); {
	case s.fault != nil:
		return u, s.fault
	case kind == "sse":
		return u, errors.New("the old SSE transport is not supported; use the server's streamable HTTP endpoint")
	case kind == "", kind == "stdio" && s.command != "", (kind == "http" || kind == "streamablehttp") && s.url != "":
	default:
		return u, fmt.Errorf(`the type %.40q does not fit; want "stdio" with a "command", or "http" with a "url"`, s.kind)
	}
	var filled []string
	expand := func(text string) string {
		text, values, missing := expandVariables(text, config)
		filled, err = append(filled, values...), cmp.Or(err, missing)
		return text
	}
	u = sandboxmcp.Upstream{Name: s.name, Dir: expand(s.cwd), Env: map[string]string{}, Header: http.Header{}}
	if s.command != "" {
		u.Command = []string{expand(s.command)}
	}
	filled = nil // a folder and a program are no secrets
	u.URL = expand(s.url)
	for i := 0; s.command != "" && i < len(s.args); i++ {
		u.Command = append(u.Command, expand(s.args[i]))
	}
	if err != nil {
		return u, err
	}
	env, err := s.readEnvFile(config)
	if err != nil {
		return u, fmt.Errorf(`"envFile": %w`, err)
	}
	maps.Copy(u.Env, env)
	for key, value := range s.env {
		u.Env[key] = expand(string(value))
	}
	for key, value := range s.headers {
		u.Header[key] = []string{expand(string(value))}
	}
	u.Secrets = suspectsOf(u, filled)
	return u, err
}
