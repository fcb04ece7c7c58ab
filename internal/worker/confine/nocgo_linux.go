//go:build !cgo

package confine

const cgoEnabled = false
