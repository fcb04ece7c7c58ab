package wire

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"
)

var samples = []Message{
	&Setup{Version: 1, UID: 2, GID: 3},
	&Hello{Version: 1, Layers: Seccomp, Problems: []string{"a", ""}},
	&Hello{Release: "v1.0.0", Unsupported: "why", Notes: []string{"a"}},
	&Job{Source: "1", Input: []byte("2"), Env: []Variable{{"a", "b"}}, Review: ReviewNever, Last: true, Memory: 1 << 40},
	&Analysis{Imports: []string{"fs"}, Findings: []Finding{{"eval", Error, "m", "h", 1, 2}}},
	&Proceed{Run: true},
	&Output{true, []byte("x"), true, -4, Position{"f", 1, 2}},
	&Job{Task: Load, Entry: "e", Export: "x", Packages: true, AllowEval: true, Console: true},
	&Prepare{Step: Compile, Modules: []Module{{"a", "b"}}},
	&Call{ID: 1, Service: Files, Args: []byte("a"), Body: []byte("b")},
	&Abort{ID: -1},
	&Reply{ID: 1, Fault: Fault{"E", "m", "h", true}, Result: []byte("r"), Body: []byte("b")},
	&Interrupt{},
	&Tape{[]byte("e"), 1, true, true},
	&Attachment{"a", "b/c", []byte("d")},
	&Job{Durable: Durable{[]byte("s"), 1, []byte("e"), 2, []int{1}, true}},
	&Done{Outcome: Exception, Value: []byte("1"), Failure: Failure{"n", "m", "h", "s", "f", 1, 2, "c", []byte("{}"), 3, 4}, Spent: true},
}

func encode(t testing.TB, m Message) []byte {
	var b bytes.Buffer
	if err := NewWriter(&b).Write(m); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestRoundTrip(t *testing.T) {
	for _, want := range samples {
		got, err := NewReader(bytes.NewReader(encode(t, want))).Read(1 << 10)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestBadFrames(t *testing.T) {
	for name, frame := range map[string][]byte{
		"huge":            {0xff, 0xff, 0xff, 0xff, kindOutput},
		"unknown type":    {0, 0, 0, 0, 0xee},
		"short":           {0, 0, 0, 1, kindOutput, 0},
		"trailing bytes":  {0, 0, 0, 1, kindInterrupt, 0},
		"negative length": {0, 0, 0, 2, kindOutput, 0, 1},
		"long list":       encode(t, &Analysis{Imports: make([]string, MaxImports+1)}),
	} {
		if _, err := NewReader(bytes.NewReader(frame)).Read(1 << 20); !errors.Is(err, ErrProtocol) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSkipToMagic(t *testing.T) {
	stream := "noise" + Magic[:5] + Magic + string(encode(t, &Interrupt{}))
	r := NewReader(strings.NewReader(stream))
	if err := r.SkipToMagic(100); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Read(0); err != nil {
		t.Error(err)
	}
	if err := NewReader(strings.NewReader(stream)).SkipToMagic(5); !errors.Is(err, ErrProtocol) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, m := range samples {
		f.Add(encode(f, m))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		m, err := NewReader(bytes.NewReader(frame)).Read(1 << 16)
		if err != nil {
			return
		}
		again, err := NewReader(bytes.NewReader(encode(t, m))).Read(1 << 16)
		if err != nil || !reflect.DeepEqual(m, again) {
			t.Errorf("%+v came back as %+v, %v", m, again, err)
		}
	})
}

func FuzzPayloads(f *testing.F) {
	payloads := []Payload{
		&FileRequest{Op: "open", Path: "a", Write: true, Position: 1}, &SourceRequest{[]string{"a", "b/"}, true}, &ToolRequest{CallTool, "a"},
		&FetchRequest{Op: FetchRead, Handle: 1, URL: "u", Headers: []HTTPHeader{{"a", "b"}}}, &FetchResponse{Status: 200, Open: true},
	}
	for _, p := range payloads {
		f.Add(Marshal(p))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, sample := range payloads {
			empty := func() Payload { return reflect.New(reflect.TypeOf(sample).Elem()).Interface().(Payload) }
			if p, again := empty(), empty(); Unmarshal(data, p) == nil && (Unmarshal(Marshal(p), again) != nil || !reflect.DeepEqual(p, again)) {
				t.Errorf("%+v came back as %+v", p, again)
			}
		}
	})
}

// The host takes only a type that MimeType leaves as it is, and callers put it into headers.
func FuzzMimeType(f *testing.F) {
	f.Add(`Text/HTML; charset="utf-8"; name*=utf-8''%0A%C3%A9`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := MimeType(text); len(got) > MaxAttachmentText || strings.ContainsFunc(got, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%q gave %q", text, got)
		}
	})
}
