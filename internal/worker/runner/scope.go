package runner

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// A scope holds a Session's top-level variables. It is the object of the with
// statement around each script; see compile.Session.
type scope struct {
	realm     *realm.Realm
	variables map[string]*variable
	declared  []string // by let, const or class in the present run

	// The engine asks for a name three times in a row to read it once.
	lastName string
	last     *variable
}

type variable struct {
	value    goja.Value // nil until it is initialised
	constant bool
	imported bool        // value is a getter
	next     declaration // what the next assignment is
}

type declaration uint8

const (
	noDeclaration declaration = iota
	letDeclaration
	constDeclaration
)

func (s *scope) find(name string) *variable {
	if name != s.lastName {
		s.lastName, s.last = name, s.variables[name]
	}
	return s.last
}

// ensure gives the named variable, uninitialised if it is new.
func (s *scope) ensure(name string) *variable {
	if s.find(name) == nil {
		s.last = &variable{}
		s.variables[name] = s.last
	}
	return s.last
}

func (s *scope) declareVar(name string) {
	v := s.ensure(name)
	if v.imported {
		v.value, v.imported = s.Get(name), false
	}
	if v.constant = false; v.value == nil {
		v.value = goja.Undefined()
	}
}

// declareLexical leaves an earlier variable as it is until the declaration is
// reached, so that a run that throws before then loses nothing.
func (s *scope) declareLexical(name string) {
	s.ensure(name)
	s.declared = append(s.declared, name)
}

// settle forgets the declarations that the run did not reach.
func (s *scope) settle() {
	for _, name := range s.declared {
		if v := s.variables[name]; v != nil && v.value != nil {
			v.next = noDeclaration
		} else {
			delete(s.variables, name)
		}
	}
	s.declared, s.lastName, s.last = nil, "", nil
}

func (s *scope) Has(name string) bool { return s.find(name) != nil }
func (*scope) Delete(string) bool     { return false }
func (*scope) Keys() []string         { return nil }

func (s *scope) Get(name string) goja.Value {
	v := s.find(name)
	if v == nil {
		return nil
	}
	if v.value == nil {
		panic(s.uninitialised(name))
	}
	if v.imported {
		return s.realm.Call(v.value, goja.Undefined())
	}
	return v.value
}

func (s *scope) Set(name string, value goja.Value) bool {
	switch v := s.find(name); {
	case v == nil || value == nil:
		return false
	case v.next != noDeclaration:
		*v = variable{value: value, constant: v.next == constDeclaration}
	case v.value == nil:
		panic(s.uninitialised(name))
	case v.constant:
		panic(s.realm.NewError("TypeError", "", "Assignment to constant variable."))
	default:
		v.value = value
	}
	return true
}

func (s *scope) uninitialised(name string) *goja.Object {
	return s.realm.NewError("ReferenceError", "", "Cannot access '"+name+"' before initialization")
}
