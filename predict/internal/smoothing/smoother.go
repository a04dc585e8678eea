// Package smoothing hides a client's corrections. The simulated pose jumps to the corrected one, and the
// difference goes into a visual error offset, which decays.
package smoothing

//go:generate go run ./gen

import (
	"errors"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/fixed"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/body"
	"github.com/slipstream/slipstream/predict/internal/container"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/smoothing/compiled"
	"github.com/slipstream/slipstream/predict/internal/smoothing/kernels"
	"github.com/slipstream/slipstream/simd"
)

// Smoother holds the visual state of a client's entities.
type Smoother struct {
	entities   *entity.Registry
	containers *container.Set
	tables     []tableParts // by kind index
	params     compiled.Params

	hasDrawn     bool
	lastDrawTime time.Duration
	tickFraction float64
}

type tableParts struct {
	previous simd.Part[body.Motion] // before the last tick
	state    simd.Part[kernels.State]
	frames   simd.Part[offsetFrame] // only if the game has containers
}

// New adds the visual state to each table's store.
func New(entities *entity.Registry, containers *container.Set) (*Smoother, error) {
	s := &Smoother{entities: entities, containers: containers, tables: make([]tableParts, len(entities.Tables))}
	for i, t := range entities.Tables {
		parts, store := &s.tables[i], t.Group.Store()
		var errs [3]error
		parts.previous, errs[0] = simd.AddColumns[body.Motion](store, simd.Scratch)
		parts.state, errs[1] = simd.AddColumns[kernels.State](store, simd.Scratch)
		if containers.IsUsed() {
			parts.frames, errs[2] = simd.AddRecords[offsetFrame](store, simd.Scratch)
		}
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Smoother) stateOf(e entity.Ref) (state *kernels.State, lane int) {
	block, lane := simd.Locate(e.Slot)
	return &s.tables[e.Kind().Index].state.In(e.Table.Data)[block], lane
}

type kernelFunc func(lanes int, previous, present []body.Motion, state []kernels.State, params *compiled.Params)

// runKernel runs a kernel on every table.
func (s *Smoother) runKernel(kernel kernelFunc, tickFraction float64, elapsed time.Duration) {
	for _, t := range s.entities.Active() {
		settings, parts := &t.Kind.Settings, &s.tables[t.Kind.Index]
		s.params = compiled.Params{
			ElapsedSeconds: float32(elapsed.Seconds()), TickFraction: 1, TickSeconds: float32(s.entities.World.TickSeconds()),
			SmoothingSeconds: float32(max(settings.CorrectionSmoothingSeconds, 0)),
			SnapDistance:     float32(settings.CorrectionSnapDistance), SnapSeconds: float32(settings.CorrectionSnapSeconds),
		}
		if settings.RenderBetweenTicks {
			s.params.TickFraction = float32(tickFraction)
		}
		if settings.CorrectionSmoothingDoublingSpeed > 0 {
			s.params.InverseDoublingSpeed = float32(1 / max(settings.CorrectionSmoothingDoublingSpeed, 1e-9))
		}
		kernel(t.Data.Extent(), parts.previous.In(t.Data), t.Motion(), parts.state.In(t.Data), &s.params)
	}
}

// SavePreviousMotion must precede each step of a table, so that Draw can interpolate between two ticks.
func (s *Smoother) SavePreviousMotion(t *entity.Table) {
	copy(s.tables[t.Kind.Index].previous.In(t.Data), t.Motion())
}

// BeginReplay stores the poses that are shown at tickFraction of the present tick.
func (s *Smoother) BeginReplay(tickFraction float64) {
	s.runKernel(compiled.SavePreReplayPose, tickFraction, 0)
}

// EndReplay adds the change since BeginReplay to the offsets. The present tick must be the same.
func (s *Smoother) EndReplay(tickFraction float64) {
	s.runKernel(compiled.AccumulateErrorOffset, tickFraction, 0)
}

// SetSpeed sets the speed in m/s that scales an entity's smoothing time and snap distance.
func (s *Smoother) SetSpeed(e entity.Ref, speed float64) {
	state, lane := s.stateOf(e)
	state.Speed[lane] = float32(speed)
}

// Draw decays the offsets up to now, and computes every drawn pose at tickFraction of the present tick.
func (s *Smoother) Draw(now time.Duration, tickFraction float64) {
	var elapsed time.Duration
	if s.hasDrawn {
		elapsed = max(now-s.lastDrawTime, 0)
	}
	s.hasDrawn, s.lastDrawTime, s.tickFraction = true, now, tickFraction
	s.runKernel(compiled.Draw, tickFraction, elapsed)
	if s.containers.IsUsed() {
		for e := range s.entities.All() {
			s.moveDrawnPoseToWorld(e)
		}
	}
}

// TickFraction returns that of the last Draw.
func (s *Smoother) TickFraction() float64 { return s.tickFraction }

// DrawnPose returns an entity's pose of the last Draw in world space or, if it has not been drawn, its simulated pose.
func (s *Smoother) DrawnPose(e entity.Ref) (mgl64.Vec3, mgl64.Quat) {
	state, lane := s.stateOf(e)
	if rotation := state.Drawn.Rotation.Lane(lane); rotation != (mgl32.Quat{}) {
		return fixed.LaneToVec(&state.Drawn.Position, lane), fixed.WidenQuat(rotation)
	}
	motion := s.containers.WorldMotion(e)
	return motion.Position, motion.Rotation
}

// Offset returns an entity's error offset, in its own reference frame.
func (s *Smoother) Offset(e entity.Ref) (mgl64.Vec3, mgl64.Quat) {
	state, lane := s.stateOf(e)
	return fixed.Widen(state.Offset.Lane(lane)), fixed.WidenQuat(state.RotationOffset.Lane(lane))
}

// ClearOffset zeroes an entity's error offset. It must follow each spawn.
func (s *Smoother) ClearOffset(e entity.Ref) {
	state, lane := s.stateOf(e)
	state.Offset.SetLane(lane, mgl32.Vec3{})
	state.RotationOffset.SetLane(lane, mgl32.QuatIdent())
}

func readPose(p *kernels.Pose, lane int) physics.State {
	return physics.State{Position: fixed.LaneToVec(&p.Position, lane), Rotation: fixed.WidenQuat(p.Rotation.Lane(lane))}
}

func writePose(p *kernels.Pose, lane int, pose physics.State) {
	position := fixed.FromVec(pose.Position)
	p.Position.X[lane], p.Position.Y[lane], p.Position.Z[lane] = position[0], position[1], position[2]
	p.Rotation.SetLane(lane, fixed.NarrowQuat(pose.Rotation))
}
