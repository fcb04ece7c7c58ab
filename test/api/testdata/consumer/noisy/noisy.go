// Package noisy does in its init function what other people's packages do.
package noisy

import "os"

// Required is set by the linker to the name of a variable that must be set.
var Required string

func init() {
	os.Stdout.WriteString("starting up\n")
	if Required != "" && os.Getenv(Required) == "" {
		os.Stderr.WriteString(Required + " is not set\n")
		os.Exit(1)
	}
}
