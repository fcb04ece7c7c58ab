package redact

import (
	"strconv"
	"strings"
	"sync"
)

// The bounds of a Vault. Past either, a new value becomes "[REDACTED]", which
// does not restore.
const (
	maxVaultValues = 100_000
	maxVaultBytes  = 4 << 20
)

// A kind is what a token stands for.
type kind uint8

const (
	email kind = iota
	phone
	card
	ssn
	// literal is incoming text that looks like a token. It gets a token of its
	// own, or else it would be restored to another's data.
	literal
)

var kindNames = [...]string{email: "EMAIL", phone: "PHONE", card: "CARD", ssn: "SSN", literal: "LITERAL"}

// A Vault holds the personal data of one run or Session: at most 100,000 values
// of 4 MiB in all. It is safe for concurrent use.
type Vault struct {
	mu     sync.RWMutex
	tokens map[string]string // by value
	values map[string]string // by token
	issued [len(kindNames)]int
	size   int
}

// NewVault returns an empty Vault.
func NewVault() *Vault { return &Vault{tokens: map[string]string{}, values: map[string]string{}} }

// Tokenize replaces the personal data in strings and keys with tokens. Numbers
// stay, since a token would change their type. If there is nothing to replace,
// it returns validJSON itself.
func (v *Vault) Tokenize(validJSON []byte) []byte {
	out, _ := rewriteJSON(validJSON, false, func(text string, edits []edit) []edit {
		findPersonal(text, func(k kind, found span) {
			edits = append(edits, edit{found, v.token(k, text[found.start:found.end])})
		})
		return edits
	})
	return out
}

// Restore replaces the tokens that v issued, in strings and keys, with their values.
func (v *Vault) Restore(validJSON []byte) []byte {
	out, _ := rewriteJSON(validJSON, false, v.restorations)
	return out
}

// RestoreText replaces the tokens that v issued with their values.
func (v *Vault) RestoreText(text string) string { return apply(text, v.restorations(text, nil)) }

func (v *Vault) token(k kind, value string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if token, ok := v.tokens[value]; ok {
		return token
	}
	if len(v.tokens) >= maxVaultValues || v.size+len(value) > maxVaultBytes {
		return marker
	}
	v.issued[k]++
	v.size += len(value)
	token := "[" + kindNames[k] + "_" + strconv.Itoa(v.issued[k]) + "]"
	value = strings.Clone(value) // or it would keep its whole document alive
	v.tokens[value], v.values[token] = token, value
	return token
}

func (v *Vault) restorations(text string, edits []edit) []edit {
	for i := 0; ; i++ {
		skip := strings.IndexByte(text[i:], '[')
		if skip < 0 {
			return edits
		}
		i += skip
		if n := tokenLength(text[i:]); n > 0 {
			v.mu.RLock()
			value, ok := v.values[text[i:i+n]]
			v.mu.RUnlock()
			if ok {
				edits = append(edits, edit{span{i, i + n}, value})
			}
		}
	}
}

// tokenLength measures the token that s, which starts with a bracket, starts with.
func tokenLength(s string) int {
	s = s[:min(len(s), len("[LITERAL_100000]"))]
	for _, name := range kindNames {
		if number := len(name) + 2; strings.HasPrefix(s[1:], name) && strings.HasPrefix(s[number-1:], "_") {
			if end := digit.skip(s, number); end > number && strings.HasPrefix(s[end:], "]") {
				return end + 1
			}
		}
	}
	return 0
}
