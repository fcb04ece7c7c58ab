package main

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

const (
	maxShapeDepth = 32  // what lies deeper is any
	maxShapeKeys  = 200 // an object with more is taken for a dictionary
)

// declareSample declares input from a sample's keys and kinds of value. No value is printed.
func declareSample(ctx context.Context, std stdio, arg string, limit int64) (string, error) {
	text, err := readInput(ctx, std, arg, limit)
	if err != nil {
		return "", err
	}
	var sample any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // so that none is out of range
	if err := decoder.Decode(&sample); err != nil {
		return "", usageErrorf("--input: %w", err)
	}
	var s shape
	s.add(sample, 0)
	return "declare const input: " + s.typeScript("") + ";\n", nil
}

// A shape is what the values at one place of a sample have been. The items of an array share one.
type shape struct {
	values, objects             int
	text, number, boolean, null bool
	items                       *shape
	members                     map[string]*shape
}

func (s *shape) add(value any, depth int) {
	if s.values++; depth > maxShapeDepth {
		return
	}
	switch value := value.(type) {
	case nil:
		s.null = true
	case string:
		s.text = true
	case json.Number:
		s.number = true
	case bool:
		s.boolean = true
	case []any:
		if s.items == nil {
			s.items = new(shape)
		}
		for _, item := range value {
			s.items.add(item, depth+1)
		}
	case map[string]any:
		if s.objects++; s.members == nil {
			s.members = map[string]*shape{}
		}
		for key, member := range value {
			if s.members[key] == nil {
				s.members[key] = new(shape)
			}
			s.members[key].add(member, depth+1)
		}
	}
}

// typeScript gives any where the sample says nothing, as with a null alone or an empty array.
func (s *shape) typeScript(indent string) string { return strings.Join(s.union(indent), " | ") }

func (s *shape) union(indent string) (options []string) {
	if s.text {
		options = append(options, "string")
	}
	if s.number {
		options = append(options, "number")
	}
	if s.boolean {
		options = append(options, "boolean")
	}
	if s.items != nil {
		if items := s.items.union(indent); len(items) == 1 {
			options = append(options, items[0]+"[]")
		} else {
			options = append(options, "("+strings.Join(items, " | ")+")[]")
		}
	}
	if s.objects > 0 {
		options = append(options, s.object(indent))
	}
	switch {
	case options == nil:
		return []string{"any"}
	case s.null:
		return append(options, "null")
	}
	return options
}

func (s *shape) object(indent string) string {
	if len(s.members) == 0 || len(s.members) > maxShapeKeys {
		return "{ [key: string]: any }"
	}
	var b strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s.members)) {
		member, separator := s.members[key], ": "
		if member.values < s.objects {
			separator = "?: "
		}
		b.WriteString(indent + "  " + schema.Key(key) + separator + member.typeScript(indent+"  ") + ";\n")
	}
	return "{\n" + b.String() + indent + "}"
}
