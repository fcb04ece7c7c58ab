package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// ForInput describes the JSON that encoding/json reads into a t.
func ForInput(t reflect.Type) (json.RawMessage, error) {
	for seen := map[reflect.Type]bool{}; t.Kind() == reflect.Pointer && !seen[t]; t = t.Elem() {
		seen[t] = true // the tool is never given a nil pointer
	}
	return infer(t, true)
}

// ForOutput describes the JSON that encoding/json writes for a t.
func ForOutput(t reflect.Type) (json.RawMessage, error) { return infer(t, false) }

type inference struct {
	input bool
	open  map[reflect.Type]bool   // the types that are being described
	names map[reflect.Type]string // in defs, of the types that contain themselves
	defs  map[string]*inferred
}

func infer(t reflect.Type, input bool) (json.RawMessage, error) {
	in := inference{input, map[reflect.Type]bool{}, map[reflect.Type]string{}, map[string]*inferred{}}
	s, err := in.describe(t)
	if err != nil {
		return nil, err
	}
	if s.Ref != "" { // clients of MCP look for the type at the top
		s = new(*in.defs[in.names[t]])
	}
	if input && t.Kind() == reflect.Map && len(s.Type) > 1 {
		s.Type = kinds{kindObject}
	}
	if len(in.defs) > 0 {
		s.Defs = in.defs
	}
	text, err := json.Marshal(s)
	if string(text) == "true" {
		text = []byte("{}")
	}
	return text, err
}

func (in *inference) describe(t reflect.Type) (*inferred, error) {
	if in.open[t] && in.names[t] == "" {
		name, _, _ := strings.Cut(t.Name(), "[")
		if !IsIdentifier(name) {
			name = "Type"
		}
		if _, taken := in.defs[name]; taken {
			name += "_" + strconv.Itoa(len(in.defs))
		}
		in.names[t], in.defs[name] = name, nil
	}
	if in.names[t] == "" {
		in.open[t] = t.Name() != "" // every cycle passes through a named type
		s, err := in.describeKind(t)
		if delete(in.open, t); err != nil || in.names[t] == "" {
			return s, err
		}
		in.defs[in.names[t]] = s
	}
	return &inferred{Ref: "#/$defs/" + in.names[t]}, nil
}

// custom reports whether t has its own JSON form, or its own form as text.
func (in *inference) custom(t reflect.Type) (asJSON, asText bool) {
	p := reflect.PointerTo(t)
	if in.input {
		return p.Implements(reflect.TypeFor[json.Unmarshaler]()), p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	}
	// A method on the pointer is used only where the value has an address.
	text := reflect.TypeFor[encoding.TextMarshaler]()
	return p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(text) && !t.Implements(text), t.Implements(text)
}

func (in *inference) describeKind(t reflect.Type) (*inferred, error) {
	switch asJSON, asText := in.custom(t); {
	case t.Kind() == reflect.Pointer:
		s, err := in.describe(t.Elem())
		return orNull(s), err
	case t == reflect.TypeFor[time.Time]():
		return &inferred{Type: kinds{kindString}, Format: "date-time"}, nil
	case t == reflect.TypeFor[big.Int]():
		return &inferred{Type: kinds{kindInteger}}, nil
	case t == reflect.TypeFor[json.Number]():
		return &inferred{Type: kinds{kindNumber}}, nil
	case asJSON, t.Kind() == reflect.Interface && (!in.input || t.NumMethod() == 0):
		return &inferred{}, nil
	case asText:
		return &inferred{Type: kinds{kindString}}, nil
	}
	switch t.Kind() {
	case reflect.Bool:
		return &inferred{Type: kinds{kindBoolean}}, nil
	case reflect.String:
		return &inferred{Type: kinds{kindString}}, nil
	case reflect.Float32, reflect.Float64:
		return &inferred{Type: kinds{kindNumber}}, nil
	case reflect.Int, reflect.Int64:
		return &inferred{Type: kinds{kindInteger}}, nil
	case reflect.Int8, reflect.Int16, reflect.Int32:
		half := math.Ldexp(1, t.Bits()-1)
		return &inferred{Type: kinds{kindInteger}, Minimum: new(-half), Maximum: new(half - 1)}, nil
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return &inferred{Type: kinds{kindInteger}, Minimum: new(0.0)}, nil
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return &inferred{Type: kinds{kindInteger}, Minimum: new(0.0), Maximum: new(math.Ldexp(1, t.Bits()) - 1)}, nil
	case reflect.Slice:
		if asJSON, asText := in.custom(t.Elem()); t.Elem().Kind() == reflect.Uint8 && !asJSON && !asText {
			return orNull(&inferred{Type: kinds{kindString}, ContentEncoding: "base64"}), nil
		}
		items, err := in.describe(t.Elem())
		return orNull(&inferred{Type: kinds{kindArray}, Items: items}), err
	case reflect.Array:
		items, err := in.describe(t.Elem())
		return &inferred{Type: kinds{kindArray}, Items: items, MinItems: new(t.Len()), MaxItems: new(t.Len())}, err
	case reflect.Map:
		return in.describeMap(t)
	case reflect.Struct:
		return in.describeStruct(t)
	}
	return nil, fmt.Errorf("%s has no JSON form", t)
}

