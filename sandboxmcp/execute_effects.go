package sandboxmcp

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/plaintext"
)

const maxEffectInput = 200

// A runEffect is a call that reached a tool which is not ReadOnly.
type runEffect struct {
	Tool  string `json:"tool"`
	Input string `json:"input"`
	// Outcome is "done", or "unknown" if the call failed or was cut off.
	Outcome string `json:"outcome"`
}

// withEffectsNoted returns t, which tells its execution of each call that reaches it.
// Result.Calls alone does not tell those from the ones that were refused.
func withEffectsNoted(t sandbox.Tool) sandbox.Tool {
	if t.ReadOnly {
		return t
	}
	call := t.Call
	t.Call = func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
		e, ok := ctx.Value(executionKey{}).(*execution)
		if !ok {
			return call(ctx, input)
		}
		info, _ := sandbox.RunInfoFrom(ctx)
		e.noteReached(info.CallKey, true)
		reply, err := call(ctx, input)
		if didNothing(err) {
			e.noteReached(info.CallKey, false)
		}
		return reply, err
	}
	return t
}

func didNothing(err error) bool {
	shown, _ := toolErrorIn(err)
	_, refused := errors.AsType[*tools.Refusal](err)
	return refused || shown.Code == codeUnavailable || errors.Is(err, sandbox.ErrSuspended)
}

func (e *execution) noteReached(key string, reached bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reached[key] = reached
}

// effects picks from calls, which have been redacted.
func (e *execution) effects(calls []sandbox.ToolCall) (effects []runEffect) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, call := range calls {
		if !e.reached[call.Key] {
			continue
		}
		effect := runEffect{Tool: call.Name, Input: string(call.Input), Outcome: "done"}
		if len(effect.Input) > maxEffectInput {
			effect.Input = plaintext.Clip(effect.Input, maxEffectInput) + "…"
		}
		if call.Err != nil {
			effect.Outcome = "unknown"
		}
		effects = append(effects, effect)
	}
	return effects
}
