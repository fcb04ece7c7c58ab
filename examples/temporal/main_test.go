//go:build linux

package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/sandbox/sandbox/internal/testserver"
)

// TestMain lets the test binary be a worker, which saves linking another.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-temporal" {
		main()
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startTemporal(t *testing.T) (c client.Client, address string) {
	program := testserver.Program(t, "temporal")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	address = free.Addr().String()
	cmd := exec.Command(program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	cmd.Env = []string{"HOME=" + t.TempDir(), "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	testserver.Await(t, testserver.Start(t, cmd, syscall.SIGKILL), func() (err error) {
		c, err = client.DialContext(t.Context(), client.Options{HostPort: address})
		return err
	})
	t.Cleanup(c.Close)
	return c, address
}

func TestAnotherWorkerFinishes(t *testing.T) {
	c, server := startTemporal(t)
	database := testserver.Postgres(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	db, err := sql.Open("pgx", database)
	must(t, err)
	defer db.Close()
	workers := map[string]*exec.Cmd{}
	for _, name := range []string{"one", "two"} {
		workers[name] = exec.Command(os.Args[0], "-temporal", server, "-postgres", database+"&application_name="+name)
		testserver.Start(t, workers[name], syscall.SIGKILL)
	}

	code, err := os.ReadFile("order.js")
	must(t, err)
	start := func(id string) (run client.WorkflowRun) {
		testserver.Await(t, nil, func() (err error) { // the namespace comes a little after the port
			run, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: queue}, Script, string(code))
			return err
		})
		return run
	}
	waiting := func(id string) (key string) {
		testserver.Await(t, nil, func() error {
			var calls []Call
			answer, err := c.QueryWorkflow(ctx, id, "", "waiting")
			if err != nil || answer.Get(&calls) != nil || len(calls) != 1 || calls[0].Tool != "charge" {
				return errors.Join(err, fmt.Errorf("the calls that wait are %v", calls))
			}
			key = calls[0].Key
			return nil
		})
		return key
	}
	wantRows := func(table, want string) {
		t.Helper()
		var got string
		must(t, db.QueryRowContext(ctx, `SELECT COALESCE(string_agg(key || ' ' || item, ', '), '') FROM `+table).Scan(&got))
		if got != want {
			t.Errorf("%s has %q; want %q", table, got, want)
		}
	}

	declined, run := start("declined"), start("approved")
	must(t, c.SignalWorkflow(ctx, "declined", "", "decide", Decision{Key: waiting("declined")}))
	if err := declined.Get(ctx, nil); err == nil || ctx.Err() != nil {
		t.Errorf("a declined order gave %v", err)
	}
	key := waiting("approved")
	wantRows("charges", "")

	// A lock holds the script in its call of ship, after the charge, and shows which worker has it.
	lock, err := db.BeginTx(ctx, nil)
	must(t, err)
	_, err = lock.ExecContext(ctx, `LOCK TABLE shipments IN SHARE MODE`)
	must(t, err)
	must(t, c.SignalWorkflow(ctx, "approved", "", "decide", Decision{key, true}))
	var victim string
	testserver.Await(t, nil, func() error {
		return db.QueryRowContext(ctx, `SELECT application_name FROM pg_stat_activity
			WHERE wait_event_type = 'Lock' AND query LIKE 'INSERT INTO shipments%'`).Scan(&victim)
	})
	must(t, workers[victim].Process.Kill())
	must(t, lock.Rollback())

	var order, again struct{ Item, Charge, Shipment, Reminder string }
	must(t, run.Get(ctx, &order))
	must(t, start("approved").Get(ctx, &again))
	if order.Charge != key || again != order {
		t.Errorf("approved %s, and got %v and then %v", key, order, again)
	}
	wantRows("charges", order.Charge+" "+order.Item)
	wantRows("shipments", order.Shipment+" "+order.Item)
	wantRows("reminders", order.Reminder+" "+order.Item)

	var slept, tookOver bool
	survivor := workers[map[string]string{"one": "two", "two": "one"}[victim]].Process.Pid
	for history := c.GetWorkflowHistory(ctx, "approved", run.GetRunID(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		event, err := history.Next()
		must(t, err)
		slept = slept || event.GetEventType() == enums.EVENT_TYPE_TIMER_FIRED
		if started := event.GetActivityTaskStartedEventAttributes(); started.GetLastFailure().GetTimeoutFailureInfo() != nil {
			tookOver = tookOver || strings.HasPrefix(started.GetIdentity(), fmt.Sprint(survivor, "@"))
		}
	}
	if !slept || !tookOver {
		t.Errorf("a timer fired: %v; the other worker took over: %v", slept, tookOver)
	}
}
