// Package doccheck holds only tests, which keep the manual true to the code.
package doccheck
