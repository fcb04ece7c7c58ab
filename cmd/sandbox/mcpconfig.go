package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/sandboxmcp"
)

const maxMCPConfig = 16 << 20

// An mcpServer is one entry of the file that desktop clients keep their servers in.
type mcpServer struct {
	name                    string
	kind, command, cwd, url string
	args                    []string
	env, headers            map[string]scalar
	disabled                bool
	disabledTools           []string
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
func readMCPConfig(path string) (servers []mcpServer, warnings []error, err error) {
	text, err := readText(path, maxMCPConfig)
	if err != nil {
		return nil, nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil, fmt.Errorf(`%s is empty; it must hold {"mcpServers": {…}}`, path)
	}
	var top, entries map[string]json.RawMessage
	err = json.Unmarshal([]byte(text), &top)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line, column := position(text, int(syntax.Offset)-1)
		return nil, nil, fmt.Errorf("%s:%d:%d: this is not JSON, which has no comments or trailing commas: %w", path, line, column, err)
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
		ignored, err := s.decode(entries[name])
		if err != nil {
			return nil, nil, fmt.Errorf("%s: server %.80q: %w", path, name, err)
		}
		for _, key := range ignored {
			warnings = append(warnings, fmt.Errorf("%s: server %.80q: the unknown key %.80q is ignored", path, name, key))
		}
		servers = append(servers, s)
	}
	return servers, warnings, nil
}

// decode refuses a key that looks like a slip, and returns the other unknown ones.
// Its errors quote no value, which may be a secret.
func (s *mcpServer) decode(entry json.RawMessage) (ignored []string, _ error) {
	type field struct {
		want string
		into any
	}
	const text, texts, table = "a string", "an array of strings", "an object of strings"
	fields := map[string]field{
		"type": {text, &s.kind}, "transport": {text, &s.kind}, "command": {text, &s.command}, "args": {texts, &s.args},
		"env": {table, &s.env}, "cwd": {text, &s.cwd}, "url": {text, &s.url}, "serverUrl": {text, &s.url}, "httpUrl": {text, &s.url},
		"headers": {table, &s.headers}, "disabled": {"true or false", &s.disabled}, "disabledTools": {texts, &s.disabledTools},
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(entry, &given) != nil {
		return nil, errors.New(`it must be an object, with a "command" or a "url"`)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if f, ok := fields[key]; ok {
			if json.Unmarshal(given[key], f.into) != nil {
				return nil, fmt.Errorf("%q must be %s", key, f.want)
			}
		} else if slices.Contains(foreignKeys, key) {
			continue
		} else if meant := nearest(key, slices.Sorted(maps.Keys(fields))); meant != "" {
			return nil, fmt.Errorf("there is no key %.80q; did you mean %q?", key, meant)
		} else {
			ignored = append(ignored, key)
		}
	}
	if !s.disabled && (s.command == "") == (s.url == "") {
		if len(ignored) > 0 {
			return nil, fmt.Errorf(`it needs one of "command" and "url", and has the unknown key %.80q`, ignored[0])
		}
		return nil, errors.New(`it needs one of "command" and "url"`)
	}
	return ignored, nil
}

// upstream fills in the variables. It is called only for a server that will be started.
func (s mcpServer) upstream() (u sandboxmcp.Upstream, err error) {
	switch kind := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(s.kind)); {
	case kind == "sse":
		return u, errors.New("the old SSE transport is not supported; use the server's streamable HTTP endpoint")
	case kind == "", kind == "stdio" && s.command != "", (kind == "http" || kind == "streamablehttp") && s.url != "":
	default:
		return u, fmt.Errorf(`the type %.40q does not fit; want "stdio" with a "command", or "http" with a "url"`, s.kind)
	}
	expand := func(text string) string {
		text, missing := expandVariables(text)
		err = cmp.Or(err, missing)
		return text
	}
	u = sandboxmcp.Upstream{Name: s.name, URL: expand(s.url), Dir: expand(s.cwd), Env: map[string]string{}, Header: http.Header{}}
	if s.command != "" {
		for _, word := range append([]string{s.command}, s.args...) {
			u.Command = append(u.Command, expand(word))
		}
	}
	for key, value := range s.env {
		u.Env[key] = expand(string(value))
	}
	for key, value := range s.headers {
		u.Header[key] = []string{expand(string(value))}
	}
	return u, err
}

// expandVariables replaces ${NAME}, ${env:NAME} and ${NAME:-default}.
func expandVariables(text string) (_ string, err error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	variable := regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?\}`)
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		parts := variable.FindStringSubmatch(reference)
		value, set := os.LookupEnv(parts[1])
		if fallback, ok := strings.CutPrefix(parts[2], ":-"); ok {
			return cmp.Or(value, fallback)
		} else if !set {
			err = fmt.Errorf("the variable %s is not set", parts[1])
		}
		return value
	})
	return text, err
}
