// Package sandbox runs untrusted JavaScript and TypeScript.
//
//	res, err := sandbox.New(sandbox.Default()).Run(ctx, `[1, 2, 3].map(x => x * 2)`)
//
// Each script runs in a worker process that the kernel confines, and that holds
// no authority: it has one byte stream to the host, and can open no file and no
// socket. The host enforces [Limits] from outside, and does all input and output
// on the script's behalf, as far as the [Config] grants it.
//
// The worker is the host's own executable, started again and taken over before
// main, so there is nothing to install and nothing to add to main. See [Process]
// for what that implies, and for the alternative.
//
// A script may use await, return, import and require at its top level. Its value
// is what a top-level return gives, else its default export, else its last
// expression, and reaches the caller as JSON in a [Result]. Every error is an
// [*Error], whose [Kind] works with errors.Is.
package sandbox
