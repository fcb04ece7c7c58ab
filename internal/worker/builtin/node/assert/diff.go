package assert

import (
	"slices"
	"strings"
)

const (
	// maxEdits bounds the search for the shortest diff, whose cost is quadratic in the edits. Beyond it, all lines
	// between the common start and the common end are shown as changed.
	maxEdits = 1000
	// contextLines is how many unchanged lines are shown before the rest of their run is skipped.
	contextLines = 5
)

// An edit is a line marked '+' if only actual has it, '-' if only expected does, and otherwise ' '.
type edit struct {
	mark byte
	line string
}

// A differ compares two texts by line.
type differ struct {
	actual, expected []string
	ignoreCommas     bool // so that adding a last item does not change the line before it
}

func (d differ) same(x, y int) bool {
	a, e := d.actual[x], d.expected[y]
	return a == e || d.ignoreCommas && (strings.TrimSuffix(a, ",") == e || a == strings.TrimSuffix(e, ","))
}

func (d differ) kept(x, y int) edit {
	return edit{' ', max(d.actual[x], d.expected[y])} // the one with the comma
}

// edits is Myers's algorithm. rounds[n][i] is how far into actual n edits lead, i of them from actual.
func (d differ) edits() []edit {
	var rounds [][]int
	for n := 0; n <= maxEdits; n++ {
		row := make([]int, n+1)
		for i := range row {
			x := 0
			if n > 0 {
				from := predecessor(rounds[n-1], i)
				x = rounds[n-1][from] + i - from
			}
			y := x - (2*i - n)
			for x < len(d.actual) && y < len(d.expected) && d.same(x, y) {
				x, y = x+1, y+1
			}
			if row[i] = x; x >= len(d.actual) && y >= len(d.expected) {
				return d.retrace(rounds, i)
			}
		}
		rounds = append(rounds, row)
	}
	return d.coarse()
}

// predecessor picks the entry of the previous round from which entry i gets furthest.
func predecessor(previous []int, i int) int {
	if i == 0 || i < len(previous) && previous[i-1] < previous[i] {
		return i
	}
	return i - 1
}

func (d differ) retrace(rounds [][]int, i int) []edit {
	var list []edit
	x, y := len(d.actual), len(d.expected)
	for _, previous := range slices.Backward(rounds) {
		from := predecessor(previous, i)
		for ; x > previous[from]+i-from; x, y = x-1, y-1 {
			list = append(list, d.kept(x-1, y-1))
		}
		if from < i {
			x--
			list = append(list, edit{'+', d.actual[x]})
		} else {
			y--
			list = append(list, edit{'-', d.expected[y]})
		}
		i = from
	}
	for ; x > 0; x-- {
		list = append(list, d.kept(x-1, x-1))
	}
	slices.Reverse(list)
	return list
}

func (d differ) coarse() []edit {
	var list []edit
	start, x, y := 0, len(d.actual), len(d.expected)
	for ; start < min(x, y) && d.same(start, start); start++ {
		list = append(list, d.kept(start, start))
	}
	for start < min(x, y) && d.same(x-1, y-1) {
		x, y = x-1, y-1
	}
	for _, line := range d.actual[start:x] {
		list = append(list, edit{'+', line})
	}
	for _, line := range d.expected[start:y] {
		list = append(list, edit{'-', line})
	}
	for ; x < len(d.actual); x, y = x+1, y+1 {
		list = append(list, d.kept(x, y))
	}
	return list
}

// diff renders the part of a message that follows "+ actual - expected".
func diff(actual, expected string, ignoreCommas bool) string {
	edits := differ{strings.Split(actual, "\n"), strings.Split(expected, "\n"), ignoreCommas}.edits()
	var b strings.Builder
	write := func(list []edit) {
		for _, e := range list {
			b.WriteString(string(e.mark) + " " + e.line + "\n")
		}
	}
	note, unchanged := "", 0
	for i, e := range edits {
		if e.mark == ' ' {
			if unchanged++; unchanged > contextLines {
				continue
			}
		} else {
			held := max(unchanged-contextLines, 0)
			if held > 2 {
				b.WriteString("...\n")
				note, held = "\n... Skipped lines", 1
			}
			write(edits[i-held : i])
			unchanged = 0
		}
		write(edits[i : i+1])
	}
	return note + "\n\n" + strings.TrimRight(b.String(), " \n") + "\n"
}
