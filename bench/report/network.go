package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// metric is a table row that shows one JSON key of vehicle-demo.
type metric struct {
	label, key string
	scale      float64
}

// demoRun is a table column that shows one run of vehicle-demo.
type demoRun struct {
	label, arguments string
	environment      []string
	requiredVariable string // The run is skipped unless this environment variable is set.
}

var (
	inputsMissed   = metric{"Inputs missed, %", "inputs_missed_share", 100}
	divergences    = metric{"Divergences", "divergences", 1}
	downstreamRate = metric{"Server to client, kbit/s", "kbps_down", 1}
	serverTickP50  = metric{"Server tick, median, µs", "server_tick_p50_us", 1}
	serverTickP99  = metric{"Server tick, p99, µs", "server_tick_p99_us", 1}
)

func measureRaces(r *runner) (string, error) {
	race := "race --duration " + r.selectByMode("60s", "7s")
	return measureDemoRuns(r, []demoRun{
		{label: "100 ms, 2% loss", arguments: race},
		{label: "150 ms, no collisions", arguments: race + " --ghosts --rtt 150ms --jitter 20ms"},
		{label: "5G trace", arguments: "race --duration " + r.selectByMode("100s", "7s") + " --trace $SLIPSTREAM_DATA/net/5g-moving-car.csv", requiredVariable: "SLIPSTREAM_DATA"},
	}, []metric{
		downstreamRate,
		{"Client to server, kbit/s", "kbps_up", 1},
		{"Own car's prediction error, p99, cm", "own_error_p99_m", 100},
		{"Remote cars' prediction error, p99, cm", "rival_error_p99_m", 100},
		{"Corrections of players' own cars", "corrections", 1},
		inputsMissed,
		{"Mean input buffering, ticks", "input_wait_ticks", 1},
		divergences,
		serverTickP99,
		{"Client frame, p99, µs", "client_frame_p99_us", 1},
	})
}

func measureOpenWorld(r *runner) (string, error) {
	return measureDemoRuns(r, []demoRun{{
		label:       r.selectByMode("10,000 cars, 1,000 players", "1,000 cars, 100 players"),
		arguments:   "race --open-world " + r.selectByMode("--cars 10000 --players 1000 --duration 10s", "--cars 1000 --players 100 --duration 6s"),
		environment: []string{"GOMAXPROCS=1"},
	}}, []metric{
		serverTickP50, serverTickP99,
		{"Server allocations/tick", "server_allocs_per_tick", 1},
		{"Relevant cars per player", "in_view_mean", 1},
		downstreamRate, divergences,
	})
}

func measureHost(r *runner) (string, error) {
	clientCounts := []string{r.selectByMode("64", "8"), r.selectByMode("128", "16")}
	return measureDemoRuns(r, mapSlice(clientCounts, func(clientCount string) demoRun {
		// With --min-connected 0, an overloaded machine gives a result instead of an error.
		return demoRun{label: clientCount + " clients", arguments: "load --clients " + clientCount + " --min-connected 0 --duration " + r.selectByMode("12s", "7s")}
	}), []metric{
		{"Clients connected", "clients_connected", 1},
		{"Late ticks, %", "ticks_late_share", 100},
		inputsMissed, serverTickP99,
		{"Round trip, p99, ms", "round_trip_p99_ms", 1},
		divergences,
	})
}

// measureDemoRuns returns a table with a column for each run and a row for each metric.
func measureDemoRuns(r *runner, runs []demoRun, metrics []metric) (string, error) {
	rows := append([][]string{{"Metric"}}, mapSlice(metrics, func(m metric) []string { return []string{m.label} })...)
	var skipNotes string
	for _, run := range runs {
		if run.requiredVariable != "" && os.Getenv(run.requiredVariable) == "" {
			skipNotes += fmt.Sprintf("\nNot run, because `%s` was not set: %s.\n", run.requiredVariable, run.label)
			continue
		}
		result, err := runDemo[map[string]json.RawMessage](r, run.arguments, run.environment...)
		if err != nil {
			return "", err
		}
		rows[0] = append(rows[0], run.label)
		for i, m := range metrics {
			cell, err := m.formatValue(result)
			if err != nil {
				return "", fmt.Errorf("vehicle-demo %s: %w", run.arguments, err)
			}
			rows[i+1] = append(rows[i+1], cell)
		}
	}
	return formatTable(rows) + skipNotes, nil
}

func (m metric) formatValue(result map[string]json.RawMessage) (string, error) {
	var value *float64
	if err := json.Unmarshal(result[m.key], &value); err != nil {
		return "", fmt.Errorf("key %q is missing or not a number: %w", m.key, err)
	}
	if value == nil {
		return "no samples", nil
	}
	scaled := *value * m.scale
	if scaled == float64(int(scaled)) {
		return formatCount(int(scaled)), nil
	}
	return formatNumber(scaled), nil
}
