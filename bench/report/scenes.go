package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/bench/internal/comparison"
	"github.com/slipstream/slipstream/internal/benchscene"
)

var instructionSetLabels = map[string]string{"avx512": "AVX-512", "avx2": "AVX2", "neon": "NEON", "go": "Portable Go"}

func formatEngine(result comparison.Result) string {
	return strings.TrimSpace(cmp.Or(instructionSetLabels[result.Engine], result.Engine) + " " + result.Version)
}

// measureScenes compares the standard runs with the peers. It omits the runs with over 1,024 cars,
// which take the peers longer than all the others together.
func measureScenes(r *runner) (string, error) {
	output, err := r.runGo("run ./bench/peers -json " + r.selectByMode("-rounds 3 -max-cars 1024", "-rounds 1 -max-cars 32"))
	if err != nil {
		return "", err
	}
	var rows []comparison.Row
	if err := json.Unmarshal(output, &rows); err != nil {
		return "", fmt.Errorf("decoding the output of bench/peers: %w", err)
	}
	if len(rows) == 0 {
		return "", errors.New("bench/peers printed no results")
	}
	return formatComparison(rows), nil
}

func formatComparison(rows []comparison.Row) string {
	peerLabels := mapSlice(rows[0].Peers, formatEngine)
	times := [][]string{slices.Concat([]string{"Scene", "Cars", "Unit"}, mapSlice(rows[0].Slipstream, formatEngine), peerLabels,
		mapSlice(rows[0].Slipstream, func(result comparison.Result) string { return "Speedup, " + formatEngine(result) }))}
	workloads := [][]string{slices.Concat([]string{"Workload", "Cars", "Slipstream"}, peerLabels)}
	for _, row := range rows {
		key, unit := []string{"`" + row.Scene + "`", formatCount(row.CarCount)}, "ns/car/tick"
		if row.Slipstream[0].RollbackStats != nil {
			unit = "µs/rollback"
		}
		times = append(times, slices.Concat(key, []string{unit},
			mapSlice(slices.Concat(row.Slipstream, row.Peers), func(result comparison.Result) string { return formatNumber(result.DisplayTime()) }),
			mapSlice(row.Slipstream, func(result comparison.Result) string { return fmt.Sprintf("%.1f", row.Speedup(result)) })))
		workloads = append(workloads, slices.Concat(key, mapSlice(slices.Concat(row.Slipstream[:1], row.Peers), comparison.Result.FormatWorkload)))
	}
	return formatTable(times) + "\n" + formatTable(workloads)
}

// measureWorkers times a large world on 1, 2, 4 and so on workers, up to the core count.
func measureWorkers(r *runner) (string, error) {
	rows := [][]string{{"Scene", "Cars", "Workers", "ns/car/tick", "Speedup over one worker", "Allocations/tick"}}
	for _, sceneName := range []string{"hills", "pack"} {
		var singleWorkerTime float64
		for workerCount := 1; workerCount <= runtime.NumCPU(); workerCount *= 2 {
			arguments := fmt.Sprintf("bench --scene %s --cars 10000 --ticks %s --workers %d", sceneName, r.selectByMode("600", "30"), workerCount)
			result, err := runDemo[benchscene.Result](r, arguments)
			if err != nil {
				return "", err
			}
			singleWorkerTime = cmp.Or(singleWorkerTime, result.NanosPerCarTick)
			rows = append(rows, []string{
				"`" + sceneName + "`", formatCount(result.CarCount), formatCount(workerCount), formatNumber(result.NanosPerCarTick),
				fmt.Sprintf("%.1f", singleWorkerTime/result.NanosPerCarTick), formatNumber(result.AllocsPerTick),
			})
		}
	}
	return formatTable(rows), nil
}
