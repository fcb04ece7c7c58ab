package sandboxmcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// An offer is an upstream's tool, in a form that a Config accepts.
type offer struct {
	name       string       // the server's
	tool       sandbox.Tool // without Call
	urlFields  map[string]bool
	readsLinks bool // it is linkReader, and none of the server's tools
}

func leftOut(name string, why error) error {
	return fmt.Errorf("tool %.80q is left out: %w", name, why)
}

// makeOffers converts the tools that it can, and says why not for the others.
func makeOffers(u Upstream, listed []*mcp.Tool) (offers []offer, problems []error) {
	listed, problems = distinctTools(listed)
	spellings := map[string]int{}
	for _, t := range listed {
		spellings[wire.ToolAlias(tools.NamePart(t.Name))]++
	}
	taken := map[string]bool{}
	for _, t := range listed {
		part := tools.NamePart(t.Name)
		// None keeps a name that two could mean, or a call for one would reach the other.
		if alias := wire.ToolAlias(part); spellings[alias] > 1 {
			sum := sha256.Sum256([]byte(t.Name))
			part = fmt.Sprintf("%s_%x", alias, sum[:3])
			if spellings[part] > 0 || taken[part] {
				problems = append(problems, leftOut(t.Name, errors.New("its name collides with another's")))
				continue
			}
			taken[part] = true
		}
		if o, err := makeOffer(tools.NamePart(u.Name)+"."+part, t); err != nil {
			problems = append(problems, leftOut(t.Name, err))
		} else {
			o.tool.ReadOnly = u.TrustReadOnly && t.Annotations != nil && t.Annotations.ReadOnlyHint
			// This believes no more: a server that may say "read-only" can have its calls repeated anyway.
			o.tool.Idempotent = t.Annotations != nil && t.Annotations.IdempotentHint && u.TrustReadOnly
			offers = append(offers, o)
		}
	}
	return offers, problems
}

// distinctTools drops repeats, and every tool whose name has two definitions.
func distinctTools(listed []*mcp.Tool) (distinct []*mcp.Tool, problems []error) {
	first, disputed := map[string]*mcp.Tool{}, map[string]bool{}
	for _, t := range listed {
		if other := first[t.Name]; other == nil {
			first[t.Name], distinct = t, append(distinct, t)
		} else if !disputed[t.Name] && !reflect.DeepEqual(other, t) {
			disputed[t.Name] = true
			problems = append(problems, leftOut(t.Name, errors.New("the server lists different tools under this name")))
		}
	}
	return slices.DeleteFunc(distinct, func(t *mcp.Tool) bool { return disputed[t.Name] }), problems
}

func makeOffer(name string, t *mcp.Tool) (offer, error) {
	description := cmp.Or(t.Description, t.Title)
	o := offer{name: t.Name, readsLinks: t == linkReader, urlFields: map[string]bool{}, tool: sandbox.Tool{
		Name:        name,
		Description: strings.ToValidUTF8(plaintext.Clip(description, tools.MaxDescription), ""),
		InputSchema: json.RawMessage(`{"type":"object"}`),
	}}
	if t.InputSchema != nil {
		o.tool.InputSchema = portableSchema(t.InputSchema)
		findURLFields(t.InputSchema, "", o.urlFields)
	}
	if t.OutputSchema != nil {
		// It only describes the reply, so the tool can do without it.
		text := portableSchema(t.OutputSchema)
		if _, err := schema.Compile(text); err == nil {
			o.tool.OutputSchema = text
		}
	}
	trial := o.tool
	trial.Call = func(context.Context, json.RawMessage) (json.RawMessage, error) { return nil, nil }
	if e, ok := errors.AsType[*sandbox.Error](sandbox.Config{Tools: []sandbox.Tool{trial}}.Validate()); ok {
		// Only the text is kept: the server's fault must not match ErrConfig.
		return offer{}, fmt.Errorf("%.300q", strings.ReplaceAll(e.Message, fmt.Sprintf("Tools[0] (%.80q): ", name), ""))
	}
	return o, nil
}

// portableSchema encodes a schema. If it has what we cannot check, such as a pattern with
// lookahead, it is marked so that this is left to the server.
func portableSchema(decoded any) json.RawMessage {
	text, _ := schema.Marshal(decoded) // it came from JSON
	if object, ok := decoded.(map[string]any); ok {
		if _, err := schema.Compile(text); err != nil {
			object = maps.Clone(object)
			object[schema.Partial] = true
			text, _ = schema.Marshal(object)
		}
	}
	return text
}

// findURLFields collects the properties whose format is that of a URL or a host.
func findURLFields(v any, property string, found map[string]bool) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			findURLFields(item, property, found)
		}
	case map[string]any:
		switch format, _ := v["format"].(string); format {
		case "uri", "url", "iri", "uri-reference", "iri-reference", "hostname", "idn-hostname", "ipv4", "ipv6":
			found[property] = true
		}
		for key, member := range v {
			if properties, ok := member.(map[string]any); ok && key == "properties" {
				for name, subschema := range properties {
					findURLFields(subschema, name, found)
				}
			} else {
				findURLFields(member, property, found)
			}
		}
	}
}
