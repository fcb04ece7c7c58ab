// Package lint lets the command ask Sandbox.Compile for the warnings that only "sandbox check"
// gives. They are not in the API, where a Validator that refuses warnings would act on them.
package lint

import "context"

type key struct{}

// With returns a context that asks for the warnings.
func With(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// Wanted reports whether ctx comes from With.
func Wanted(ctx context.Context) bool { return ctx.Value(key{}) != nil }
