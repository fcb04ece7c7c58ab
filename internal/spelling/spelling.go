// Package spelling finds the name that a mistyped one may have meant.
package spelling

// Distance counts the edits between a and b, a swap of neighbours being one. It
// gives up with a count over limit, so its cost is linear in their length.
func Distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a) + len(b)
	case limit == 0 || max(len(a)-len(b), len(b)-len(a)) > limit:
		return limit + 1
	}
	least := min(Distance(a[1:], b[1:], limit-1), Distance(a[1:], b, limit-1), Distance(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		least = min(least, Distance(a[2:], b[2:], limit-1))
	}
	return least + 1
}
