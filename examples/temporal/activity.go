package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxsql"
)

type runner struct {
	db *sql.DB
	sb *sandbox.Sandbox
}

type decisionsKey struct{}

// Attempt is the activity. It starts or resumes the script, with the workflow's id as the
// journal's. If Temporal gives up on a worker that is in fact alive, the journal lets only one
// of the two attempts go on.
func (r runner) Attempt(ctx context.Context, code string, decisions map[string]bool) (Outcome, error) {
	ctx, stop := context.WithCancel(context.WithValue(ctx, decisionsKey{}, decisions))
	defer stop()
	go heartbeat(ctx)

	journal := sandboxsql.Journal(r.db, activity.GetInfo(ctx).WorkflowExecution.ID)
	res, err := r.sb.Run(ctx, code, sandbox.WithJournal(journal))
	e, failed := errors.AsType[*sandbox.Error](err)
	if !failed {
		return Outcome{Value: res.Value}, err
	}
	switch e.Kind {
	case sandbox.ErrSuspended:
		outcome := Outcome{Sleep: e.RetryAfter}
		for _, call := range res.Calls {
			if errors.Is(call.Err, sandbox.ErrSuspended) {
				outcome.Waiting = append(outcome.Waiting, Call{call.Key, call.Name, call.Input})
			}
		}
		return outcome, nil
	case sandbox.ErrJournal, sandbox.ErrBusy, sandbox.ErrTimeout, sandbox.ErrCanceled, sandbox.ErrClosed, sandbox.ErrIsolation, sandbox.ErrInternal:
		return Outcome{}, err // another attempt may get further
	default:
		return Outcome{}, temporal.NewNonRetryableApplicationError(e.Error(), string(e.Kind), nil)
	}
}

func heartbeat(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			activity.RecordHeartbeat(ctx)
		}
	}
}

// approve makes each charge wait until the workflow has a decision on it.
func approve(ctx context.Context, call sandbox.ToolCall) error {
	decisions, _ := ctx.Value(decisionsKey{}).(map[string]bool)
	switch approved, decided := decisions[call.Key]; {
	case call.Name != "charge" || approved:
		return nil
	case decided:
		return errors.New("the charge was declined")
	default:
		return sandbox.ErrSuspended
	}
}
