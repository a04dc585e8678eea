// Command peers runs the benchmark scenes on Slipstream and on its peers, the reference engines Bullet and Jolt,
// and prints their times and Slipstream's speedup. It requires g++, Debian's libbullet-dev, and micromamba to install Jolt.
//
//	go run ./bench/peers [-rounds 5] [-scene track] [-max-cars 1024] [-json]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/bench/internal/comparison"
	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/table"
)

func main() {
	roundCount := flag.Int("rounds", 3, "number of runs of each engine; the median is reported")
	sceneName := flag.String("scene", "", "run only this scene")
	maxCarCount := flag.Int("max-cars", benchscene.MaxCars, "skip the runs with more cars than this")
	printsJSON := flag.Bool("json", false, "print the results as JSON")
	flag.Parse()
	log.SetFlags(0)
	runs := slices.DeleteFunc(benchscene.StandardRuns(), func(run benchscene.Run) bool {
		return *sceneName != "" && run.Scene != *sceneName || run.CarCount > *maxCarCount
	})
	if len(runs) == 0 {
		log.Fatalf("no run matches -scene %q and -max-cars %d", *sceneName, *maxCarCount)
	}
	if *roundCount < 1 {
		log.Fatalf("-rounds is %d; it must be at least 1", *roundCount)
	}
	if err := compareEngines(runs, *roundCount, *printsJSON); err != nil {
		log.Fatal(err)
	}
}

func compareEngines(runs []benchscene.Run, roundCount int, printsJSON bool) error {
	machine := table.DetectMachine()
	if machine.Emulated {
		return errors.New("the CPU is emulated, so its times are not meaningful")
	}
	peers, err := buildPeers()
	if err != nil {
		return err
	}
	rows := make([]comparison.Row, len(runs))
	for i, run := range runs {
		log.Printf("%s, %d cars", run.Scene, run.CarCount)
		if rows[i], err = measureRow(run, peers, roundCount); err != nil {
			return err
		}
	}
	if printsJSON {
		return json.NewEncoder(os.Stdout).Encode(rows)
	}
	_, err = fmt.Printf("%s\n\n%s", machine, formatRows(rows))
	return err
}

func formatRows(rows []comparison.Row) string {
	var times, workloads strings.Builder
	engineName := func(r comparison.Result) string { return r.Engine }
	fmt.Fprintf(&times, "scene\tcars\t%s%s\n", formatCells(slices.Concat(rows[0].Slipstream, rows[0].Peers), engineName),
		formatCells(rows[0].Slipstream, func(r comparison.Result) string { return r.Engine + " speedup" }))
	fmt.Fprintf(&workloads, "scene\tcars\tSlipstream\t%s\n", formatCells(rows[0].Peers, engineName))
	for _, row := range rows {
		fmt.Fprintf(&times, "%s\t%d\t%s%s\n", row.Scene, row.CarCount,
			formatCells(slices.Concat(row.Slipstream, row.Peers), func(r comparison.Result) string { return fmt.Sprintf("%.1f", r.DisplayTime()) }),
			formatCells(row.Slipstream, func(r comparison.Result) string { return fmt.Sprintf("%.1f", row.Speedup(r)) }))
		fmt.Fprintf(&workloads, "%s\t%d\t%s\n", row.Scene, row.CarCount,
			formatCells(slices.Concat(row.Slipstream[:1], row.Peers), func(r comparison.Result) string { return "  " + r.FormatWorkload() }))
	}
	return "ns per car per tick; for rollback, us per rollback. The speedup is over the faster peer.\n\n" + table.AlignColumns(times.String()) +
		"\nWorkload: mean speed in m/s, upright fraction, touching pairs per car, and identical rollbacks.\n\n" + table.AlignColumns(workloads.String())
}

// formatCells returns one tab-terminated cell for each result.
func formatCells(results []comparison.Result, formatCell func(comparison.Result) string) string {
	var line strings.Builder
	for _, result := range results {
		line.WriteString(formatCell(result) + "\t")
	}
	return line.String()
}
