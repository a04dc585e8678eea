// Package table measures, reads, formats and compares the benchmark tables of vehicle-demo bench.
package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/textfile"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/simd"
)

// Format is the version of a table's JSON.
const Format = 1

const (
	maxFileBytes   = 4 << 20
	maxResultCount = 1000
)

// Table is one machine's results. On an emulator their times are 0, and null in JSON.
type Table struct {
	Format            int                 `json:"format"`
	SimulationVersion int                 `json:"simulation_version"`
	Machine           Machine             `json:"machine"`
	Results           []benchscene.Result `json:"results"`
}

// Measure times each run on each instruction set in paths, and calls onProgress with the completed fraction.
func Measure(machine Machine, runs []benchscene.Run, paths []simd.Path, onProgress func(fraction float64)) (t Table, err error) {
	t = Table{Format: Format, SimulationVersion: predict.SimulationVersion, Machine: machine}
	defer func(originalPath simd.Path) { err = errors.Join(err, simd.Use(originalPath)) }(simd.Active())
	for _, run := range runs {
		for _, path := range paths {
			if err := simd.Use(path); err != nil {
				return t, err
			}
			result, err := benchscene.Measure(run)
			if err != nil {
				return t, err
			}
			if machine.Emulated {
				result.ClearTimes()
			}
			t.Results = append(t.Results, result)
			onProgress(float64(len(t.Results)) / float64(len(runs)*len(paths)))
		}
	}
	return t, nil
}

// ResultJSON is the JSON form of a result, in which a time that was not measured is null.
type ResultJSON struct {
	benchscene.Result
	NanosPerCarTick  *float64  `json:"ns_per_car_tick"`
	NanosPerRollback **float64 `json:"ns_per_replay,omitempty"` // Omitted in a scene without rollbacks.
}

// NewResultJSON returns the JSON form of r.
func NewResultJSON(r benchscene.Result) ResultJSON {
	nilIfZero := func(nanoseconds float64) *float64 {
		if nanoseconds == 0 {
			return nil
		}
		return &nanoseconds
	}
	object := ResultJSON{Result: r, NanosPerCarTick: nilIfZero(r.NanosPerCarTick)}
	if r.RollbackStats != nil {
		object.NanosPerRollback = new(nilIfZero(r.NanosPerRollback))
	}
	return object
}

// MarshalJSON writes each result as a [ResultJSON].
func (t Table) MarshalJSON() ([]byte, error) {
	type tableFields Table // Without this method.
	results := make([]ResultJSON, len(t.Results))
	for i, r := range t.Results {
		results[i] = NewResultJSON(r)
	}
	return json.Marshal(struct {
		tableFields
		Results []ResultJSON `json:"results"`
	}{tableFields(t), results})
}

// Read parses and validates a table in JSON.
func Read(r io.Reader) (t Table, err error) {
	content, err := io.ReadAll(textfile.NewReader(r, maxFileBytes))
	if err == nil {
		err = json.Unmarshal(content, &t)
	}
	switch {
	case err != nil:
		return t, fmt.Errorf("the file is not a table from vehicle-demo bench: %w", err)
	case t.Format > Format:
		return t, fmt.Errorf("the table has format %d; this release reads up to format %d", t.Format, Format)
	case t.Format < 1 || len(t.Results) == 0 || slices.ContainsFunc(t.Results, func(r benchscene.Result) bool { return r.Scene == "" || r.StateHash == "" }):
		return t, errors.New("the file is not a table; vehicle-demo bench saves one when it is run with no --scene")
	case len(t.Results) > maxResultCount:
		return t, fmt.Errorf("the table has %d results; the limit is %d", len(t.Results), maxResultCount)
	}
	return t, nil
}

// rowKey identifies a run, whose state hash must be the same on every machine and instruction set.
type rowKey struct {
	scene               string
	carCount, tickCount int
}

func newRowKey(r benchscene.Result) rowKey { return rowKey{r.Scene, r.CarCount, r.TickCount} }

// CheckHashes returns an error for the first run whose state hash differs between two instruction sets or
// machines. It also returns an error if the tables have different simulation versions.
func CheckHashes(tables ...Table) error {
	type observation struct{ source, hash string }
	firstObservations := map[rowKey]observation{}
	for _, t := range tables {
		if t.SimulationVersion != tables[0].SimulationVersion {
			return fmt.Errorf("hashes from simulation versions %d and %d cannot be compared", tables[0].SimulationVersion, t.SimulationVersion)
		}
		for _, r := range t.Results {
			key, current := newRowKey(r), observation{fmt.Sprintf("%q on %q", t.Machine.CPU, r.SIMD), r.StateHash}
			first := cmp.Or(firstObservations[key], current)
			firstObservations[key] = first
			if first.hash != current.hash {
				return fmt.Errorf("the hashes of %q with %d cars differ: %q from %s, and %q from %s", r.Scene, r.CarCount, first.hash, first.source, current.hash, current.source)
			}
		}
	}
	return nil
}
