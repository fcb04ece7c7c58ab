package main

import (
	"context"
	"database/sql"

	"github.com/sandbox/sandbox"
)

// The lock is for workers that start at once.
const createShop = `SELECT pg_advisory_xact_lock(1);
	CREATE TABLE IF NOT EXISTS charges (key TEXT, item TEXT);
	CREATE TABLE IF NOT EXISTS shipments (key TEXT PRIMARY KEY, item TEXT);
	CREATE TABLE IF NOT EXISTS reminders (key TEXT, item TEXT)`

// shopTools each add a row. Only ship can tell a repeat, by the call's key, so only ship is
// called again if its worker dies during the call. The others would throw ERR_CUT_OFF.
func shopTools(db *sql.DB) []sandbox.Tool {
	tool := func(name, description, insert string) sandbox.Tool {
		return sandbox.NewTool(name, description, func(ctx context.Context, item string) (string, error) {
			info, _ := sandbox.RunInfoFrom(ctx)
			_, err := db.ExecContext(ctx, insert, info.CallKey, item)
			return info.CallKey, err
		})
	}
	ship := tool("ship", "Ships an item.", `INSERT INTO shipments VALUES ($1, $2) ON CONFLICT DO NOTHING`)
	ship.Idempotent = true
	return []sandbox.Tool{
		tool("charge", "Charges for an item.", `INSERT INTO charges VALUES ($1, $2)`),
		ship,
		tool("remind", "Asks for a review of an item.", `INSERT INTO reminders VALUES ($1, $2)`),
	}
}
