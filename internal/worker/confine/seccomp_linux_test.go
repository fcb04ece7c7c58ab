//go:build amd64 || arm64

package confine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// evaluate runs a program as the kernel would.
func evaluate(t *testing.T, program []unix.SockFilter, arch, call uint32, args [6]uint32) uint32 {
	data := [16]uint32{call, arch}
	for i, value := range args {
		data[4+2*i] = value
	}
	var a uint32
	for pc := 0; ; pc++ {
		switch in := program[pc]; in.Code {
		case opLoad:
			a = data[in.K/4]
		case opAnd:
			a &= in.K
		case opJumpIfEqual, opJumpIfAtLeast:
			if a == in.K || in.Code == opJumpIfAtLeast && a > in.K {
				pc += int(in.Jt)
			} else {
				pc += int(in.Jf)
			}
		case opReturn:
			return in.K
		default:
			t.Fatalf("unknown instruction %+v", in)
		}
	}
}

// decide is what the rules mean, with no BPF.
func decide(rules []rule, call uint32, args [6]uint32) uint32 {
	fails := func(c check) bool { return !slices.Contains(c.values, args[c.index]&c.mask) }
	for _, r := range rules {
		if r.call == call && !slices.ContainsFunc(r.checks, fails) {
			return r.action
		}
	}
	return unix.SECCOMP_RET_KILL_PROCESS
}

func TestProgramMeansWhatTheRulesSay(t *testing.T) {
	rules := slices.Concat(runtimeRules(4242), libcRules(), raceRules())
	random := rand.New(rand.NewPCG(1, 2))
	for _, arch := range []uint32{unix.AUDIT_ARCH_X86_64, unix.AUDIT_ARCH_AARCH64} {
		program := assemble(arch, rules)
		compare := func(call uint32, args [6]uint32) {
			if got, want := evaluate(t, program, arch, call, args), decide(rules, call, args); got != want {
				t.Fatalf("call %d%x: action %#x, want %#x", call, args, got, want)
			}
			for _, action := range []uint32{
				evaluate(t, program, unix.AUDIT_ARCH_I386, call, args),
				evaluate(t, program, unix.AUDIT_ARCH_ARM, call, args),
				evaluate(t, program, arch, call|x32Bit, args),
			} {
				if action != unix.SECCOMP_RET_KILL_PROCESS {
					t.Fatalf("call %d in a foreign ABI: action %#x", call, action)
				}
			}
		}
		for call := range uint32(1024) {
			compare(call, [6]uint32{})
		}
		// Arguments that match a rule, and those that are one bit away.
		for _, r := range rules {
			for range 4 {
				var args [6]uint32
				for _, c := range r.checks {
					args[c.index] = c.values[random.IntN(len(c.values))]
				}
				compare(r.call, args)
				for bit := range 6 * 32 {
					near := args
					near[bit/32] ^= 1 << (bit % 32)
					compare(r.call, near)
				}
			}
		}
	}
}
