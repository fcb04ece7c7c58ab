// Bench measures the sandbox beside Deno, Node, bare goja and QuickJS, and prints
// the tables of docs/performance.md. It checks every script's value.
//
// It needs Linux, deno and node on PATH, and the packages of examples/libraries.
// In this folder:
//
//	go run . [-only REGEXP] [-rounds 10]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
)

// A bench is one sitting. Its measurements take turns in rounds, so that a change
// in the machine's speed falls on all of them alike.
type bench struct {
	rounds      int
	only        *regexp.Regexp
	deno, node  command
	goja, quick *peer
	dir         string // for temporary files
	peerProgram string
	lodashFile  string
}

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "measure only the rows whose names match this `regexp`")
	rounds := flag.Int("rounds", 10, "how many times each measurement takes its turn")
	flag.Parse()
	pattern, err := regexp.Compile("(?i)" + *only)
	check(err)
	if *rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	dir, err := os.MkdirTemp("", "sandbox-bench")
	check(err)
	defer os.RemoveAll(dir)

	b := &bench{rounds: *rounds, only: pattern, dir: dir}
	b.startPeers(dir)
	fmt.Println(b.machine())
	b.print("Measure | sandbox | Peer | Ratio | Others", slices.Concat(b.latencyRows(), b.throughputRows(), b.linkingRows(), b.pluginRows(), b.journalRows(), b.zlibRows(), b.cryptoRows(), b.linesRows(), b.capacityRows()))
	b.print("Workload | sandbox | Bare goja | QuickJS | Deno, started once", b.computeRows())
	b.print("Grows tenfold | From | Time | Memory", b.scaleRows())
	b.print("Preset | Input | Wall time | Peak memory", b.presetRows())
}

// A row is a line of a table: its name, and the means to measure its other cells.
type row struct {
	name    string
	measure func() []string
}

func (b *bench) print(header string, rows []row) {
	for _, r := range rows {
		if !b.only.MatchString(r.name) {
			continue
		}
		cells := r.measure()
		if header != "" {
			fmt.Printf("\n| %s |\n|---|", header)
			for range cells {
				fmt.Print("---|")
			}
			fmt.Println()
			header = ""
		}
		fmt.Print("| ", r.name)
		for _, cell := range cells {
			fmt.Print(" | ", cell)
		}
		fmt.Println(" |")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
