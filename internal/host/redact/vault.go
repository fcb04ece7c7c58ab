package redact

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/plaintext"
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
	values map[string]kept   // by token
	order  []string          // the tokens
	issued [len(kindNames)]int
	size   int
}

type kept struct {
	value string
	order int // how many were kept before it
}

// NewVault returns an empty Vault.
func NewVault() *Vault { return &Vault{tokens: map[string]string{}, values: map[string]kept{}} }

// A Token and the Value that it stands for. Journals store it as JSON.
type Token struct {
	Token string `json:"token"`
	Value string `json:"value"`
}

// Since returns the tokens that were issued after the first n. A nil Vault has none.
func (v *Vault) Since(n int) (tokens []Token) {
	if v == nil {
		return nil
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, token := range v.order[n:] {
		tokens = append(tokens, Token{token, v.values[token].value})
	}
	return tokens
}

// Adopt issues in a new Vault the tokens that Since gave in another, and reports whether they came out the same.
func (v *Vault) Adopt(tokens []Token) bool {
	for _, t := range tokens {
		k := slices.IndexFunc(kindNames[:], func(name string) bool { return strings.HasPrefix(t.Token, "["+name+"_") })
		if k < 0 || v.token(kind(k), t.Value) != t.Token {
			return false
		}
	}
	return len(v.order) == len(tokens)
}

// Worn reports whether a quarter of v's room is used. A nil Vault never is.
func (v *Vault) Worn() bool {
	if v == nil {
		return false
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	return len(v.values) > maxVaultValues/4 || v.size > maxVaultBytes/4
}

// Tokenize replaces the personal data in strings and keys with tokens. Numbers
// stay, since a token would change their type. If there is nothing to replace,
// it returns validJSON itself. Its error is ErrTooLarge, or that of shift.
func (v *Vault) Tokenize(shift *share.Shift, validJSON []byte, limit int64) ([]byte, error) {
	out, _, err := rewriteJSON(shift, validJSON, limit, false, func(text string, replace func(span, string)) {
		findPersonal(shift, text, func(k kind, found span) { replace(found, v.token(k, text[found.start:found.end])) })
	})
	return out, err
}

// Restore is Tokens.Restore, for the tokens issued so far.
func (v *Vault) Restore(shift *share.Shift, validJSON []byte, limit int64) ([]byte, error) {
	return v.Issued().Restore(shift, validJSON, limit)
}

// Tokens are those that a Vault had issued at one time, so that a text always restores
// to the same size, however the Vault grows. The zero value has none.
type Tokens struct {
	vault *Vault
	count int
}

// Issued returns the tokens issued so far. A nil Vault has none.
func (v *Vault) Issued() Tokens {
	if v == nil {
		return Tokens{}
	}
	v.mu.RLock()
	defer v.mu.RUnlock()
	return Tokens{v, len(v.values)}
}

// Restore replaces the tokens in strings and keys with their values. If there is none,
// it returns validJSON itself. Its error is ErrTooLarge, or that of shift.
func (t Tokens) Restore(shift *share.Shift, validJSON []byte, limit int64) ([]byte, error) {
	if t.count == 0 {
		return validJSON, nil
	}
	out, _, err := rewriteJSON(shift, validJSON, limit, false, func(text string, replace func(span, string)) {
		t.find(shift, text, replace)
	})
	return out, err
}

// RestoreText replaces the tokens with their values. It keeps at most limit bytes,
// with no part of a value, and reports whether that was all.
func (t Tokens) RestoreText(text string, limit int64) (restored string, whole bool) {
	var out strings.Builder
	done, whole := 0, true
	write := func(plain, value string) {
		if room := int(limit) - out.Len(); whole {
			if whole = len(plain)+len(value) <= room; !whole {
				plain, value = plaintext.Clip(plain, room), ""
			}
			out.WriteString(plain)
			out.WriteString(value)
		}
	}
	t.find(nil, text, func(found span, value string) {
		write(text[done:found.start], value)
		done = found.end
	})
	write(text[done:], "")
	return out.String(), whole
}

func (v *Vault) token(k kind, value string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if token, ok := v.tokens[value]; ok {
		return token
	}
	if len(v.tokens) >= maxVaultValues || v.size+len(value) > maxVaultBytes {
		return Marker
	}
	v.issued[k]++
	v.size += len(value)
	token := "[" + kindNames[k] + "_" + strconv.Itoa(v.issued[k]) + "]"
	value = strings.Clone(value) // or it would keep its whole document alive
	v.tokens[value], v.values[token] = token, kept{value, len(v.values)}
	v.order = append(v.order, token)
	return token
}

func (t Tokens) find(shift *share.Shift, text string, replace func(span, string)) {
	for i := 0; t.count > 0; i++ {
		skip := strings.IndexByte(text[i:], '[')
		if skip < 0 || !shift.Spend(candidateUnits) {
			return
		}
		i += skip
		if n := tokenLength(text[i:]); n > 0 {
			t.vault.mu.RLock()
			k, ok := t.vault.values[text[i:i+n]]
			t.vault.mu.RUnlock()
			if ok && k.order < t.count {
				replace(span{i, i + n}, k.value)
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
