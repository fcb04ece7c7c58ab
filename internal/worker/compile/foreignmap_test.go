package compile

import "testing"

func FuzzSourceMap(f *testing.F) {
	for _, mappings := range []string{"AAAA,CAAC;;EACA,C", "ADAA", "AAD!,gggggggggggggggggggA", ";,;"} {
		f.Add(`{"sourceRoot": "src", "sources": ["a.ts"], "mappings": "`+mappings+`"}`, 1, 2)
	}
	f.Fuzz(func(t *testing.T, text string, line, column int) {
		if source, line, column := ParseSourceMap(text, ".").Origin(line, column); source != "" && (line < 1 || column < 1) {
			t.Errorf("gave %s:%d:%d", source, line, column)
		}
	})
}
