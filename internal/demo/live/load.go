package live

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
)

const maxClients = 20_000

// LoadConfig holds the parameters of a load test.
type LoadConfig struct {
	// Server is the host under test. If its Address is empty, the test starts a host on loopback,
	// which runs Setup and writes to Log.
	Server Server
	Setup  game.Setup
	Log    *slog.Logger

	Clients int
	// ClientsPerRoom assigns the clients to rooms in order: the first ClientsPerRoom join room "1".
	ClientsPerRoom int
	Duration       time.Duration
	// MeanSessionDuration, if not 0, is the mean time after which a client disconnects and rejoins as a new player.
	MeanSessionDuration time.Duration
	Seed                uint64
	// Link is simulated in addition to the conditions of the real network.
	Link transport.Conditions

	// Progress, if set, is called with the elapsed time once per second.
	Progress func(time.Duration)
}

// Validate returns an error for the first field that is out of range.
func (c LoadConfig) Validate() error {
	return cmp.Or(
		validate.Range("the number of clients", c.Clients, 1, maxClients),
		validate.Range("the number of clients per room", c.ClientsPerRoom, 1, maxClients),
		validate.Range("the duration", c.Duration, time.Second, 24*time.Hour),
		validate.Range("the mean session duration (--stay)", c.MeanSessionDuration, 0, 24*time.Hour),
		c.Link.Validate(),
	)
}

// loadTest is the state that the client goroutines of one RunLoadTest share.
type loadTest struct {
	config    LoadConfig
	startTime time.Time
	stats     *loadStats
	games     gameCache
}

// RunLoadTest runs predicting bot clients, each with its own socket, until config.Duration has
// elapsed or ctx is done.
func RunLoadTest(ctx context.Context, config LoadConfig) (result LoadResult, err error) {
	if err := config.Validate(); err != nil {
		return result, err
	}
	if config.Server.Address == "" {
		var stopHost func() error
		settings := host.Settings{MaxConnections: 2 * config.Clients, MaxRooms: config.Clients, Log: config.Log}
		roomCount := (config.Clients + config.ClientsPerRoom - 1) / config.ClientsPerRoom
		if config.Server, stopHost, err = StartOnLoopback(settings, config.Setup, roomCount); err != nil {
			return result, err
		}
		defer func() { err = errors.Join(err, stopHost()) }()
	}
	test := &loadTest{config: config, startTime: time.Now(), stats: newLoadStats(), games: gameCache{byDescription: map[string]*game.Game{}}}
	ctx, cancel := context.WithTimeout(ctx, config.Duration)
	defer cancel()
	var clients sync.WaitGroup
	for index := range config.Clients {
		clients.Go(func() { test.runClient(ctx, index) })
	}
	for sleep(ctx, time.Second) {
		if config.Progress != nil {
			config.Progress(test.elapsed())
		}
	}
	endTime := min(test.elapsed(), config.Duration)
	clients.Wait()
	return test.stats.buildResult(endTime, test.games.lastCourse)
}

func (t *loadTest) elapsed() time.Duration { return time.Since(t.startTime) }

// sleep blocks for duration and returns true, or returns false as soon as ctx is done.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// gameCache builds the game of each world description once, for all clients. It is safe for concurrent use.
type gameCache struct {
	mutex         sync.Mutex
	byDescription map[string]*game.Game
	lastCourse    *game.Course // lastCourse belongs to the game that was built last.
}

func (c *gameCache) findOrParse(description []byte) (*game.Game, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cached := c.byDescription[string(description)]; cached != nil {
		return cached, nil
	}
	parsed, err := game.Parse(description)
	if err != nil {
		return nil, err
	}
	c.byDescription[string(description)], c.lastCourse = parsed, parsed.Course
	return parsed, nil
}
