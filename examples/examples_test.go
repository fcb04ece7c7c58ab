//go:build !race

package examples_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestExamples(t *testing.T) {
	for _, c := range []struct{ args, want string }{
		{"-C .. ./cmd/sandbox run examples/hello.ts", `{"Acme":162.5,"Globex":80}`},
		{"./basic", "sum: 6\ntimed out: true\n"},
		{"./report", "Acme: $174.55\nGlobex: $80.00\nfiles: 2, requests: 1, tool calls: 2\n"},
		{"./isolation", "value: 42, deadline: true, memory limit: false\n"},
	} {
		t.Run(c.args, func(t *testing.T) {
			out, err := exec.Command("go", append([]string{"run"}, strings.Fields(c.args)...)...).CombinedOutput()
			if err != nil || !strings.Contains(string(out), c.want) {
				t.Errorf("%v; want %q in\n%s", err, c.want, out)
			}
		})
	}
}
