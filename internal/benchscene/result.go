package benchscene

import "fmt"

// Result holds the measurements of one run. Its JSON keys are part of benchmark table format 1.
type Result struct {
	Scene       string `json:"scene"`
	CarCount    int    `json:"cars"`
	TickCount   int    `json:"ticks"`
	WorkerCount int    `json:"workers"`
	SIMD        string `json:"simd"`
	StateHash   string `json:"state_hash"`

	NanosPerCarTick     float64 `json:"ns_per_car_tick"`
	AllocsPerTick       float64 `json:"allocs_per_tick"`
	MeanSpeed           float64 `json:"mean_speed_mps"`
	UprightFraction     float64 `json:"upright_share"`
	TouchingPairsPerCar float64 `json:"touching_pairs_per_car"`

	*RollbackStats // Nil unless the scene times rollbacks.
}

// RollbackStats holds the measurements of rollbacks. One rollback restores a snapshot and
// resimulates 12 ticks, saving a snapshot after each.
type RollbackStats struct {
	NanosPerRollback float64 `json:"ns_per_replay"`
	RollbackCount    int     `json:"replays"`
	IdenticalCount   int     `json:"replays_identical"` // Rollbacks that reproduced the state hash of every tick.
}

// DisplayTime returns the time that tables show: ns per car per tick, or µs per rollback for a rollback scene.
func (r Result) DisplayTime() float64 {
	if r.RollbackStats != nil {
		return r.NanosPerRollback / 1000
	}
	return r.NanosPerCarTick
}

// ClearTimes sets the times to 0, which means not measured. The other fields are valid on an emulator too.
func (r *Result) ClearTimes() {
	r.NanosPerCarTick = 0
	if r.RollbackStats != nil {
		r.NanosPerRollback = 0
	}
}

// FormatHash formats a state hash as 16 hexadecimal digits.
func FormatHash(hash uint64) string { return fmt.Sprintf("%016x", hash) }
