// Worker is a separate worker executable, for sandbox.Process.Command. It holds
// none of the host's packages, so none of their init functions or data reach it.
package main

import "github.com/sandbox/sandbox"

func main() { sandbox.ServeWorker() }
