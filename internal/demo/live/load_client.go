package live

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strconv"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
)

const (
	// maxRampUpTime is the period over which the clients' first connections are spread. A short
	// test uses a quarter of its duration instead.
	maxRampUpTime = 2 * time.Second
	// initialFrameRate is a client's frame rate in Hz until it knows the world's tick rate.
	initialFrameRate = 60
)

// runClient runs consecutive sessions of the client with the given index until ctx is done. After
// a failed session it retries in 0.5 to 1.5 s.
func (t *loadTest) runClient(ctx context.Context, index int) {
	config := &t.config
	random := exact.Random(config.Seed + uint64(index)<<32)
	roomName := strconv.Itoa(index/config.ClientsPerRoom + 1)
	hasJoined := false
	delay := min(maxRampUpTime, config.Duration/4) * time.Duration(index) / time.Duration(config.Clients)
	for sleep(ctx, delay) {
		sessionDuration := 2 * config.Duration // By default, a session lasts until the test ends.
		if config.MeanSessionDuration > 0 {
			sessionDuration = time.Duration(float64(config.MeanSessionDuration) * random.Between(0.5, 1.5))
		}
		session := &botSession{test: t, botSeed: random.Uint64()}
		err := session.run(ctx, token.Pass{Player: "bot-" + rand.Text()[:10], Room: roomName}, sessionDuration)
		if session.joined {
			t.stats.countJoin(!hasJoined)
			hasJoined = true
		}
		delay = 0
		if err != nil && ctx.Err() == nil {
			t.stats.countFailure(err)
			delay = time.Duration(random.Between(0.5, 1.5) * float64(time.Second))
		}
	}
}

// botSession is one connection of one load-test client.
type botSession struct {
	test    *loadTest
	botSeed uint64
	conn    *join.Conn
	joined  bool

	// loadWorld sets worldID, game and bot.
	worldID uint64
	game    *game.Game
	bot     *metrics.Bot

	lastMeasuredTick predict.Tick
}

// run connects, and runs one frame per tick until duration has elapsed, ctx is done or an error occurs.
func (s *botSession) run(ctx context.Context, claims token.Pass, duration time.Duration) error {
	startTime := time.Now()
	settings, err := s.test.config.Server.NewJoinSettings(claims)
	if err != nil {
		return err
	}
	settings.Load, settings.OnMessage = s.loadWorld, s.handleStatus
	if s.conn, err = join.Dial(ctx, settings); err != nil {
		return err
	}
	defer s.conn.Close()
	if link := s.test.config.Link; link != (transport.Conditions{}) {
		err = s.conn.Simulate(link)
	}
	frameRate := initialFrameRate
	ticker := time.NewTicker(time.Second / initialFrameRate)
	defer ticker.Stop()
	for ; err == nil && ctx.Err() == nil && time.Since(startTime) < duration; <-ticker.C {
		err = s.runFrame()
		if s.bot != nil && s.bot.Joined() && !s.joined {
			s.joined = true
			s.test.stats.collector.RecordJoin(time.Since(startTime))
		}
		if s.game != nil && s.game.TickRate != frameRate {
			frameRate = s.game.TickRate
			ticker.Reset(time.Second / time.Duration(frameRate))
		}
	}
	return err
}

func (s *botSession) runFrame() error {
	// Advance may call loadWorld, which replaces s.bot, so the frame uses a local copy.
	now, bot := s.test.elapsed(), s.bot
	if bot == nil {
		return s.conn.Advance(now)
	}
	err := bot.RunFrame(now, now, func() error {
		err := s.conn.Advance(now)
		bot.Traffic = s.conn.TakeTraffic()
		return err
	})
	if tick := bot.ConfirmedTick(); tick != s.lastMeasuredTick {
		s.lastMeasuredTick = tick
		bot.MeasureError(tick, func(id predict.EntityID) (mgl64.Vec3, bool) {
			state, _, err := s.game.Vehicles.ConfirmedState(bot.Client, id)
			return state.Position, err == nil
		})
	}
	return err
}

func (s *botSession) loadWorld(world join.World) (*predict.Client, error) {
	g, err := s.test.games.findOrParse(world.Description)
	if err != nil {
		return nil, err
	}
	bot, err := s.test.stats.collector.NewBot(g, s.botSeed)
	if err != nil {
		return nil, err
	}
	s.worldID, s.game, s.bot = world.ID, g, bot
	return bot.Client, s.conn.Send([]byte(CommandSubscribe))
}

func (s *botSession) handleStatus(message []byte) {
	var status Status
	if json.Unmarshal(message, &status) == nil {
		s.test.stats.recordStatus(s.test.elapsed(), s.worldID, status)
	}
}
