package tools

import (
	"context"

	"github.com/sandbox/sandbox/internal/host/broker"
)

// WantsRaw reports, in a tool, whether the script asked for the reply as its server
// sent it. That changes the form of a reply, and nothing about the call.
func WantsRaw(ctx context.Context) bool { return broker.TicketOf(ctx).Raw }

func raw(task broker.Task) broker.Task {
	return func(ctx context.Context) broker.Answer {
		ticket := broker.TicketOf(ctx)
		ticket.Raw = true
		return task(ticket.With(ctx))
	}
}
