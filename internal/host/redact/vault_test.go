package redact

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/share"
)

func tokenize(v *Vault, text string) string {
	var out string
	if err := json.Unmarshal(tokenized(v, []byte(`"`+quote(text)+`"`)), &out); err != nil {
		return err.Error()
	}
	return out
}

func TestPersonalData(t *testing.T) {
	for token, values := range map[string][]string{
		"[EMAIL_1]": {"ada@example.com", "a.b+c@mail.example.co.uk", "o'neil@example.ie", "zoë@münchen.de", "415-555-0132@sms.example.com"},
		"[PHONE_1]": {"415-555-0132", "(415) 555-0132", "415.555.0132", "1-800-555-0199", "+1 (415) 555-0132", "+14155550132", "+44 20 7946 0958", "+33 1 23 45 67 89", "+49 (0)30 901820"},
		"[CARD_1]":  {"4111" + "111111111111", "4111 1111" + " 1111 1111", "5555-5555" + "-5555-4444", "3782 822463" + " 10005", "6011" + "111111111117"},
		"[SSN_1]":   {"123-45-6789", "078 05 1120"},
	} {
		for _, value := range values {
			for _, around := range []string{"%s", "Use %s.", "<%s>, '%[1]s'", "a\n%s\n", `{"a":"\n%s"}`, "是%s是"} {
				v, text := NewVault(), fmt.Sprintf(around, value)
				got := tokenize(v, text)
				if want := fmt.Sprintf(around, token); got != want || restoredText(v, got) != text {
					t.Errorf("%q becomes %q, then %q; want %q", text, got, restoredText(v, got), want)
				}
			}
		}
	}
}

func TestOrdinaryDataStays(t *testing.T) {
	for _, text := range []string{
		"4155550132", "123456789", "1735689600000", "1735689600000000", "4111111111111112", "9111111111111110", "ORD-415-555-0132", "id_4111111111111111",
		"2025-01-15", "2025-01-15T10:30:00+05:30", "2025-01-15 10:30:00 +0100", "01-15-2025", "1.22.333", "v1.2.3+20250115103000", "192.168.100.200", "10.200.100.1000",
		"123e4567-e89b-12d3-a456-426614174000", "41111111-1111-1111-8111-411111111111", "a4111111111111111f", "0.4111111111111111",
		"$1,234,567.89", "+12345678.90", "+1 000 000", "000-12-3456", "123-00-4567", "978-3-16-148410-0",
		"lodash@4.17.21", "@types/node", "logo@2x.png", "git@github.com:a/b.git", "root@localhost", "[EMAIL]", "[OTHER_1]",
	} {
		if got := tokenize(NewVault(), text); got != text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestTokens(t *testing.T) {
	v := NewVault()
	const (
		in   = `{"a@x.io": ["b@x.io", "a@x.io", "[EMAIL_1] [LITERAL_1]", 4111111111111111]}`
		want = `{"[EMAIL_1]": ["[EMAIL_2]", "[EMAIL_1]", "[LITERAL_1] [LITERAL_2]", 4111111111111111]}`
	)
	if got := tokenized(v, []byte(in)); string(got) != want || string(restored(v, got)) != in {
		t.Errorf("got %s, then %s", got, restored(v, got))
	}
	if got := tokenized(v, []byte(`"b\u0040x.io"`)); string(got) != `"[EMAIL_2]"` {
		t.Errorf("an escaped address becomes %s", got)
	}
	if got := restored(v, []byte(`"\u005bEMAIL_2] [EMAIL_3]"`)); string(got) != `"b@x.io [EMAIL_3]"` {
		t.Errorf("restored %s", got)
	}
}

func TestFullVault(t *testing.T) {
	for _, pad := range []int{0, 200} {
		v, name := NewVault(), strings.Repeat("a", pad)
		for i := range maxVaultValues {
			v.token(email, fmt.Sprintf("%s%d@x.io", name, i))
		}
		if got := tokenize(v, name+"0@x.io "+name+"another@x.io"); got != "[EMAIL_1] "+Marker || v.size > maxVaultBytes {
			t.Errorf("a full vault of %d bytes gives %q", v.size, got)
		}
	}
}

func checkRoundTrip(t *testing.T, v *Vault, text string) {
	t.Helper()
	var back string
	doc := restored(v, tokenized(v, []byte(`"`+quote(text)+`"`)))
	if err := json.Unmarshal(doc, &back); err != nil || back != text {
		t.Errorf("%q comes back as %s", text, doc)
	}
}

func TestRoundTrip(t *testing.T) {
	parts := []string{"a@x.io", "@", ".", "é", "415-555-0132", "+44", " ", "1234", "(", ")", "-", "[", "]", "EMAIL_1", "[PHONE_1]", `\`, "n", `"`, "\n", "'", "<", "123-45-6789"}
	v := NewVault()
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 2000 {
				var text string
				for range random.IntN(20) {
					text += parts[random.IntN(len(parts))]
				}
				checkRoundTrip(t, v, text)
			}
		})
	}
	group.Wait()
}

