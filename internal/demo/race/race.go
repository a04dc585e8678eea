package race

import (
	"errors"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/predict"
)

// race is the state of one call to Run.
type race struct {
	config Config
	match  *game.Match
	random exact.Random
	now    time.Duration // now is the virtual time of the current frame.

	players            []*player
	playerByClientID   []*player // An element is nil if no client has that id.
	incoming, outgoing packetQueue

	collector    *metrics.Collector
	contactCount int
	excludedTime time.Duration // excludedTime is the part of the current server frame that was spent outside the engine.
	allocations  allocationCounter
	firstErr     error
}

// Run simulates the race that config describes, until its Duration or the first error.
func Run(config Config) (Result, error) {
	r, err := newRace(config)
	if err != nil {
		return Result{}, err
	}
	stopRecording, err := r.startRecording()
	if err != nil {
		return Result{}, err
	}
	for frameIndex := 0; r.frameTime(frameIndex) < config.Duration && r.firstErr == nil; frameIndex++ {
		r.now = r.frameTime(frameIndex)
		if frameIndex%config.TickRate == 0 && config.Progress != nil {
			config.Progress(r.now)
		}
		if !r.isServerStalled() {
			r.runServerFrame()
		}
		for _, p := range r.players {
			r.recordError(p.runFrame(r.now))
		}
	}
	r.recordError(stopRecording())
	return r.buildResult(), r.firstErr
}

func newRace(config Config) (*race, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	course, err := game.NewCourse(config.Setup)
	if err != nil {
		return nil, err
	}
	r := &race{
		config: config, random: exact.Random(config.Seed), playerByClientID: make([]*player, config.Cars+1),
		collector: metrics.NewCollector(), allocations: allocationCounter{enabled: config.CountAllocations},
	}
	if r.match, err = course.NewMatch(); err != nil {
		return nil, err
	}
	settings := r.match.ServerSettings()
	settings.AfterTick = r.afterServerTick
	r.match.Server, err = predict.NewServer(r.match.Rules, settings)
	for index := 0; index < config.Cars && err == nil; index++ {
		err = r.addVehicle(index)
	}
	return r, err
}

// frameTime returns the virtual time of a frame. The server runs one frame per tick interval.
func (r *race) frameTime(frameIndex int) time.Duration {
	return time.Duration(frameIndex) * time.Second / time.Duration(r.config.TickRate)
}

func (r *race) isServerStalled() bool {
	stallStart := r.config.Duration / 2
	return r.now >= stallStart && r.now < stallStart+r.config.Stall
}

// recordError keeps the first non-nil error, which ends the race after the current frame.
func (r *race) recordError(err error) {
	if r.firstErr == nil {
		r.firstErr = err
	}
}

// addVehicle spawns the vehicle with the given index, and its player if it has one. Players get
// the front of the grid on a circuit, and a uniform random subset of the vehicles in an open world.
func (r *race) addVehicle(index int) error {
	remainingPlayers := r.config.Players - len(r.players)
	botControlled := remainingPlayers == 0
	if r.config.OpenWorld {
		botControlled = r.random.Uint64()%uint64(r.config.Cars-index) >= uint64(remainingPlayers)
	}
	botSeed := r.random.Uint64()
	vehicle, err := r.match.SpawnVehicle(botControlled, botSeed)
	if err != nil || botControlled {
		return err
	}
	p, err := r.newPlayer(vehicle, botSeed)
	r.players = append(r.players, p)
	r.playerByClientID[p.clientID()] = p
	return errors.Join(err, r.match.Server.Connect(p.clientID()), r.match.Server.SetDriver(vehicle, p.clientID()))
}

// runServerFrame delivers the packets that are due, advances the server, and sends its packets.
// Only the server's own calls are measured.
func (r *race) runServerFrame() {
	server := r.match.Server
	for _, p := range r.players {
		p.uplink.Deliver(r.now, func(_ time.Duration, packet []byte) { r.incoming.enqueue(p.clientID(), packet) })
	}

	r.allocations.resume(r.now)
	r.excludedTime = 0
	start := time.Now()
	r.incoming.drain(func(client predict.ClientID, packet []byte) { r.recordError(server.Receive(client, packet)) })
	r.recordError(server.Advance(r.now, r.outgoing.enqueue))
	duration := time.Since(start) - r.excludedTime
	r.allocations.pause()

	r.collector.RecordServerTick(r.now, duration)
	r.outgoing.drain(func(client predict.ClientID, packet []byte) { r.playerByClientID[client].sendToClient(r.now, packet) })
}

// afterServerTick updates race progress and takes samples. Its time and its allocations are
// excluded from the measured server tick.
func (r *race) afterServerTick(tick predict.Tick) {
	start := time.Now()
	r.allocations.pause()
	r.allocations.countTick()
	for _, p := range r.players {
		r.collector.RecordInputs(r.now, p.takeInputCounts(r.match.Server))
	}
	r.contactCount += benchscene.CountTouchingPairs(r.match.Server.World().Contacts())
	r.recordError(r.match.UpdateProgress())
	for _, p := range r.players {
		p.bot.MeasureError(tick, r.findServerPosition)
	}
	r.allocations.resume(r.now)
	r.excludedTime += time.Since(start)
}

func (r *race) findServerPosition(id predict.EntityID) (position mgl64.Vec3, found bool) {
	if id == 0 {
		return mgl64.Vec3{}, false
	}
	return r.match.VehicleState(id).Position, true
}
