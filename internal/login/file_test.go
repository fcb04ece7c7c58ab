package login

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func sample(t *testing.T, edit func(string) string) (File, string) {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	f, text := FileFor(t.TempDir(), "https://mcp.example.com/mcp"), edit(string(data))
	if err := os.WriteFile(f.path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return f, text
}

func TestVersion1IsReadAndWritten(t *testing.T) {
	f, text := sample(t, strings.Clone)
	if name := filepath.Base(f.path); name != "7a930d27a3f5c4643da88c1794444840.json" {
		t.Errorf("the file is now called %s", name)
	}
	want := record{1, f.server, "https://mcp.example.com", "https://auth.example.com/token", "sample-client", "sample-secret", "basic",
		"sample-access", "sample-refresh", time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)}
	if got, err := f.read(); err != nil || *got != want {
		t.Fatalf("read %+v, %v", got, err)
	}
	if err := f.write(&want); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(f.path); string(got) != text {
		t.Errorf("wrote %s", got)
	}
}

func TestABadFileIsNamedAndLeftAlone(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"}", "", "damaged"},
		{`"sample-access"`, `""`, "damaged"},
		{`"version": 1,`, "", "damaged"},
		{"https://auth", "http://auth", "damaged"},
		{"2030-01-02", "sample-access", "damaged"},
		{`"version": 1`, `"version": 2`, "has version 2"},
		{"com/mcp", "com/other", "for another server"},
	} {
		f, text := sample(t, strings.NewReplacer(c.from, c.to).Replace)
		err := f.update(t.Context(), func(*record) (*record, error) { return &record{}, nil })
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), f.path) || strings.Contains(err.Error(), "sample-") {
			t.Errorf("%v: got %v", c, err)
		}
		if now, _ := os.ReadFile(f.path); string(now) != text {
			t.Errorf("%v: the file was changed", c)
		}
	}
}

func TestAFileThatOthersCanReadIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	f, _ := sample(t, strings.Clone)
	if err := os.Chmod(f.path, 0o640); err != nil {
		t.Fatal(err)
	}
	if _, err := f.read(); err == nil || !strings.Contains(err.Error(), "open to other users") {
		t.Errorf("got %v", err)
	}
}

func TestAFolderOutOfReachIsNoLogin(t *testing.T) {
	f, _ := sample(t, strings.Clone)
	h := &Handler{File: FileFor(filepath.Join(f.path, "below a file"), f.server)}
	if source, err := h.TokenSource(t.Context()); source != nil || err != nil {
		t.Errorf("got %v, %v", source, err)
	}
}
