package repair

import (
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's errors call null undefined. Which it was shows only while the error is being
// made, so it is noted in the error's stack, as the name of a frame, for rewordError.

const nullFrame = "%null"

func noteNull(r *realm.Realm) string {
	if peek.AtNull(r.VM) {
		return nullFrame
	}
	return ""
}
