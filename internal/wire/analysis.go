package wire

// The bounds on an Analysis. A worker keeps within them; a frame with longer
// lists is malformed.
const (
	MaxFindings = 256
	MaxImports  = 1024
	MaxName     = 256 // bytes of an import's name, or of a name quoted in a finding
)

// Severity ranks a Finding.
type Severity int

// The severities, in rising order.
const (
	Info Severity = iota + 1
	Warning
	Error
)

// A Finding is one thing that the worker noticed on the syntax tree.
type Finding struct {
	Rule         string
	Severity     Severity
	Message      string
	Hint         string
	Line, Column int // in the caller's source, from 1
}

// Analysis reports on a compiled script or file, none of which has run yet.
type Analysis struct {
	File     string // its path, if it is a project's
	Imports  []string
	Findings []Finding
}

func (m *Analysis) fields(c *codec) {
	text(c, &m.File)
	list(c, &m.Imports, MaxImports, text[string])
	list(c, &m.Findings, MaxFindings, func(c *codec, f *Finding) {
		text(c, &f.Rule)
		number(c, &f.Severity)
		text(c, &f.Message)
		text(c, &f.Hint)
		number(c, &f.Line)
		number(c, &f.Column)
	})
}
