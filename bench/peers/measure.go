package main

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strconv"

	"github.com/slipstream/slipstream/bench/internal/command"
	"github.com/slipstream/slipstream/bench/internal/comparison"
	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/simd"
)

func measurePeer(p peer, run benchscene.Run, encodedScene []byte) (comparison.Result, error) {
	result := comparison.Result{Engine: p.name}
	result.Scene, result.CarCount, result.TickCount, result.WorkerCount = run.Scene, run.CarCount, run.TickCount, 1
	process := exec.Command(p.executablePath, run.Scene, strconv.Itoa(run.TickCount))
	process.Stdin = bytes.NewReader(encodedScene)
	output, err := command.Output(process)
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	return result, err
}

func measureSlipstream(path simd.Path, run benchscene.Run) (comparison.Result, error) {
	if err := simd.Use(path); err != nil {
		return comparison.Result{}, err
	}
	result, err := benchscene.Measure(run)
	return comparison.Result{Result: result, Engine: path.String()}, err
}

// measureRow measures run roundCount times on each instruction set and each peer, and returns the medians.
// The engines alternate within each round, so that a change in system load affects all of them.
func measureRow(run benchscene.Run, peers []peer, roundCount int) (comparison.Row, error) {
	encodedScene, err := encodeScene(run)
	if err != nil {
		return comparison.Row{}, err
	}
	paths := simd.Supported()
	samples := make([][]comparison.Result, len(paths)+len(peers)) // Indexed by engine, then by round.
	for range roundCount {
		for i := range samples {
			var result comparison.Result
			if i < len(paths) {
				result, err = measureSlipstream(paths[i], run)
			} else {
				result, err = measurePeer(peers[i-len(paths)], run, encodedScene)
			}
			if err != nil {
				return comparison.Row{}, err
			}
			samples[i] = append(samples[i], result)
		}
	}
	var medians []comparison.Result
	for _, results := range samples {
		slices.SortFunc(results, comparison.CompareTimes)
		medians = append(medians, results[roundCount/2])
	}
	return comparison.Row{Scene: run.Scene, CarCount: run.CarCount, Slipstream: medians[:len(paths)], Peers: medians[len(paths):]}, nil
}
