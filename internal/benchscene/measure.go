package benchscene

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/simd"
)

const (
	warmUpTicks         = 120
	sampleIntervalTicks = 30  // Ticks between samples of the cars' states. Sampling is not timed.
	rollbackTicks       = 12  // Ticks that one rollback resimulates.
	minUprightCosine    = 0.7 // A car is upright if the Y component of its up axis exceeds this.
)

// Run holds the parameters of one measurement.
type Run struct {
	Scene       string
	CarCount    int
	TickCount   int // Ticks after the warm-up.
	WorkerCount int // 0 means 1.
}

// Measure builds a scene, steps it for 120 warm-up ticks, and then times run.TickCount ticks.
func Measure(run Run) (Result, error) {
	entry, err := findDefinition(run.Scene)
	if err != nil {
		return Result{}, err
	}
	minTickCount, batchTicks, timeBatch := 1, sampleIntervalTicks, (*measurement).timeTicks
	if entry.isRollback {
		minTickCount, batchTicks, timeBatch = rollbackTicks, rollbackTicks, (*measurement).timeRollback
	}
	if run.TickCount < minTickCount {
		return Result{}, fmt.Errorf("scene %q: %d ticks are too few to time; the minimum is %d", run.Scene, run.TickCount, minTickCount)
	}
	workerCount := cmp.Or(run.WorkerCount, 1)
	scene, err := New(run.Scene, run.CarCount, workerCount)
	if err != nil {
		return Result{}, err
	}
	m := &measurement{scene: scene}
	if err := m.stepTicks(warmUpTicks, nil); err != nil {
		return Result{}, err
	}
	// The allocation counter covers the whole process. These two calls keep the runtime from allocating
	// during the run, which it does when it starts a thread or returns memory to the operating system.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(workerCount, runtime.GOMAXPROCS(0))))
	debug.FreeOSMemory()
	for tick := 0; tick < run.TickCount; tick += batchTicks {
		if err := timeBatch(m, min(batchTicks, run.TickCount-tick)); err != nil {
			return Result{}, err
		}
		if err := m.sampleCars(); err != nil {
			return Result{}, err
		}
	}
	result := Result{
		Scene: run.Scene, CarCount: run.CarCount, TickCount: run.TickCount, WorkerCount: workerCount,
		SIMD: simd.Active().String(), StateHash: FormatHash(scene.World.Hash()),

		NanosPerCarTick:     float64(m.elapsed) / float64(m.timedTickCount*run.CarCount),
		AllocsPerTick:       float64(m.allocationCount) / float64(m.timedTickCount),
		MeanSpeed:           m.speedSum / m.sampleCount,
		UprightFraction:     m.uprightCount / m.sampleCount,
		TouchingPairsPerCar: m.touchingPairCount / m.sampleCount,
	}
	if m.rollbacks.RollbackCount > 0 {
		m.rollbacks.NanosPerRollback = float64(m.elapsed) / float64(m.rollbacks.RollbackCount)
		result.RollbackStats = &m.rollbacks
	}
	return result, nil
}

// measurement accumulates the totals of one run.
type measurement struct {
	scene *Scene

	elapsed         time.Duration
	timedTickCount  int
	allocationCount uint64

	sampleCount, speedSum, uprightCount, touchingPairCount float64

	rollbacks RollbackStats
	snapshots [rollbackTicks + 1]snapshot // Indexed by ticks since the start of the rollback.
}

// stepTicks steps the scene tickCount times. afterTick, if not nil, receives tick numbers from 1.
func (m *measurement) stepTicks(tickCount int, afterTick func(tick int)) error {
	for tick := 1; tick <= tickCount; tick++ {
		if err := m.scene.Step(); err != nil {
			return err
		}
		if afterTick != nil {
			afterTick(tick)
		}
	}
	return nil
}

// timeCall adds the duration and allocations of call, which simulates tickCount ticks, to the totals.
func (m *measurement) timeCall(tickCount int, call func() error) error {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	err := call()
	m.elapsed += time.Since(start)
	runtime.ReadMemStats(&after)
	m.timedTickCount += tickCount
	m.allocationCount += after.Mallocs - before.Mallocs
	return err
}

func (m *measurement) timeTicks(tickCount int) error {
	return m.timeCall(tickCount, func() error { return m.stepTicks(tickCount, nil) })
}

// timeRollback simulates tickCount ticks, times their rollback and resimulation, and compares the state
// hashes of both passes. A final batch of fewer than rollbackTicks ticks is simulated but not timed.
func (m *measurement) timeRollback(tickCount int) error {
	var expectedHashes [rollbackTicks + 1]uint64
	m.scene.saveSnapshot(&m.snapshots[0])
	err := m.stepTicks(tickCount, func(tick int) {
		m.scene.saveSnapshot(&m.snapshots[tick])
		expectedHashes[tick] = m.scene.World.Hash()
	})
	if err != nil || tickCount < rollbackTicks {
		return err
	}
	err = m.timeCall(tickCount, func() error {
		if err := m.scene.restoreSnapshot(&m.snapshots[0]); err != nil {
			return err
		}
		return m.stepTicks(tickCount, func(tick int) { m.scene.saveSnapshot(&m.snapshots[tick]) })
	})
	isIdentical := true
	for tick := 1; tick <= tickCount; tick++ {
		isIdentical = isIdentical && m.snapshots[tick].world.Hash() == expectedHashes[tick]
	}
	m.rollbacks.RollbackCount++
	if isIdentical {
		m.rollbacks.IdenticalCount++
	}
	return err
}

func (m *measurement) sampleCars() error {
	for _, car := range m.scene.Cars {
		state, err := car.State()
		if err != nil {
			return err
		}
		m.sampleCount++
		m.speedSum += state.Speed()
		if state.Up()[1] > minUprightCosine {
			m.uprightCount++
		}
	}
	m.touchingPairCount += float64(CountTouchingPairs(m.scene.World.Contacts()))
	return nil
}

// CountTouchingPairs returns the number of distinct body pairs in contacts, ignoring contacts with static
// geometry. The contacts of one pair must be adjacent, as World.Contacts returns them.
func CountTouchingPairs(contacts []physics.Contact) (pairCount int) {
	for i, contact := range contacts {
		if contact.B != 0 && (i == 0 || contact.A != contacts[i-1].A || contact.B != contacts[i-1].B) {
			pairCount++
		}
	}
	return pairCount
}
