//go:build windows && wine

package api

import _ "unsafe" // for go:linkname

// Wine 8 lacks the call with which os.Root deletes a file, and does not say so in a
// way that Go knows. This selects the one that Go uses on older versions of Windows.
//
//go:linkname deleteTheOldWay internal/syscall/windows.TestDeleteatFallback
var deleteTheOldWay bool

func init() { deleteTheOldWay = true }
