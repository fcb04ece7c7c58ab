package main

import (
	"cmp"
	"context"
	"runtime"

	"github.com/sandbox/sandbox"
)

// A doctorReport is what doctor --json prints.
type doctorReport struct {
	OK          bool            `json:"ok"`
	Version     string          `json:"version"`
	Platform    string          `json:"platform"`
	Protections map[string]bool `json:"protections"`
	Problems    []string        `json:"problems"`
	Notes       []string        `json:"notes"`
	StartCPUMS  float64         `json:"startCpuMs"`
	Error       *errorReport    `json:"error"`
}

type protection struct {
	name    string
	holds   bool
	meaning string
}

func listProtections(p sandbox.Protections) []protection {
	return []protection{
		{"separateProcess", p.SeparateProcess, "a crash of the engine does not reach the host"},
		{"emptyEnvironment", p.EmptyEnvironment, "the worker has none of the host's variables"},
		{"noInheritedFiles", p.NoInheritedFiles, "it has no descriptor but its stream and standard error"},
		{"seccomp", p.Seccomp, "it is held to an allowlist of system calls"},
		{"noNewPrivileges", p.NoNewPrivileges, "it cannot gain privileges"},
		{"noCapabilities", p.NoCapabilities, "it has no capabilities"},
		{"unprivileged", p.Unprivileged, "it is not root"},
		{"landlock", p.Landlock, "it is denied the file system by a second means"},
		{"noCoreDumps", p.NoCoreDumps, "its memory is not dumped"},
		{"noFileWrites", p.NoFileWrites, "it cannot write to a file"},
		{"noChildProcesses", p.NoChildProcesses, "it cannot start a process"},
		{"diesWithHost", p.DiesWithHost, "the kernel kills it when the host ends"},
		{"deadline", p.Deadline, "a script is killed at --timeout, whatever it is doing"},
		{"memoryLimit", p.MemoryLimit, "--memory is enforced"},
		{"cpuLimit", p.CPULimit, "CPU time is limited"},
		{"cpuShare", p.CPUShare, "--cpu-percent is enforced"},
		{"memoryPressure", p.MemoryPressure, "runs are refused when the machine is short of memory"},
	}
}

func doctor(ctx context.Context, std stdio, args []string) error {
	var policy policyFlags
	fs := newFlags("doctor", "[flags]")
	fs.BoolVar(&policy.bestEffort, "best-effort", false, "judge as run --best-effort would")
	asJSON := fs.Bool("json", false, "print one JSON object")
	if err := parseOnlyFlags(fs, std, args); err != nil {
		return err
	}
	// A lenient worker can say what is missing, where a strict one is only refused.
	lenient := sandbox.New(sandbox.Config{Isolation: sandbox.Process{BestEffort: true, Spares: sandbox.None}})
	measured, unmeasured := lenient.Protections(ctx)
	_ = lenient.Close()

	strict := sandbox.New(sandbox.Config{Isolation: sandbox.Process{BestEffort: policy.bestEffort}})
	_, refusal := strict.Run(ctx, "1")
	_ = strict.Close()
	refusal = cmp.Or(refusal, unmeasured)

	report := doctorReport{
		OK: refusal == nil, Version: version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Protections: map[string]bool{}, Problems: append([]string{}, measured.Problems...), Error: policy.newErrorReport(script{}, refusal),
		Notes: append([]string{}, measured.Notes...), StartCPUMS: float64(measured.StartCPU.Microseconds()) / 1000,
	}
	for _, p := range listProtections(measured) {
		report.Protections[p.name] = p.holds
	}
	if *asJSON {
		return cmp.Or(printJSON(std.out, report), reported(exitCode(refusal)))
	}
	printf(std.out, "sandbox %s on %s\n\n", report.Version, report.Platform)
	if unmeasured == nil {
		for _, p := range listProtections(measured) {
			printf(std.out, "  %-4s %-17s %s\n", map[bool]string{true: "yes", false: "NO"}[p.holds], p.name, p.meaning)
		}
		printf(std.out, "\n")
	}
	for _, problem := range report.Problems {
		printf(std.out, "problem: %s\n", indented(problem))
	}
	for _, note := range report.Notes {
		printf(std.out, "note: %s\n", indented(note))
	}
	if report.StartCPUMS > 0 {
		printf(std.out, "A worker took %.1f ms of CPU to start.\n", report.StartCPUMS)
	}
	if refusal != nil {
		printf(std.out, "A run would be refused.\n")
		report.Error.print(std.err)
		return reported(exitCode(refusal))
	}
	printf(std.out, "A test script ran.\n")
	return nil
}
