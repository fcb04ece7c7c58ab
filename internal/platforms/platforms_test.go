// Package platforms holds only a test.
package platforms

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// This reads the source, since compiling for three more platforms takes minutes.
func TestOtherPlatformsTypeCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("reads every dependency")
	}
	for _, target := range []string{"darwin/arm64", "windows/amd64", "linux/arm64"} {
		system, arch, _ := strings.Cut(target, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax, Env: append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
		}, "../../cmd/...")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			t.Errorf("%s: %v", target, err)
		}
	}
}
