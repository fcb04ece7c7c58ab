//go:build linux

// Package sql tests sandboxsql on real databases. It is a module, so that the drivers are not
// dependencies of the library.
package sql

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/testserver"
	"github.com/sandbox/sandbox/sandboxsql"
)

func TestPostgreSQL(t *testing.T) { suite(t, "pgx", testserver.Postgres(t)) }

func TestSQLite(t *testing.T) {
	suite(t, "sqlite", "file:"+t.TempDir()+"/db?_pragma=busy_timeout(60000)&_pragma=synchronous(off)")
}

func suite(t *testing.T, driver, address string) {
	for name, test := range map[string]func(*testing.T, *sql.DB){
		"order": order, "ids": ids, "writers": writers, "creators": creators, "pages": pages,
		"large": large, "damage": damage, "failures": failures, "resume": resume, "sample": sample,
	} {
		t.Run(name, func(t *testing.T) {
			db, err := sql.Open(driver, address)
			must(t, err)
			defer db.Close()
			db.SetMaxIdleConns(8)
			exec(t, db, `DROP TABLE IF EXISTS sandbox_journals`)
			must(t, sandboxsql.CreateTable(t.Context(), db))
			test(t, db)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v; want an error with %q", err, cause)
	}
}

func exec(t *testing.T, db *sql.DB, query string, args ...any) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), query, args...)
	must(t, err)
}

func fill(t *testing.T, db *sql.DB, id string, entries ...string) sandbox.Journal {
	t.Helper()
	j := sandboxsql.Journal(db, id)
	for i, entry := range entries {
		must(t, j.Append(t.Context(), i, []byte(entry)))
	}
	return j
}

func read(ctx context.Context, j sandbox.Journal) (entries []string, _ error) {
	for entry, err := range j.Read(ctx) {
		if err != nil {
			return entries, err
		}
		entries = append(entries, string(entry))
	}
	return entries, nil
}

func want(t *testing.T, j sandbox.Journal, entries ...string) {
	t.Helper()
	if got, err := read(t.Context(), j); err != nil || !slices.Equal(got, entries) {
		t.Errorf("read %.40q, %v; want %.40q", got, err, entries)
	}
}

func order(t *testing.T, db *sql.DB) {
	ctx, entries := t.Context(), []string{"007", "", "\x00\xff\\x41'"}
	refused(t, fill(t, db, "a").Append(ctx, 1, nil), "not the next")
	j, other := fill(t, db, "a", entries...), fill(t, db, "b", "kept")
	for _, index := range []int{-1, 0, 2, 4, 1 << 40} {
		refused(t, j.Append(ctx, index, []byte("x")), "not the next")
	}
	must(t, j.Append(ctx, 3, nil))
	must(t, sandboxsql.CreateTable(ctx, db))
	want(t, j, append(entries, "")...)

	for range 2 {
		must(t, sandboxsql.Delete(ctx, db, "a"))
	}
	refused(t, j.Append(ctx, 4, nil), "not the next")
	want(t, j)
	want(t, fill(t, db, "a", "again"), "again")
	want(t, other, "kept")
}

func ids(t *testing.T, db *sql.DB) {
	good := []string{"a", "A", "a ", "%", "1", "01", "1.0", "$2", `\`, "é", "e\u0301", `'; DROP TABLE sandbox_journals; --`, strings.Repeat("x", 255)}
	for _, id := range good {
		fill(t, db, id, id)
	}
	for _, id := range good {
		want(t, sandboxsql.Journal(db, id), id)
		must(t, sandboxsql.Delete(t.Context(), db, id))
	}
	for _, id := range []string{"", "a\x00b", "\xff", strings.Repeat("é", 128)} {
		unusable(t.Context(), t, db, id, "1 to 255 bytes")
	}
}

func unusable(ctx context.Context, t *testing.T, db *sql.DB, id, cause string) {
	t.Helper()
	j := sandboxsql.Journal(db, id)
	_, err := read(ctx, j)
	refused(t, err, cause)
	refused(t, j.Append(ctx, 0, nil), cause)
	refused(t, sandboxsql.Delete(ctx, db, id), cause)
}

func failures(t *testing.T, db *sql.DB) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	unusable(ended, t, db, "a", "canceled")
	refused(t, sandboxsql.CreateTable(ended, db), "canceled")
	unusable(t.Context(), t, nil, "a", "nil")
	refused(t, sandboxsql.CreateTable(t.Context(), nil), "nil")
	exec(t, db, `DROP TABLE sandbox_journals`)
	unusable(t.Context(), t, db, "a", "sandbox_journals")
}

// together calls fn from eight goroutines.
func together(fn func(n int) error) []error {
	var wg sync.WaitGroup
	errs := make([]error, 8)
	for n := range errs {
		wg.Go(func() { errs[n] = fn(n) })
	}
	wg.Wait()
	return errs
}

func writers(t *testing.T, db *sql.DB) {
	var winners []string
	for index := range 30 {
		for n, err := range together(func(n int) error {
			return sandboxsql.Journal(db, "a").Append(t.Context(), index, fmt.Append(nil, n))
		}) {
			if err == nil {
				winners = append(winners, fmt.Sprint(n))
			} else {
				refused(t, err, "not the next")
			}
		}
		if len(winners) != index+1 {
			t.Fatalf("%d appends have succeeded by index %d", len(winners), index)
		}
	}
	want(t, sandboxsql.Journal(db, "a"), winners...)
}

