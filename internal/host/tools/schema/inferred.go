package schema

import (
	"encoding/json"
	"slices"
)

// An inferred is a schema with the keywords that a Go type can give.
type inferred struct {
	Type                 kinds                `json:"type,omitempty"`
	Properties           members              `json:"properties,omitzero"`
	Items                *inferred            `json:"items,omitempty"`
	Ref                  string               `json:"$ref,omitempty"`
	Defs                 map[string]*inferred `json:"$defs,omitempty"`
	Description          string               `json:"description,omitempty"`
	Minimum              *float64             `json:"minimum,omitempty"`
	Maximum              *float64             `json:"maximum,omitempty"`
	Pattern              string               `json:"pattern,omitempty"`
	MinItems             *int                 `json:"minItems,omitempty"`
	MaxItems             *int                 `json:"maxItems,omitempty"`
	Required             []string             `json:"required,omitempty"`
	AdditionalProperties *inferred            `json:"additionalProperties,omitempty"`
	PropertyNames        *inferred            `json:"propertyNames,omitempty"`
	AnyOf                []*inferred          `json:"anyOf,omitempty"`
	ContentEncoding      string               `json:"contentEncoding,omitempty"`
	Format               string               `json:"format,omitempty"`

	never bool // no value matches
}

func (s *inferred) MarshalJSON() ([]byte, error) {
	type keywords inferred
	text, err := json.Marshal((*keywords)(s))
	if string(text) == "{}" {
		return json.Marshal(!s.never)
	}
	return text, err
}

type kinds []string

func (k kinds) MarshalJSON() ([]byte, error) {
	if len(k) == 1 {
		return json.Marshal(k[0])
	}
	return json.Marshal([]string(k))
}

// members are properties in the order of their fields.
type members []member

type member struct {
	key    string
	schema *inferred
}

func (all members) MarshalJSON() ([]byte, error) {
	text := []byte("{")
	for i, m := range all {
		key, _ := json.Marshal(m.key) // a string cannot fail
		schema, err := m.schema.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, slices.Concat(key, []byte(":"), schema)...)
	}
	return append(text, '}'), nil
}
