package predict

import (
	"cmp"
	"io"
	"time"

	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/replicate"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// ServerSettings configure a server. Start from [Rules.ServerSettings]. Numbers of ticks are given here for
// 60 Hz, and are scaled to the tick rate.
type ServerSettings struct {
	// Number is part of each id that the server allocates. Servers that hand entities to each other need
	// different numbers, up to MaxServerNumber.
	Number int
	// FirstTick is the tick that the first Advance simulates. Default 0.
	FirstTick Tick
	// Seed selects the numbers of [Step.Random], and is sent to each client. Default 0; a host draws one at
	// random. Servers that hand entities to each other should share it.
	Seed uint64
	// TargetDepth raises every client's ClientSettings.TargetDepth to this many ticks. Default 0, which
	// leaves it to each client.
	TargetDepth int
	// SnapshotInterval is the ticks between two packets to a client. Default 2. A longer one saves headers,
	// and makes other players' inputs older when they arrive.
	SnapshotInterval int
	// MaxBacklogTicks is how many overdue ticks a late server runs. It skips older ones. Default 15.
	MaxBacklogTicks int
	// MaxCatchUpTicks is how many skipped ticks pure entities are stepped through at once. Default 64.
	MaxCatchUpTicks int
	// Advance returns once it has spent TickBudget by Clock, and leaves any further backlog to the next
	// call. Default 50 ms. With no Clock, there is no limit.
	TickBudget time.Duration
	Clock      func() time.Duration
	// ServerEventRepeatTicks is how long, besides two round trips, a tick's inputs and events are resent to
	// a client that lacks them. After that the client gets a full resync. Default 30.
	ServerEventRepeatTicks int
	// SeatGrace is how long a client keeps its seats while it sends no packet. Default 60 s. Under a host,
	// host.Settings.Grace applies instead.
	SeatGrace time.Duration

	// ViewRadius is how many metres from a client's seats, or from what it watches, an entity becomes relevant
	// to it. Default 0, for the whole world. The entity stays relevant until it is ViewMargin further, as a
	// fraction of the radius; default 0.1. With a smaller margin, entities at the boundary enter and leave more
	// often, and each entry costs a state.
	ViewRadius, ViewMargin float64
	// Interest is the game's own interest management. It is asked several times a second about each entity
	// within that radius. It returns 0 or less to hide the entity from the client, and otherwise a priority of
	// up to 1. Without it, the priority is Sighting.Nearness. It must change nothing.
	Interest func(Sighting) float64
	// BytesPerSecond is each client's bandwidth limit. Default 64,000. States that do not fit wait, by up to
	// a second longer the lower their priority is.
	BytesPerSecond int

	// BeforeTick and AfterTick run around each whole tick, and are for the game's own server logic. They may
	// spawn, edit and change seats.
	BeforeTick, AfterTick func(Tick)
	// OnDriverChanged runs once after each change of an entity's driver.
	OnDriverChanged func(id EntityID, previous, current ClientID)
	// OnLateInput is given the inputs that arrive for an entity after it was exported, for its new server's
	// ForwardInput. message is valid only during the call.
	OnLateInput func(id EntityID, message []byte)
	// OnTimedOut runs when a client has been removed after SeatGrace.
	OnTimedOut func(ClientID)
	// RecordingWriter wraps the writer that is given to [Server.Record], for example to move the writes off
	// the tick, as a host does. [Recorder.Close] closes the wrapper.
	RecordingWriter func(io.Writer) io.WriteCloser
}

// ServerSettings returns the default settings.
func (r *Rules) ServerSettings() ServerSettings {
	return ServerSettings{
		SnapshotInterval: r.scaleTicks(2), MaxBacklogTicks: r.scaleTicks(15), MaxCatchUpTicks: r.scaleTicks(64), TickBudget: 50 * time.Millisecond,
		ServerEventRepeatTicks: r.scaleTicks(30), SeatGrace: time.Minute, ViewMargin: 0.1, BytesPerSecond: 64_000,
	}
}

func (s *ServerSettings) validate(rules *Rules) error {
	maxTargetDepth := wire.MaxTargetDepth
	for _, kind := range rules.set.Kinds {
		maxTargetDepth = min(maxTargetDepth, kind.Settings.InputCapacity) // Inputs further ahead would be refused.
	}
	return cmp.Or(
		validate.Range("Number", s.Number, 0, MaxServerNumber), validate.Range("FirstTick", s.FirstTick, -wire.MaxTick/2, wire.MaxTick/2),
		validate.Range("SnapshotInterval", s.SnapshotInterval, 1, 60), validate.Range("MaxBacklogTicks", s.MaxBacklogTicks, 1, 1024),
		validate.Range("MaxCatchUpTicks", s.MaxCatchUpTicks, 0, 4096), validate.Range("ServerEventRepeatTicks", s.ServerEventRepeatTicks, 1, 4096),
		validate.Range("TickBudget", s.TickBudget, 0, time.Hour), validate.Range("SeatGrace", s.SeatGrace, 0, 1000*time.Hour),
		validate.Range("ViewRadius", s.ViewRadius, 0, 4*physics.Reach), validate.Range("ViewMargin", s.ViewMargin, 0, 10),
		validate.Range("BytesPerSecond", s.BytesPerSecond, 1000, 100_000_000), validate.Range("TargetDepth", s.TargetDepth, 0, maxTargetDepth),
	)
}

// Sighting is an entity that may be relevant to a client, for ServerSettings.Interest. Interest is not asked
// about entities that are always relevant: bodiless ones, those that the client sits in or watches, and the
// carriers of any relevant entity.
type Sighting struct {
	Client   ClientID
	Entity   EntityID
	Distance float64 // m from the nearest of the client's seats and what it watches; 0 if it has neither
	Held     bool    // The entity is already replicated to the client.
}

// Nearness is the default priority: 1 at a distance of 0, and 0.5 at 50 m.
func (s Sighting) Nearness() float64 { return replicate.Nearness(s.Distance) }
