package compile

import (
	"crypto/sha256"
	"encoding/hex"
)

// Markers are identifiers that stand in the text for what goja cannot parse,
// and that carry facts through esbuild. They hold a hash of the source, so the
// source cannot contain them. None is left in the compiled tree.
type markers struct {
	prefix    string
	wrapper   string // wrapper(async function () { script }, wrapper)
	statement string // statement; where an import or export statement was
	exported  string // exported, expression; for export default expression
	variables string // variables; before an exported var, let or const statement
	anonymous string // the name of a default export that has none
	value     string // value, expression; keeps esbuild from dropping the last statement
	dynamic   string // the keyword of import()
	phase     string // import.source and import.defer
	meta      string // meta() for import.meta
	returned  string // throw returned, expression; for a return that esbuild refuses
}

// defaultName is the variable behind an anonymous default export. As a
// keyword, it collides with none of the script's.
const defaultName = "default"

func newMarkers(source string) markers {
	sum := sha256.Sum256([]byte(source))
	p := "$" + hex.EncodeToString(sum[:10]) + "_"
	return markers{
		prefix: p, wrapper: p + "wrapper", statement: p + "statement", exported: p + "exported",
		variables: p + "variables", anonymous: p + "anonymous", value: p + "value",
		dynamic: p + "import", phase: p + "phase", meta: p + "meta", returned: p + "return",
	}
}

// importOperators gives the edits that replace import( and import.meta with
// markers. A method called import is replaced too, and put back by link.
func (s *scan) importOperators(m markers) []edit {
	var edits []edit
	for i, l := range s.list {
		if l.kind != kindWord || s.is(i) != "import" {
			continue
		}
		if s.is(i+1) == "(" {
			edits = append(edits, edit{s.from(i), s.to(i), m.dynamic})
		} else if s.isImportMeta(i) {
			edits = append(edits, edit{s.from(i), s.to(i + 2), m.meta + "()"})
		} else if s.is(i+1) == "." && (s.raw(i+2) == "source" || s.raw(i+2) == "defer") && s.is(i+3) == "(" {
			edits = append(edits, edit{s.from(i), s.to(i + 2), m.phase})
		}
	}
	return edits
}

func (s *scan) isImportMeta(i int) bool {
	return s.is(i) == "import" && s.is(i+1) == "." && s.raw(i+2) == "meta"
}
