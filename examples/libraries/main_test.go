//go:build !race

package main

import (
	"os"
	"path/filepath"
	"testing"
)

// Each job must print what Node prints, which `npm run record` renews.
func TestJobs(t *testing.T) {
	if _, err := os.Stat("node_modules"); err != nil {
		t.Skip("no packages: run `npm install` in this folder")
	}
	jobs, err := filepath.Glob("jobs/*.mjs")
	if err != nil || len(jobs) == 0 {
		t.Fatalf("no jobs: %v", err)
	}
	for _, job := range jobs {
		t.Run(filepath.Base(job), func(t *testing.T) {
			want, err := os.ReadFile(job + ".out")
			if err != nil {
				t.Fatal(err)
			}
			if got, err := run(t.Context(), job); err != nil || got != string(want) {
				t.Errorf("%v\ngot:\n%s\nwant:\n%s", err, got, want)
			}
		})
	}
}
