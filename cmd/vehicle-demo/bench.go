package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/table"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/simd"
)

type benchCommand struct {
	Scene   string `xor:"mode" help:"hills, flat, pack, track or rollback. Default: a table of every scene on each instruction set."`
	Cars    *int   `placeholder:"N" help:"Number of cars in --scene. Default: 1024, or 32 for rollback."`
	Ticks   *int   `placeholder:"N" help:"Number of ticks of --scene to time, after 120 warm-up ticks. Default: 600."`
	Workers *int   `placeholder:"N" help:"Number of workers that step --scene. Default: 1."`

	Save     string   `placeholder:"FILE" xor:"mode" help:"File for the table, as JSON. Default: a new file in the working directory, named after the CPU."`
	Emulated bool     `help:"Treat the CPU as emulated, if that is not detected: report hashes but no times."`
	Compare  bool     `xor:"mode" help:"Print saved tables side by side, and check that their state hashes match."`
	Files    []string `arg:"" optional:"" help:"The tables to compare."`
}

func (b *benchCommand) Run(out *output) error {
	switch {
	case b.Compare != (len(b.Files) > 0):
		return errors.New("--compare requires table files as arguments, and file arguments require --compare")
	case b.Scene != "":
		return b.timeScene(out)
	case cmp.Or(b.Cars, b.Ticks, b.Workers) != nil:
		return errors.New("--cars, --ticks and --workers require --scene")
	case b.Compare:
		return b.compareTables(out)
	}
	return b.timeAllScenes(out)
}

func (b *benchCommand) timeScene(out *output) error {
	defaultCarCount, workerCount := 1024, *cmp.Or(b.Workers, new(1))
	if b.Scene == "rollback" {
		defaultCarCount = 32
	}
	if err := validate.Range("--workers", workerCount, 1, 256); err != nil {
		return err
	}
	result, err := benchscene.Measure(benchscene.Run{Scene: b.Scene, CarCount: *cmp.Or(b.Cars, &defaultCarCount), TickCount: *cmp.Or(b.Ticks, new(600)), WorkerCount: workerCount})
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("%s, %d cars, %d ticks, on %s\n\n", result.Scene, result.CarCount, result.TickCount, result.SIMD)
	if b.Emulated || table.DetectMachine().Emulated {
		result.ClearTimes()
		summary += "  not timed, because the CPU is emulated\n"
	} else {
		summary += fmt.Sprintf("  %.1f ns per car per tick, %.3g allocations per tick\n", result.NanosPerCarTick, result.AllocsPerTick)
		if result.RollbackStats != nil {
			summary += fmt.Sprintf("  %.1f us per rollback\n", result.NanosPerRollback/1000)
		}
	}
	if result.RollbackStats != nil {
		summary += fmt.Sprintf("  %d of %d rollbacks were identical\n", result.IdenticalCount, result.RollbackCount)
	}
	summary += fmt.Sprintf("  %.1f m/s on average, %.1f%% upright, %.2f touching pairs per car\n  state hash %s\n", result.MeanSpeed, 100*result.UprightFraction, result.TouchingPairsPerCar, result.StateHash)
	return printResult(out, table.NewResultJSON(result), summary)
}

func (b *benchCommand) timeAllScenes(out *output) error {
	file := outputFile{flagPath{"--save", b.Save}, "a benchmark table", isBenchmarkTable}
	machine, paths := table.DetectMachine(), simd.Supported()
	machine.Emulated = machine.Emulated || b.Emulated
	if os.Getenv(simdPathVariable) != "" {
		paths = []simd.Path{simd.Active()}
	}
	if b.Save == "" {
		file.path = findUnusedTablePath(machine)
	}
	if err := out.checkOutputFiles(nil, file); err != nil {
		return err
	}
	const progressRange = 100 * time.Second // The progress bar takes durations, so the fraction is mapped to this range.
	setProgress, finishProgress := out.startProgressBar("timing", progressRange)
	results, err := table.Measure(machine, benchscene.StandardRuns(), paths, func(fraction float64) { setProgress(time.Duration(fraction * float64(progressRange))) })
	if finishProgress(); err != nil {
		return err
	}
	if b.Save == "" {
		file.path = findUnusedTablePath(machine) // Another run may have taken the name.
	}
	saveErr := file.write(func(w io.Writer) error { return writeJSON(w, results) })
	summary := table.FormatText(results)
	if saveErr == nil {
		summary += "\nSaved as " + file.path + ".\n"
	}
	return cmp.Or(printResult(out, results, summary), saveErr, table.CheckHashes(results))
}

func isBenchmarkTable(result io.Reader) bool {
	_, err := table.Read(result)
	return err == nil
}

// findUnusedTablePath returns a file name for the table of machine that does not exist in the working directory.
func findUnusedTablePath(machine table.Machine) string {
	stem := "bench-" + strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(machine.CPU+" "+machine.OS), "-"), "-")
	path := stem + ".json"
	for suffix := 2; ; suffix++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = fmt.Sprintf("%s-%d.json", stem, suffix)
	}
}

// comparison is the JSON output of --compare.
type comparison struct {
	HashesAgree bool          `json:"hashes_agree"`
	Tables      []table.Table `json:"tables"`
}

func (b *benchCommand) compareTables(out *output) error {
	var tables []table.Table
	for _, path := range b.Files {
		results, err := readFile(path, table.Read)
		if err != nil {
			return err
		}
		tables = append(tables, results)
	}
	summary, err := table.FormatText(tables...), table.CheckHashes(tables...)
	if err == nil {
		summary += "\nThe hashes agree.\n"
	}
	return cmp.Or(printResult(out, comparison{err == nil, tables}, summary), err)
}
