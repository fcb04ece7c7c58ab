// Inprocess is the benchmark's peers that have no isolation. It reads JSON lists of
// scripts, and answers each script with its value and the time that it took.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/dop251/goja"
	"modernc.org/quickjs"
)

type answer struct {
	Value string
	Took  time.Duration
}

func main() {
	if os.Args[1] == "echo" {
		echo()
		return
	}
	run := map[string]func(string) string{"goja": inGoja, "quickjs": inQuickJS, "program": overInputs}[os.Args[1]]
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for sources := []string{}; in.Decode(&sources) == nil; {
		answers := make([]answer, len(sources))
		for i, source := range sources {
			began := time.Now()
			answers[i] = answer{run(source), time.Since(began)}
		}
		check(out.Encode(answers))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func echo() {
	for buffer := make([]byte, 4096); ; {
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			return
		}
		_, err = os.Stdout.Write(buffer[:n])
		check(err)
	}
}

func inGoja(source string) string {
	v, err := goja.New().RunString(source)
	check(err)
	return v.String()
}

func inQuickJS(source string) string {
	vm, err := quickjs.NewVM()
	check(err)
	defer vm.Close()
	v, err := vm.Eval(source, quickjs.EvalGlobal)
	check(err)
	return fmt.Sprint(v)
}

// overInputs compiles source once, and has two goroutines run it on 10,000 inputs,
// each in a new runtime. It gives the sum of the values.
func overInputs(source string) string {
	program := goja.MustCompile("program", source, false)
	var sums [2]int64
	var clients sync.WaitGroup
	for client := range sums {
		clients.Go(func() {
			for i := client; i < 10_000; i += len(sums) {
				vm := goja.New()
				check(vm.Set("input", map[string]int{"price": i, "count": 2}))
				v, err := vm.RunProgram(program)
				check(err)
				sums[client] += v.ToInteger()
			}
		})
	}
	clients.Wait()
	return strconv.FormatInt(sums[0]+sums[1], 10)
}
