package predict

import (
	"time"

	"github.com/slipstream/slipstream/predict/internal/rollback"
)

// ClientStats count what a client has done.
type ClientStats struct {
	Replays            int // rollbacks
	ReplayedTicks      int
	ServerEventReplays int // rollbacks that brought an event for a tick that was already predicted
	Resyncs            int // times that the client had to start again from full states
	Divergences        int // desyncs: checksums that failed
	// LastDivergence is the first difference that the last repair showed.
	LastDivergence   Divergence
	MalformedPackets int
	RoundTrip        time.Duration
	// InputLead is how many ticks early the client's inputs arrived, by the server's last report.
	InputLead     int
	SnapshotsKept int
}

// Divergence is a difference between an exact entity on the client and on the server.
type Divergence struct {
	Entity EntityID
	Tick   Tick
	Field  string
}

// Stats returns the client's counters.
func (c *Client) Stats() ClientStats {
	prediction, conn := c.predictor.Stats(), c.conn.Stats()
	return ClientStats{
		Replays: prediction.Replays, ReplayedTicks: prediction.ReplayedTicks, ServerEventReplays: prediction.ServerEventReplays,
		Divergences: prediction.Divergences, LastDivergence: Divergence(prediction.LastDivergence), SnapshotsKept: c.predictor.SnapshotCount(),
		Resyncs: conn.Resyncs, MalformedPackets: conn.MalformedPackets, InputLead: conn.InputLead, RoundTrip: c.conn.RoundTrip(),
	}
}

// ServerEventReplays returns how many rollbacks have brought an event for a tick of this entity that was
// already predicted.
func (c *Client) ServerEventReplays(id EntityID) (int, error) {
	return queryEntity(&c.peer, id, c.predictor.EventReplayCount)
}

// Cause says why a prediction was wrong.
type Cause uint8

const (
	// OwnInputMissed means that the server ran a tick without this client's input.
	OwnInputMissed = Cause(rollback.OwnInputMissed)
	// GuessedWrong means that another driver's input was mispredicted.
	GuessedWrong = Cause(rollback.GuessedWrong)
	// ServerChange means a server event or an edit.
	ServerChange = Cause(rollback.ServerChange)
	// SkippedTicks means that the server was late, and skipped some ticks.
	SkippedTicks = Cause(rollback.SkippedTicks)
	// Diverged means that the same inputs gave another result on the client. In a kind that is not exact,
	// that is expected from time to time.
	Diverged = Cause(rollback.Diverged)
)

func (c Cause) String() string {
	return [...]string{"own input missed", "another driver guessed wrong", "server event or edit", "skipped ticks", "divergence"}[min(c, Diverged)]
}

// Correction is a prediction that was wrong by more than its kind's thresholds.
type Correction struct {
	Entity    EntityID
	Tick      Tick
	Magnitude float64 // m
	Speed     float64 // m/s
	Cause     Cause
	Field     string // the first that was beyond its tolerance
}

// CorrectionStats count one entity's corrections, since it entered or they were reset.
type CorrectionStats struct {
	Corrections             int
	LastCorrectionMagnitude float64 // m
	MaxCorrectionMagnitude  float64 // m
	LastCorrectionSpeed     float64 // m/s at the last confirmed tick, whether or not that brought a correction
	LastCause               Cause
}

// CorrectionStats returns the correction counters of an entity, or [ErrNoEntity] if it is not replicated to this client.
func (c *Client) CorrectionStats(id EntityID) (CorrectionStats, error) {
	stats, err := queryEntity(&c.peer, id, c.predictor.CorrectionStats)
	return CorrectionStats{stats.Count, stats.LastMagnitude, stats.MaxMagnitude, stats.Speed, Cause(stats.LastCause)}, err
}

// ResetCorrectionStats zeroes the correction counters of an entity.
func (c *Client) ResetCorrectionStats(id EntityID) error {
	e, err := c.sim.Entities.Find(id)
	if err == nil {
		c.predictor.ResetCorrectionStats(e)
	}
	return err
}
