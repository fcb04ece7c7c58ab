// Package sandboxsql keeps journals in PostgreSQL or SQLite, so that any host that reaches the
// database can resume a run. It imports no driver.
//
// All journals share one table, with a row for each entry. Later releases will read it as it is.
//
//	CREATE TABLE sandbox_journals (
//		id       TEXT   NOT NULL, -- the journal's id
//		seq      BIGINT NOT NULL, -- the entry's index, from 0
//		entry    BYTEA  NOT NULL, -- the entry, as it was given to Append
//		checksum BIGINT NOT NULL, -- the CRC-32 (IEEE) of entry
//		PRIMARY KEY (id, seq)
//	)
//
// An entry is as durable as the database's commits. If those are lost, as by restoring a backup or
// failing over to a replica that lags, the journal looks sound, and their calls are made again.
// SQLite needs a busy timeout, or a pool of one connection, for runs to share it.
package sandboxsql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/sandbox/sandbox"
)

const maxID = 255

const (
	createTable = `CREATE TABLE IF NOT EXISTS sandbox_journals (
		id TEXT NOT NULL, seq BIGINT NOT NULL, entry BYTEA NOT NULL, checksum BIGINT NOT NULL, PRIMARY KEY (id, seq))`

	// Of writers that pass the conditions at once, the primary key admits one. The second
	// condition stops a run whose journal was deleted during its last Append.
	insertEntry = `INSERT INTO sandbox_journals (id, seq, entry, checksum) SELECT $1, $2, $3, $4
		WHERE $2 = (SELECT COALESCE(MAX(seq) + 1, 0) FROM sandbox_journals WHERE id = $1)
		AND 0 = (SELECT COALESCE(MIN(seq), 0) FROM sandbox_journals WHERE id = $1)
		ON CONFLICT DO NOTHING`

	// A page has at most 256 entries, and ends with the one that takes it to 1 MiB.
	selectPage = `WITH sizes AS (
			SELECT seq, LENGTH(entry) AS size FROM sandbox_journals WHERE id = $1 AND seq >= $2 ORDER BY seq LIMIT 256
		), starts AS (
			SELECT seq, SUM(size) OVER (ORDER BY seq) - size AS start FROM sizes
		)
		SELECT seq, entry, checksum FROM sandbox_journals
		WHERE id = $1 AND seq BETWEEN $2 AND (SELECT MAX(seq) FROM starts WHERE start < 1048576) ORDER BY seq`

	deleteJournal = `DELETE FROM sandbox_journals WHERE id = $1`
)

var errNoDB = errors.New("sandboxsql: the database is nil")

// CreateTable makes the table, unless it exists. Several hosts may call it at once.
func CreateTable(ctx context.Context, db *sql.DB) error {
	if db == nil {
		return errNoDB
	}
	_, err := db.ExecContext(ctx, createTable)
	if err != nil { // PostgreSQL fails the loser of a race, by when the table exists
		_, err = db.ExecContext(ctx, createTable)
	}
	if err != nil {
		return fmt.Errorf("sandboxsql: creating the table: %w", err)
	}
	return nil
}

// Journal returns the journal with the given id, which is empty until a run appends to it. An id
// is 1 to 255 bytes of UTF-8 without NUL; with any other, Read and Append fail.
//
// Read fetches about 1 MiB at a time, and holds no connection while it yields. An entry that has
// changed, or is missing before the last, is an error, and the rows are left as they are.
func Journal(db *sql.DB, id string) sandbox.Journal { return journal{db, id} }

// Delete removes a journal, if there is one, so that a run with its id starts afresh. It is for
// a journal that no run is using. One that is appending at that moment can leave an entry behind,
// which reads as damage until Delete is called again.
func Delete(ctx context.Context, db *sql.DB, id string) error {
	j := journal{db, id}
	if err := j.check(); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, deleteJournal, id)
	return j.named(err)
}

type journal struct {
	db *sql.DB
	id string
}

// check refuses an id that one database would reject, and another might cut short.
func (j journal) check() error {
	if j.db == nil {
		return errNoDB
	}
	if j.id == "" || len(j.id) > maxID || !utf8.ValidString(j.id) || strings.ContainsRune(j.id, 0) {
		return fmt.Errorf("sandboxsql: an id must be 1 to %d bytes of UTF-8 without NUL, not %.40q (%d bytes)", maxID, j.id, len(j.id))
	}
	return nil
}

func (j journal) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sandboxsql: journal %q: %w", j.id, err)
}

func (j journal) Append(ctx context.Context, index int, entry []byte) error {
	if err := j.check(); err != nil {
		return err
	}
	if entry == nil {
		entry = []byte{} // nil is NULL
	}
	result, err := j.db.ExecContext(ctx, insertEntry, j.id, index, entry, checksum(entry))
	if err != nil {
		return j.named(err)
	}
	added, err := result.RowsAffected()
	if err == nil && added != 1 {
		err = fmt.Errorf("entry %d is not the next: another attempt has written to the journal, or it was deleted", index)
	}
	return j.named(err)
}

func (j journal) Read(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if err := j.check(); err != nil {
			yield(nil, err)
			return
		}
		for next := 0; ; {
			page, err := j.page(ctx, next)
			if err != nil {
				yield(nil, j.named(err))
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
			}
			next += len(page)
		}
	}
}

// page returns some of the entries from first on, and none only if there are none.
func (j journal) page(ctx context.Context, first int) (page [][]byte, _ error) {
	rows, err := j.db.QueryContext(ctx, selectPage, j.id, first)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for index := first; rows.Next(); index++ {
		var seq, sum int64
		var entry []byte
		switch err := rows.Scan(&seq, &entry, &sum); {
		case err != nil:
			return nil, fmt.Errorf("entry %d: %w", index, err)
		case seq != int64(index):
			return nil, fmt.Errorf("it is damaged: entry %d is missing", index)
		case sum != checksum(entry):
			return nil, fmt.Errorf("it is damaged: entry %d does not match its checksum", index)
		}
		page = append(page, entry)
	}
	return page, rows.Err()
}

func checksum(entry []byte) int64 { return int64(crc32.ChecksumIEEE(entry)) }
