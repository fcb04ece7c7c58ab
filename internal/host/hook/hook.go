// Package hook calls the user's code, which may panic, or ignore its context.
package hook

import (
	"context"
	"errors"
	"fmt"
)

// Guard calls fn, and turns a panic into an error.
func Guard(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return fn()
}

// Go calls fn on a goroutine of its own. The channel gets one result, however fn ends.
func Go(fn func() error) <-chan error {
	result := make(chan error, 1)
	go func() {
		err := errors.New("the hook ended its goroutine without returning")
		defer func() { result <- err }()
		err = Guard(fn)
	}()
	return result
}

// Call calls fn on a goroutine of its own, and returns when fn does or when ctx
// ends, whichever is first.
func Call(ctx context.Context, fn func() error) error {
	select {
	case err := <-Go(fn):
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
