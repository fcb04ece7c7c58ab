package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-envparse"
)

const maxEnvFile = 1 << 20

// expandVariables fills in the ${…} of a value in the file config, and also returns what it
// put in. Forms that no client has, such as ${1}, are left for a shell that the entry may start.
func expandVariables(text, config string) (_ string, filled []string, err error) {
	if !strings.Contains(text, "${") {
		return text, nil, nil
	}
	variable := regexp.MustCompile(`\$\{(?:(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?|(input|command|config|env|workspaceFolder):([^}]*))\}`)
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		parts := variable.FindStringSubmatch(reference)
		value, set := os.LookupEnv(parts[1])
		var missing error
		switch fallback, hasFallback := strings.CutPrefix(parts[2], ":-"); {
		case strings.Contains(fallback, "${input:"):
			missing = fmt.Errorf("the default of %s cannot be an ${input:…}", parts[1])
		case hasFallback:
			value = cmp.Or(value, fallback)
		case set:
		case reference == "${userHome}":
			value, missing = os.UserHomeDir()
		case reference == "${workspaceFolder}":
			value, missing = workspaceFolder(config)
		case parts[3] == "input":
			name := "SANDBOX_INPUT_" + strings.ToUpper(regexp.MustCompile(`\W`).ReplaceAllString(parts[4], "_"))
			if value, set = os.LookupEnv(name); !set {
				missing = fmt.Errorf("nobody can be asked for %.80s; set the variable %.100s", reference, name)
			}
		case parts[3] != "":
			missing = fmt.Errorf("only an editor can fill in %.80s", reference)
		default:
			missing = fmt.Errorf("the variable %s is not set", parts[1])
		}
		filled, err = append(filled, value), cmp.Or(err, missing)
		return value
	})
	return text, filled, err
}

// projectFolder is the folder of config, or the one above a hidden folder such as .vscode.
func projectFolder(config string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(config))
	if strings.HasPrefix(filepath.Base(dir), ".") {
		dir = filepath.Dir(dir)
	}
	return dir, err
}

// workspaceFolder refuses a user's own config, such as ~/.cursor/mcp.json. There the
// variable means the open project, and a server must not get the whole home in its place.
func workspaceFolder(config string) (string, error) {
	dir, err := projectFolder(config)
	home, _ := os.UserHomeDir() // without one, nothing matches
	dirInfo, _ := os.Stat(dir)
	homeInfo, _ := os.Stat(home)
	if os.SameFile(dirInfo, homeInfo) || dir == filepath.Dir(dir) {
		return "", errors.New("${workspaceFolder} has no value, since this file is in no project; set the variable workspaceFolder")
	}
	return dir, err
}

// envPath is where the entry's envFile is, or "" if it has none.
func (s mcpServer) envPath(config string) (string, error) {
	path, _, err := expandVariables(s.envFile, config)
	if err != nil || s.envFile == "" || filepath.IsAbs(path) {
		return path, err
	}
	dir, err := projectFolder(config)
	return filepath.Join(dir, path), err
}

// readEnvFile reads the entry's dotenv file, if it has one. Its errors quote no value.
func (s mcpServer) readEnvFile(config string) (map[string]string, error) {
	path, err := s.envPath(config)
	if err != nil || path == "" {
		return nil, err
	}
	text, err := readText(path, maxEnvFile)
	if err != nil {
		return nil, err
	}
	env, err := envparse.Parse(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	if e, ok := errors.AsType[*envparse.ParseError](err); ok {
		if errors.Is(e.Err, bufio.ErrTooLong) {
			e.Line++ // it counts the lines that it has read
		}
		return nil, fmt.Errorf("%s:%d: want NAME=VALUE on one line of under 64 KiB, with no tab in the value or before its comment; put a value that has quotes or backslashes in quotes of the other kind", path, e.Line)
	}
	for name, value := range env {
		if !utf8.ValidString(value) { // the parser has cut its last character short
			return nil, fmt.Errorf("%s: the value of %.80s ends outside ASCII, so the comment after it needs a line of its own", path, name)
		}
	}
	return env, err
}