func creators(t *testing.T, db *sql.DB) {
	for range 10 {
		exec(t, db, `DROP TABLE sandbox_journals`)
		must(t, errors.Join(together(func(int) error { return sandboxsql.CreateTable(t.Context(), db) })...))
	}
}

// pages copies a journal as it reads it, over one connection.
func pages(t *testing.T, db *sql.DB) {
	db.SetMaxOpenConns(1)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var entries []string
	for i := range 600 {
		entries = append(entries, fmt.Sprint(i))
	}
	from, to, index := fill(t, db, "from", entries...), fill(t, db, "to"), 0
	for range from.Read(ctx) {
		break
	}
	for entry, err := range from.Read(ctx) {
		must(t, err)
		must(t, to.Append(ctx, index, entry))
		index++
	}
	want(t, to, entries...)
}

func large(t *testing.T, db *sql.DB) {
	entry := bytes.Repeat([]byte("0123456789abcdef"), 1<<17) // 2 MiB
	j, count := fill(t, db, "a", slices.Repeat([]string{string(entry)}, 16)...), 0
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := heap()
	for got, err := range j.Read(t.Context()) {
		must(t, err)
		if held := heap() - before; !bytes.Equal(got, entry) || held > 12<<20 {
			t.Fatalf("entry %d has %d bytes, and %d are held", count, len(got), held)
		}
		count++
	}
	if count != 16 {
		t.Errorf("read %d entries", count)
	}
}

func damage(t *testing.T, db *sql.DB) {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()
	for _, c := range [][2]string{
		{`UPDATE sandbox_journals SET entry = 'B' WHERE id = $1 AND seq = 1`, "entry 1 does not match its checksum"},
		{`UPDATE sandbox_journals SET checksum = checksum + 4294967296 WHERE id = $1 AND seq = 2`, "entry 2 does not match its checksum"},
		{`UPDATE sandbox_journals SET seq = 1000 WHERE id = $1 AND seq = 2`, "entry 2 is missing"},
		{`DELETE FROM sandbox_journals WHERE id = $1 AND seq = 1`, "entry 1 is missing"},
		{`DELETE FROM sandbox_journals WHERE id = $1 AND seq < 2`, "entry 0 is missing"},
	} {
		must(t, sandboxsql.Delete(t.Context(), db, "a"))
		j := fill(t, db, "a", "a", "b", "c")
		exec(t, db, c[0], "a")
		_, err := sb.Run(t.Context(), "1", sandbox.WithJournal(j))
		if refused(t, err, c[1]); !errors.Is(err, sandbox.ErrJournal) {
			t.Errorf("%v is not an ErrJournal", err)
		}
	}
	// The last case is what Delete leaves if it overlaps an Append.
	refused(t, sandboxsql.Journal(db, "a").Append(t.Context(), 3, nil), "not the next")
}

// resume has eight hosts take up one suspended run at once.
func resume(t *testing.T, db *sql.DB) {
	var approved atomic.Bool
	var charges atomic.Int64
	sb := sandbox.New(sandbox.Config{
		Limits: sandbox.Limits{Timeout: time.Minute},
		Tools: []sandbox.Tool{sandbox.NewTool("charge", "", func(context.Context, int) (int64, error) {
			return charges.Add(1), nil
		})},
		Approve: func(context.Context, sandbox.ToolCall) error {
			if charges.Load() == 0 || approved.Load() {
				return nil
			}
			return sandbox.ErrSuspended
		},
	})
	defer sb.Close()
	run := func(int) error {
		_, err := sb.Run(t.Context(), `await tools.charge(1); await tools.charge(2).catch(e => e.code)`, sandbox.WithJournal(sandboxsql.Journal(db, "a")))
		return err
	}
	if err := run(0); !errors.Is(err, sandbox.ErrSuspended) || charges.Load() != 1 {
		t.Fatalf("%v, after %d charges", err, charges.Load())
	}
	approved.Store(true)
	for _, err := range together(run) {
		if err != nil {
			refused(t, err, "not the next")
		}
	}
	if err := run(0); err != nil || charges.Load() != 2 {
		t.Errorf("%v, after %d charges", err, charges.Load())
	}
}

// sample uses a table as users have it. The file must never change.
func sample(t *testing.T, db *sql.DB) {
	statements, err := os.ReadFile("testdata/table.sql")
	must(t, err)
	exec(t, db, `DROP TABLE sandbox_journals`)
	if _, err := db.ExecContext(t.Context(), `SELECT sqlite_version()`); err != nil {
		statements = bytes.ReplaceAll(statements, []byte("x'"), []byte(`'\x`)) // PostgreSQL's way to write bytes
	}
	exec(t, db, string(statements))
	must(t, sandboxsql.CreateTable(t.Context(), db))
	j := sandboxsql.Journal(db, "order/é")
	must(t, j.Append(t.Context(), 3, []byte("new")))
	want(t, j, "123456789", "", "\x00\xff", "new")
}
