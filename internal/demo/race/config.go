// Package race runs a server and predicting bot clients in one process, over simulated links and
// in virtual time, and measures the quality of prediction. Apart from wall-clock times, a Config
// gives the same Result on every CPU.
package race

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/transport"
)

const (
	maxDuration = 24 * time.Hour
	// maxPlayers limits memory use, since each player has its own predict.Client.
	maxPlayers = 10_000
)

// Config holds the parameters of a race. Start from [DefaultConfig].
type Config struct {
	game.Setup
	// Players is the number of vehicles that have a client. Server-side bots drive the others.
	Players int

	Duration time.Duration // Duration is in virtual time.
	Seed     uint64
	Link     transport.Conditions
	// Stall is how long the server stops running, starting at half of Duration.
	Stall time.Duration

	// CountAllocations enables Result.ServerAllocsPerTick. The count is process-wide, so no other
	// goroutine may allocate during the race.
	CountAllocations bool
	// Record, if set, receives a recording that [Replay] can verify.
	Record io.Writer
	// Progress, if set, is called with the elapsed virtual time once per virtual second.
	Progress func(time.Duration)
}

// DefaultConfig returns [game.DefaultSetup] with a player for every vehicle, for one minute, over
// links with a round trip of 100 ms, 10 ms of jitter and 2% loss.
func DefaultConfig() Config {
	setup := game.DefaultSetup()
	return Config{
		Setup: setup, Players: setup.Cars, Duration: time.Minute, Seed: 1,
		Link: transport.Conditions{RoundTrip: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02},
	}
}

// Validate returns an error for the first field that is out of range.
func (c Config) Validate() error {
	var err error
	switch playerLimit := min(c.Cars, maxPlayers); {
	case c.Players < 0 || c.Players > playerLimit:
		err = fmt.Errorf("with %d cars, the number of players must be from 0 to %d, not %d", c.Cars, playerLimit, c.Players)
	case c.Duration <= 0 || c.Duration > maxDuration:
		err = fmt.Errorf("the duration is %v; it must be above 0 and at most %v", c.Duration, maxDuration)
	case c.Stall < 0 || c.Stall >= c.Duration/2 && c.Stall > 0:
		err = fmt.Errorf("the stall is %v; it must be at least 0 and less than half of the duration, %v", c.Stall, c.Duration)
	}
	return cmp.Or(c.Setup.Validate(), err, c.Link.Validate())
}
