package play

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/vehicles"
)

// advancePeriod is the interval at which the client is advanced, independently of the page's frame rate.
const advancePeriod = 4 * time.Millisecond

// forwardedCommands are the commands that the page may send to the room.
var forwardedCommands = []string{live.CommandLeaveSeat, live.CommandTakeSeat, live.CommandImpulse, live.CommandStall}

// session is the predicting client of one browser tab. Only the goroutine of run accesses it.
type session struct {
	socket    pageSocket
	conn      *join.Conn
	startTime time.Time

	// loadWorld sets these fields.
	world         join.World
	game          *game.Game
	client        *predict.Client
	pendingCourse *courseDescription // pendingCourse is nil once it has been sent to the page.

	// The page's requests set these fields.
	input                               vehicles.Input
	link                                transport.Conditions
	predictionEnabled, smoothingEnabled bool

	// The room's status messages set these fields.
	lastStatus  live.Status
	playerNames map[predict.EntityID]string

	ownID           predict.EntityID // ownID is the vehicle that the client drove most recently, or 0.
	throttleLatency throttleLatencyProbe
	statsInterval   statsInterval
}

func newSession(socket pageSocket, link transport.Conditions) *session {
	return &session{socket: socket, link: link, predictionEnabled: true, smoothingEnabled: true}
}

// run joins the room and serves the page. It always returns the error that ended the session.
func (s *session) run(ctx context.Context, settings join.Settings) (err error) {
	settings.Load, settings.OnMessage = s.loadWorld, s.handleStatus
	if s.conn, err = join.Dial(ctx, settings); err != nil {
		return err
	}
	defer s.conn.Close()
	readCtx, cancelRead := context.WithCancelCause(ctx)
	defer cancelRead(nil)
	requests := make(chan request)
	go func() { cancelRead(s.socket.readRequests(readCtx, requests)) }()

	s.startTime, err = time.Now(), s.conn.Simulate(s.link)
	for ticker := time.Tick(advancePeriod); err == nil; {
		select {
		case <-readCtx.Done():
			err = context.Cause(readCtx)
		case <-ticker:
			_, err = s.advanceClient(ctx)
		case message := <-requests:
			err = s.handleRequest(ctx, message)
		}
	}
	return err
}

func (s *session) loadWorld(world join.World) (_ *predict.Client, err error) {
	if s.game, err = game.Parse(world.Description); err != nil {
		return nil, err
	}
	s.world, s.ownID, s.pendingCourse = world, 0, describeCourse(s.game.Course, s.link)
	err = cmp.Or(s.createClient(), s.conn.Send([]byte(live.CommandSubscribe)))
	return s.client, err
}

// createClient replaces s.client with a client that has the current prediction setting.
func (s *session) createClient() (err error) {
	settings := s.game.Rules.ClientSettings()
	settings.ShowConfirmed = !s.predictionEnabled
	settings.BeforeTick = s.submitInput
	settings.AfterTick = func(predict.Tick) { s.throttleLatency.recordMotion(s.client, s.ownID) }
	settings.OnCorrection = func(correction predict.Correction) {
		s.statsInterval.recordCorrection(correction.Magnitude, correction.Entity == s.ownID)
	}
	s.client, err = predict.NewClient(s.game.Rules, settings)
	s.throttleLatency = throttleLatencyProbe{}
	return err
}

func (s *session) submitInput(predict.Tick) {
	for _, id := range s.client.Driving(nil) {
		s.ownID = id
		s.throttleLatency.recordInput(s.input)
		_ = s.game.SetInput(s.client, id, s.input) // It cannot fail for a vehicle that the client drives.
	}
}

func (s *session) handleStatus(message []byte) {
	var status live.Status
	if json.Unmarshal(message, &status) != nil {
		return
	}
	s.lastStatus = status
	if status.PlayerNames != nil {
		s.playerNames = status.PlayerNames
	}
}

// advanceClient advances the connection to the current time, which it returns. If that loaded a
// world, it sends the course to the page.
func (s *session) advanceClient(ctx context.Context) (now time.Duration, err error) {
	now = time.Since(s.startTime)
	if err = s.conn.Advance(now); err == nil && s.pendingCourse != nil {
		err = s.socket.writeResponse(ctx, response{Course: s.pendingCourse})
		s.pendingCourse = nil
	}
	return now, err
}

func (s *session) handleRequest(ctx context.Context, message request) (err error) {
	if message.Input != nil {
		s.input = *message.Input
	}
	if message.Options != nil {
		err = s.applyOptions(*message.Options)
	}
	if slices.Contains(forwardedCommands, message.Command) {
		err = cmp.Or(err, s.conn.Send([]byte(message.Command)))
	}
	if err != nil || !message.RequestFrame {
		return err
	}
	now, err := s.advanceClient(ctx)
	return cmp.Or(err, s.socket.writeResponse(ctx, response{Frame: s.buildRenderFrame(now)}))
}

func (s *session) applyOptions(values options) error {
	s.link = transport.Conditions{
		RoundTrip: time.Duration(values.RoundTrip) * time.Millisecond,
		Jitter:    time.Duration(values.Jitter) * time.Millisecond,
		Loss:      values.Loss / 100,
	}
	if values.LinkDown {
		s.link.Loss = 1
	}
	s.smoothingEnabled = values.Smoothing
	// ShowConfirmed is fixed when a client is created, so a new client must join the world.
	if values.Prediction != s.predictionEnabled && s.game != nil {
		s.predictionEnabled = values.Prediction
		if err := s.createClient(); err != nil {
			return err
		}
		s.conn.Enter(s.world, s.client)
	}
	return s.conn.Simulate(s.link)
}
