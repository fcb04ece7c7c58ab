//go:build cgo

package confine

const cgoEnabled = true
