package sandboxmcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
)

// execute reports every failure as a result, which the model sees, and none as a
// protocol error, which it may not.
func (s *Server) execute(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	current := s.toolset()
	code, opts, err := s.readCall(req.Params.Arguments, current.tools)
	if err != nil {
		return runReport{Error: &runFailure{Kind: "arguments", Message: err.Error()}}.result(s.maxResult)
	}
	if req.Extra != nil && req.Extra.TokenInfo != nil {
		opts = append(opts, sandbox.WithCaller(req.Extra.TokenInfo.UserID))
	}
	if token := req.Params.GetProgressToken(); token != nil {
		p := startProgress(ctx, req.Session, token)
		defer p.stop()
		opts = append(opts, sandbox.WithOutput(p, p))
	}

	res, err := current.sandbox.Run(ctx, code, opts...)
	report := newRunReport(res)
	if failure, ok := errors.AsType[*sandbox.Error](err); ok {
		report.Value, report.Error = nil, explainFailure(failure, code)
		if isOperatorsFault(failure) {
			s.logger.ErrorContext(ctx, "cannot_run", "error", failure.Error())
		}
	}
	return report.result(s.maxResult)
}

// readCall turns the arguments of execute into options, which can only narrow.
func (s *Server) readCall(arguments json.RawMessage, set *tools.Set) (string, []sandbox.RunOption, error) {
	var (
		code    *string
		input   json.RawMessage // never decoded, so that integers keep their digits
		timeout *float64
		names   []string
		opts    []sandbox.RunOption
	)
	err := decodeParameters(arguments, parameter{"code", "a string", &code}, parameter{"input", "JSON", &input},
		parameter{"timeout_ms", "a number", &timeout}, parameter{"tools", "an array of tool names", &names})
	if err != nil {
		return "", nil, err
	}
	if code == nil {
		return "", nil, errors.New(`"code" is required`)
	}
	if input != nil {
		opts = append(opts, sandbox.WithInput(input))
	}
	if timeout != nil {
		ms, most := *timeout, s.limits.Timeout.Milliseconds()
		if ms < 1 || ms > float64(most) || ms != math.Trunc(ms) {
			return "", nil, fmt.Errorf(`"timeout_ms" is %s; it must be a whole number from 1 to %d, the server's limit`,
				strconv.FormatFloat(ms, 'g', 12, 64), most)
		}
		opts = append(opts, sandbox.WithLimits(sandbox.Limits{Timeout: time.Duration(ms) * time.Millisecond}))
	}
	if names != nil {
		for _, name := range names {
			if set.Has(name) {
				continue
			}
			hint := "search_tools finds the names"
			if near := set.Near(name); len(near) > 0 {
				hint = "did you mean " + strings.Join(near, " or ") + "?"
			}
			return "", nil, fmt.Errorf(`"tools" names %.80q, which is not a tool; %s`, name, hint)
		}
		opts = append(opts, sandbox.WithTools(names...))
	}
	return *code, opts, nil
}

// A parameter is one key of a tool's arguments.
type parameter struct {
	name, kind string
	into       any
}

// decodeParameters matches keys exactly, which encoding/json would not: a
// mistyped "tools" that was ignored would grant every tool.
func decodeParameters(arguments json.RawMessage, parameters ...parameter) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return errors.New("the arguments must be an object")
	}
	var known []string
	for _, p := range parameters {
		if text, ok := given[p.name]; ok && json.Unmarshal(text, p.into) != nil {
			return fmt.Errorf("%q must be %s", p.name, p.kind)
		}
		delete(given, p.name)
		known = append(known, p.name)
	}
	if len(given) > 0 {
		return fmt.Errorf("there is no argument %.40q; the arguments are: %s", slices.Min(slices.Collect(maps.Keys(given))), strings.Join(known, ", "))
	}
	return nil
}
