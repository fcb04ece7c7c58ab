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
	&Job{Source: "1", Input: []byte("2"), Env: []Variable{{"a", "b"}}, Review: ReviewNever, Last: true, Memory: 1 << 40},
	&Analysis{Imports: []string{"fs"}, Findings: []Finding{{"eval", Error, "m", "h", 1, 2}}},
	&Proceed{Run: true},
	&Output{Stderr: true, Text: []byte("x")},
	&Call{ID: 1, Service: Files, Args: []byte("a"), Body: []byte("b")},
	&Abort{ID: -1},
	&Reply{ID: 1, Fault: Fault{"E", "m", "h", true}, Result: []byte("r"), Body: []byte("b")},
	&Interrupt{},
	&Done{Outcome: Exception, Value: []byte("1"), Failure: Failure{"n", "m", "h", "s", 1, 2, 3}},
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
		if _, err := NewReader(bytes.NewReader(frame)).Read(1 << 10); !errors.Is(err, ErrProtocol) {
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
