package inspect

import (
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"
)

// newline starts a line that is indented by extra columns more than the value at hand.
func (p *printer) newline(extra int) string { return "\n" + strings.Repeat(" ", p.indent+extra) }

func (p *printer) reindent(text string) string {
	if p.indent == 0 {
		return text
	}
	return strings.ReplaceAll(text, "\n", p.newline(0))
}

// layout puts an object's entries on one line if they are few, short and shallow, and on several otherwise.
func (p *printer) layout(s *shape, entries []string, level int) string {
	if p.Compact == CompactLegacy {
		return p.legacyLayout(s, entries)
	}
	head := s.open
	if s.base != "" {
		head = s.base + " " + s.open
	}
	if p.Compact >= 1 {
		const fewEntries, margin = 6, 10
		n := len(entries)
		if s.list != nil && n > fewEntries {
			entries = p.columns(s.list, entries)
		}
		shallow := float64(p.lastLevel-level) < p.Compact
		used := n + p.indent + length16(s.open) + length16(s.base) + margin
		if shallow && len(entries) == n && p.fits(s, entries, used) && !slices.ContainsFunc(entries, hasNewline) {
			return enclose(head+" ", entries, ", ", " "+s.close)
		}
	}
	inner := p.newline(2)
	return enclose(head+inner, entries, ","+inner, p.newline(0)+s.close)
}

func (p *printer) legacyLayout(s *shape, entries []string) string {
	head := s.open
	if s.base != "" {
		head += " " + s.base
	}
	if p.fits(s, entries, 0) {
		return enclose(head+" ", entries, ", ", " "+s.close)
	}
	inner := p.newline(2)
	if len(head) == 1 {
		return enclose(head+" ", entries, ","+inner, " "+s.close)
	}
	return enclose(head+inner, entries, ","+inner, " "+s.close)
}

func hasNewline(s string) bool { return strings.Contains(s, "\n") }

// fits reports whether the entries fit on a line of which some columns are already used.
func (p *printer) fits(s *shape, entries []string, used int) bool {
	if hasNewline(s.base) {
		return false
	}
	if math.IsInf(p.BreakLength, 1) {
		return !slices.ContainsFunc(entries, hasNewline)
	}
	room := p.BreakLength - float64(used+len(entries))
	for _, entry := range entries {
		if p.Colors {
			entry = stripControls(entry)
		}
		if float64(len(entry)/3) > room { // too long however it is encoded, so not worth counting
			return false
		}
		room -= float64(length16(entry))
	}
	return room >= 0
}

// enclose joins in one allocation, since the text of a deep object is copied once for each level.
func enclose(before string, entries []string, between, after string) string {
	size := len(before) + len(after)
	for _, entry := range entries {
		size += len(entry) + len(between)
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString(before)
	for i, entry := range entries {
		if i > 0 {
			b.WriteString(between)
		}
		b.WriteString(entry)
	}
	b.WriteString(after)
	return b.String()
}

// columns arranges the short entries of a list as rows of a grid. It gives them back unchanged if they do not suit.
func (p *printer) columns(list *goja.Object, entries []string) []string {
	cells := entries
	if len(entries) > p.MaxArrayLength { // "... more items" gets a line of its own
		cells = entries[:len(entries)-1]
	}
	widths := make([]int, len(cells))
	for i, cell := range cells {
		widths[i] = p.width(cell)
	}
	n := p.columnCount(widths, len(entries))
	if n <= 1 {
		return entries
	}
	columnWidths := make([]int, n)
	for i, width := range widths {
		columnWidths[i%n] = max(columnWidths[i%n], width)
	}
	alignRight := allNumeric(list, len(entries))

	rows := make([]string, 0, len(cells)/n+2)
	var row strings.Builder
	for i, cell := range cells {
		padding := strings.Repeat(" ", columnWidths[i%n]-widths[i])
		if alignRight {
			row.WriteString(padding)
			padding = ""
		}
		row.WriteString(cell)
		if i%n < n-1 && i < len(cells)-1 {
			row.WriteString(", ")
			row.WriteString(padding)
			continue
		}
		rows = append(rows, row.String())
		row.Reset()
	}
	return append(rows, entries[len(cells):]...)
}

// columnCount aims at a grid that looks square, given that a character is taller than it is wide.
func (p *printer) columnCount(widths []int, entries int) int {
	const separator, aspect, maxColumns = 2, 2.5, 15
	var total, widest float64
	for _, width := range widths {
		total += float64(width + separator)
		widest = max(widest, float64(width+separator))
	}
	room := p.BreakLength - float64(p.indent)
	uneven := total/widest <= 5 && widest > 6+separator // one long entry would leave the rest adrift
	if 3*widest >= room || uneven {
		return 1
	}
	cell := max(widest-3-math.Sqrt(widest-total/float64(entries)), 1)
	square := math.Round(math.Sqrt(aspect*cell*float64(len(widths))) / cell)
	return int(min(square, math.Floor(room/widest), 4*p.Compact, maxColumns))
}

func allNumeric(list *goja.Object, n int) bool {
	for i := range int64(n) {
		if v := list.GetIdx(i); v == nil || !goja.IsNumber(v) && !goja.IsBigInt(v) {
			return false
		}
	}
	return true
}
