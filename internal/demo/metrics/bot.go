package metrics

import (
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// rivalErrorRadius is the distance within which a rival's prediction error is sampled, in metres.
const rivalErrorRadius = 100

// Bot is an instrumented predicting client. Its controller sees only the client's predicted state.
type Bot struct {
	*predict.Client
	// Traffic counts the packets since the last frame. The caller's transport adds to it, and RunFrame clears it.
	Traffic transport.Traffic

	game       *game.Game
	collector  *Collector
	controller game.BotController
	ownID      predict.EntityID // ownID is 0 until the client drives a vehicle.

	// predictions is in tick order, and holds those that MeasureError has not consumed.
	predictions []predictedPosition

	frame         clientFrame   // frame holds the samples for the next report to collector.
	excludedTime  time.Duration // excludedTime is the part of the current frame that was spent outside the engine.
	hasRunFrame   bool
	lastFrameTime time.Duration
	lastStats     predict.ClientStats

	// These fields are scratch space.
	ids         []predict.EntityID
	ownState    physics.State
	rivalStates []physics.State
}

// predictedPosition is the client's first prediction of a vehicle on a tick, before any rollback.
type predictedPosition struct {
	tick     predict.Tick
	id       predict.EntityID
	position mgl64.Vec3
}

// NewBot returns a client of g that reports to c. The seed is passed to its controller.
func (c *Collector) NewBot(g *game.Game, seed uint64) (b *Bot, err error) {
	b = &Bot{game: g, collector: c, controller: g.NewBotController(seed)}
	settings := g.Rules.ClientSettings()
	settings.BeforeTick, settings.AfterTick, settings.OnCorrection = b.submitInput, b.recordPredictions, b.recordCorrection
	b.Client, err = predict.NewClient(g.Rules, settings)
	return b, err
}

// excludeTime excludes the time since start from the frame's duration, which measures only the engine.
func (b *Bot) excludeTime(start time.Time) { b.excludedTime += time.Since(start) }

// forEachVehicle calls visit with the predicted state of every relevant vehicle, and returns their number.
func (b *Bot) forEachVehicle(visit func(predict.EntityID, physics.State)) (vehicleCount int) {
	b.ids = b.game.Vehicles.Entities(b.Client, b.ids[:0])
	for _, id := range b.ids {
		state, _ := b.Body(id).State() // Every listed entity has a body.
		visit(id, state)
	}
	return len(b.ids)
}

func (b *Bot) submitInput(predict.Tick) {
	defer b.excludeTime(time.Now())
	if b.ids = b.Driving(b.ids[:0]); len(b.ids) == 0 {
		return
	}
	b.ownID, b.rivalStates = b.ids[0], b.rivalStates[:0]
	if b.game.BotsAvoidRivals() {
		b.forEachVehicle(func(id predict.EntityID, state physics.State) {
			if id != b.ownID {
				b.rivalStates = append(b.rivalStates, state)
			}
		})
	}
	// Neither call can fail for a vehicle that the client drives.
	_ = b.Body(b.ownID).ReadState(&b.ownState)
	_ = b.game.SetInput(b.Client, b.ownID, b.controller.ComputeInput(b.World().TickSeconds(), &b.ownState, b.rivalStates))
}

func (b *Bot) recordPredictions(tick predict.Tick) {
	defer b.excludeTime(time.Now())
	b.frame.relevantCountSum += b.forEachVehicle(func(id predict.EntityID, state physics.State) {
		b.predictions = append(b.predictions, predictedPosition{tick, id, state.Position})
	})
	b.frame.predictedTicks++
}

func (b *Bot) recordCorrection(correction predict.Correction) {
	samples := &b.frame.rivalCorrections
	if correction.Entity == b.ownID {
		samples = &b.frame.ownCorrections
	}
	state, _, _ := b.game.Vehicles.ConfirmedState(b.Client, correction.Entity) // A corrected entity has a confirmed state.
	*samples = append(*samples, CorrectionSample{X: state.Position[0], Z: state.Position[2], Magnitude: correction.Magnitude, Cause: correction.Cause})
}

// MeasureError samples the distance between each position that the client first predicted for
// tick and the authoritative position, if findServerPosition has one. It discards the predictions
// for tick and for all earlier ticks.
func (b *Bot) MeasureError(tick predict.Tick, findServerPosition func(predict.EntityID) (mgl64.Vec3, bool)) {
	ownPosition, hasOwnPosition := findServerPosition(b.ownID)
	consumedCount := 0
	for ; consumedCount < len(b.predictions) && b.predictions[consumedCount].tick <= tick; consumedCount++ {
		prediction := &b.predictions[consumedCount]
		if prediction.tick != tick || !hasOwnPosition {
			continue
		}
		switch serverPosition, found := findServerPosition(prediction.id); {
		case !found:
		case prediction.id == b.ownID:
			b.frame.ownErrors = append(b.frame.ownErrors, exact.Len(prediction.position.Sub(serverPosition)))
		case exact.Len(serverPosition.Sub(ownPosition)) <= rivalErrorRadius:
			b.frame.rivalErrors = append(b.frame.rivalErrors, exact.Len(prediction.position.Sub(serverPosition)))
		}
	}
	b.predictions = slices.Delete(b.predictions, 0, consumedCount)
}

// RunFrame calls advance, which must deliver packets to the client and advance it, and then calls
// Draw. It reports their duration and the frame's other samples to the Collector. now is the time
// since the start of the run, and clientTime is the reading of the client's own clock.
func (b *Bot) RunFrame(now, clientTime time.Duration, advance func() error) error {
	b.excludedTime = 0
	start := time.Now()
	err := advance()
	b.Draw(clientTime)
	b.frame.duration = time.Since(start) - b.excludedTime
	b.reportFrame(now, clientTime)
	return err
}

func (b *Bot) reportFrame(now, clientTime time.Duration) {
	frame, stats, tickInterval := &b.frame, b.Stats(), time.Second/time.Duration(b.game.TickRate)
	frame.playTime = tickInterval
	if b.hasRunFrame {
		frame.playTime = now - b.lastFrameTime
	}
	frame.traffic = b.Traffic
	frame.divergenceCount = stats.Divergences - b.lastStats.Divergences
	frame.resyncCount = stats.Resyncs - b.lastStats.Resyncs
	if serverTick, joined := b.ServerTick(clientTime); joined {
		frame.joined, frame.roundTrip = true, stats.RoundTrip
		frame.inputLead = time.Duration(stats.InputLead) * tickInterval
		frame.clientLead = time.Duration((float64(b.Tick()) + b.RenderTickFraction() - serverTick) * float64(tickInterval))
	}
	b.collector.recordClientFrame(now, frame)
	frame.reset()
	b.hasRunFrame, b.lastFrameTime, b.lastStats, b.Traffic = true, now, stats, transport.Traffic{}
}
