// Package recording reads and writes the recording files that docs/recordings.md specifies.
// The format is independent of the wire encoding and of the store's layout.
//
// [Writer] and [Reader] handle the bytes, [Decoder] names and types the values, and
// [Interpolator] computes poses at a frame rate.
package recording

import (
	"errors"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
)

// Format is the version that Writer writes. Reader reads every version up to it.
const Format = 2

const (
	magic = "Slipstream recording\n"
	// samplesPerSecond is the rate of pose samples.
	samplesPerSecond = 10
)

// These limits bound the memory that a small, highly compressed file can make a reader allocate.
const (
	maxRecordBytes   = 512 << 20 // This fits a long track, or the states of a million entities.
	maxHeaderItems   = 1 << 22   // It counts the commas in the JSON.
	maxEntities      = 1 << 22   // It also limits every other list in a record.
	maxValuesPerTick = 1 << 26
	maxTickRate      = 1000
)

// These limits keep render frame indices exact in a float64.
const (
	// MaxFrameRate is the highest frame rate of an Interpolator, in Hz.
	MaxFrameRate = 1000
	// maxTickSpan is more ticks than fit in a time.Duration at 240 Hz.
	maxTickSpan = 1 << 42
)

// The record types.
const (
	headerRecord = iota + 1
	tickRecord
	poseSampleRecord
	endRecord
)

// The index of a reason or a source in these arrays is its code in a file.
var (
	reasonsByCode = [...]wire.Reason{wire.Update, wire.Edited, wire.Repair, wire.Entered}
	sourcesByCode = [...]driver.Source{driver.Gathered, driver.Real, driver.Repeated, driver.NotStepped}
)

// Errors of Reader and Decoder.
var (
	ErrTruncated = errors.New("the recording is cut short")
	ErrCorrupt   = errors.New("the recording is damaged")
)

// Header is the first record of a file.
type Header struct {
	// Format is the version of the file, which precedes the records.
	Format            int    `json:"-"`
	SimulationVersion uint32 `json:"simulation_version"`
	TickRate          int    `json:"tick_rate"`
	Seed              uint64 `json:"seed,string"`
	SceneryHash       uint32 `json:"track_hash"`
	KindsHash         uint32 `json:"kinds_hash"`
	TuningHash        uint32 `json:"tuning_hash"`
	// Schema is empty in format 1. Use [Header.ResolveSchema].
	Schema      recorded.Schema   `json:"schema"`
	Attachments map[string][]byte `json:"attachments"`
	// Format1Kinds is empty in later formats.
	Format1Kinds []format1Kind `json:"kinds,omitempty"`
}

// Pose is the position and rotation of an entity in world space.
type Pose struct {
	ID       physics.ID
	Position mgl64.Vec3
	Rotation mgl64.Quat
}

// Discontinuities locate the spawns, despawns and teleports of one tick. Format 1 has none.
type Discontinuities struct {
	Teleports []physics.ID
	// Before has the pose after the previous tick of each entity that despawned or teleported.
	Before []Pose
	// After has the pose after this tick of each entity that spawned or teleported.
	After []Pose
}

func (d *Discontinuities) reset() {
	d.Teleports, d.Before, d.After = d.Teleports[:0], d.Before[:0], d.After[:0]
}

// Record is a tick if Frame is not nil, the end of the file if IsEnd is set, and otherwise a
// pose sample.
type Record struct {
	Tick driver.Tick

	Frame *wire.Frame
	Discontinuities

	// Poses has every entity with a body, after Tick.
	Poses []Pose

	IsEnd bool
	// Checksum is the hash of the world after the last tick, or 0 if a kind is not exact.
	Checksum uint32
}
