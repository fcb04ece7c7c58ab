// Package security holds only tests: one file for each threat, run through the
// public API. docs/security.md maps each claim to its test.
package security