func orNull(s *inferred) *inferred {
	switch {
	case s == nil:
	case s.Ref != "":
		return &inferred{AnyOf: []*inferred{s, {Type: kinds{kindNull}}}}
	case len(s.Type) == 1:
		s.Type = append(s.Type, kindNull)
	}
	return s
}

func isIntegerKind(k reflect.Kind) bool { return reflect.Int <= k && k <= reflect.Uintptr }

// integerText allows one spelling of each integer, so that two keys are never one.
const integerText = `^(0|-?[1-9][0-9]*)$`

func (in *inference) describeMap(t reflect.Type) (*inferred, error) {
	values, err := in.describe(t.Elem())
	s := &inferred{Type: kinds{kindObject}, AdditionalProperties: values}
	switch _, asText := in.custom(t.Key()); {
	case asText || t.Key().Kind() == reflect.String:
	case isIntegerKind(t.Key().Kind()):
		s.PropertyNames = &inferred{Pattern: integerText}
	default:
		return nil, fmt.Errorf("the keys of %s have no JSON form", t)
	}
	return orNull(s), err
}

func (in *inference) describeStruct(t reflect.Type) (*inferred, error) {
	s := &inferred{Type: kinds{kindObject}, Properties: members{}, AdditionalProperties: &inferred{never: true}}
	for _, f := range visibleFields(t) {
		property, err := in.describe(f.Type)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		if in.input && f.unsettable {
			return nil, fmt.Errorf("field %s is behind an embedded pointer to an unexported struct, which encoding/json cannot set", f.Name)
		}
		if slices.Contains(f.options, "string") {
			property = in.quoted(f.Type, property)
		}
		property.Description = f.Tag.Get("jsonschema")
		s.Properties = append(s.Properties, member{f.key, property})
		omitted := slices.Contains(f.options, "omitempty") || slices.Contains(f.options, "omitzero")
		if !omitted && !f.indirect && (!in.input || f.Type.Kind() != reflect.Pointer) {
			s.Required = append(s.Required, f.key)
		}
	}
	return s, nil
}

// quoted applies the ",string" option, which only some kinds obey.
func (in *inference) quoted(t reflect.Type, plain *inferred) *inferred {
	base := t
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		base = t.Elem()
	}
	s := &inferred{Type: kinds{kindString}}
	switch asJSON, asText := in.custom(base); {
	case asJSON || asText:
		return plain
	case isIntegerKind(base.Kind()):
		s.Pattern = integerText
	case base.Kind() == reflect.Bool:
		s.Pattern = "^(true|false)$"
	case base.Kind() != reflect.String && base.Kind() != reflect.Float32 && base.Kind() != reflect.Float64:
		return plain
	}
	if base != t {
		return orNull(s)
	}
	return s
}

// A field is a struct's field, or one promoted from a struct that it embeds.
type field struct {
	reflect.StructField
	key                  string
	options              []string
	tagged               bool
	depth                int
	indirect, unsettable bool // reached through an embedded pointer; through an unexported one
}

// visibleFields follows encoding/json: of the fields with one key, the least
// deeply embedded wins, then a tagged one, and a tie hides them all.
func visibleFields(t reflect.Type) []field {
	all := allFields(t, field{}, []reflect.Type{t})
	var visible []field
	for i, f := range all {
		hidden := false
		for j, rival := range all {
			if i != j && rival.key == f.key && (rival.depth < f.depth || rival.depth == f.depth && (rival.tagged || !f.tagged)) {
				hidden = true
			}
		}
		if !hidden {
			visible = append(visible, f)
		}
	}
	return visible
}

func allFields(t reflect.Type, outer field, path []reflect.Type) (fields []field) {
	for sf := range t.Fields() {
		tag, base, pointer := sf.Tag.Get("json"), sf.Type, sf.Type.Kind() == reflect.Pointer
		if pointer {
			base = base.Elem()
		}
		embedded := sf.Anonymous && base.Kind() == reflect.Struct
		if tag == "-" || !sf.IsExported() && !embedded {
			continue
		}
		parts := strings.Split(tag, ",")
		name := parts[0]
		if strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < ' ' || r > '~' || strings.ContainsRune("\"'`\\", r))
		}) {
			name = ""
		}
		f := field{sf, cmp.Or(name, sf.Name), parts[1:], name != "", outer.depth + 1, outer.indirect, outer.unsettable || pointer && !sf.IsExported()}
		if !embedded || f.tagged {
			fields = append(fields, f)
		} else if !slices.Contains(path, base) {
			f.indirect = f.indirect || pointer
			fields = append(fields, allFields(base, f, append(path, base))...)
		}
	}
	return fields
}
