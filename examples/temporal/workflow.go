package main

import (
	"encoding/json"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// An Outcome is how an attempt at a script ended: with a sleep, with calls that wait, or with its value.
type Outcome struct {
	Sleep   time.Duration
	Waiting []Call
	Value   json.RawMessage
}

// A Call waits for a Decision. The query "waiting" lists them.
type Call struct {
	Key, Tool string
	Input     json.RawMessage
}

// A Decision is the signal "decide".
type Decision struct {
	Key      string
	Approved bool
}

// Script is the workflow. Temporal does the waiting and the retrying; the journal knows how far
// the script has come.
func Script(ctx workflow.Context, code string) (json.RawMessage, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Minute,
		HeartbeatTimeout:    5 * time.Second, // how soon a dead worker is noticed
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 10},
	})
	var last Outcome
	if err := workflow.SetQueryHandler(ctx, "waiting", func() ([]Call, error) { return last.Waiting, nil }); err != nil {
		return nil, err
	}
	decisions := map[string]bool{}
	for {
		last = Outcome{}
		if err := workflow.ExecuteActivity(ctx, "Attempt", code, decisions).Get(ctx, &last); err != nil {
			return nil, err
		}
		switch {
		case last.Sleep > 0:
			if err := workflow.Sleep(ctx, last.Sleep); err != nil {
				return nil, err
			}
		case len(last.Waiting) > 0:
			workflow.NewSelector(ctx).AddReceive(workflow.GetSignalChannel(ctx, "decide"), func(c workflow.ReceiveChannel, _ bool) {
				var d Decision
				c.Receive(ctx, &d)
				decisions[d.Key] = d.Approved
			}).AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {}).Select(ctx)
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		default:
			return last.Value, nil
		}
	}
}