func FuzzVault(f *testing.F) {
	f.Add(`\nada@example.com +44 20 7946 0958 (415) 555-0132 [EMAIL_1] 123-45-6789`)
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkRoundTrip(t, NewVault(), text)
		}
	})
}

func BenchmarkTokenize(b *testing.B) {
	doc := []byte("[" + strings.Repeat(`{"id":"ord_1042","at":"2025-01-15T10:30:00Z","to":"ada@example.com","total":19.99},`, 5000) + "0]")
	b.SetBytes(int64(len(doc)))
	for b.Loop() {
		tokenized(NewVault(), doc)
	}
}

func tokenized(v *Vault, doc []byte) []byte {
	out, _ := v.Tokenize(nil, doc, math.MaxInt32)
	return out
}

func restored(v *Vault, doc []byte) []byte {
	out, _ := v.Restore(nil, doc, math.MaxInt32)
	return out
}

func restoredText(v *Vault, text string) string {
	out, _ := v.Issued().RestoreText(text, math.MaxInt32)
	return out
}

func TestSizeIsCheckedWhileExpanding(t *testing.T) {
	v := NewVault()
	token := tokenize(v, strings.Repeat("a", 220)+"@example.com")
	doc := []byte(`"` + strings.Repeat(token, 100_000) + `"`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	out, err := v.Restore(nil, doc, 1<<20)
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; out != nil || !errors.Is(err, ErrTooLarge) || spent > 4<<20 {
		t.Errorf("restored %d bytes, %v, and allocated %d", len(out), err, spent)
	}
	const want = `"[EMAIL_2] x"`
	for limit, wantErr := range map[int]error{len(want): nil, len(want) - 1: ErrTooLarge} {
		if out, err := v.Tokenize(nil, []byte(`"a@x.io x"`), int64(limit)); !errors.Is(err, wantErr) || err == nil && string(out) != want {
			t.Errorf("a limit of %d gives %s, %v", limit, out, err)
		}
	}
}

func TestStoppedWorkReturnsNoText(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r, v := New(Config{Secrets: []string{"hunter2"}}), NewVault()
	token := tokenize(v, "a@x.io")
	for _, doc := range []string{
		"[" + strings.Repeat(`"hunter2 a@x.io `+token+`",`, 5000) + "0]",
		`"` + strings.Repeat(`hunter2 a@x.io `+token, 5000) + `"`,
		`"` + strings.Repeat(`\n`, 50_000) + `hunter2"`,
	} {
		for name, work := range map[string]func(*share.Shift) ([]byte, error){
			"JSON":     func(s *share.Shift) ([]byte, error) { out, _, err := r.JSON(s, []byte(doc)); return out, err },
			"TextIn":   func(s *share.Shift) ([]byte, error) { out, _, err := r.TextIn(s, doc); return []byte(out), err },
			"Tokenize": func(s *share.Shift) ([]byte, error) { return v.Tokenize(s, []byte(doc), math.MaxInt32) },
			"Restore":  func(s *share.Shift) ([]byte, error) { return v.Restore(s, []byte(doc), math.MaxInt32) },
		} {
			_ = share.Do(ended, func(s *share.Shift) {
				if out, err := work(s); len(out) > 0 || !errors.Is(err, context.Canceled) {
					t.Errorf("%s(%.30s) gave %d bytes, %v", name, doc, len(out), err)
				}
			})
		}
	}
}

func TestLongStringsAreRedactedAcrossPieces(t *testing.T) {
	r := New(Config{Secrets: []string{`hun"ter2`}})
	for pad := pieceSize - 10; pad < pieceSize+2; pad++ {
		text := strings.Repeat("é", pad/2) + strings.Repeat("x", pad%2) + `hun\"ter2 hun%22ter2`
		if out, n, _ := r.JSON(nil, []byte(`"`+text+`"`)); n != 2 || !strings.HasSuffix(string(out), Marker+" "+Marker+`"`) {
			t.Errorf("after %d bytes: %d replacements, ending in %s", pad, n, out[pad:])
		}
	}
}
