package live

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/host"
)

const (
	// startDelaySeconds is the time from the opening of a room until its server-side bots start to drive.
	startDelaySeconds = 3
	// stallDuration is how long CommandStall blocks the room.
	stallDuration = 750 * time.Millisecond
	// impulseSpeed is the change of velocity that CommandImpulse causes, in m/s.
	impulseSpeed = 6
)

// NewRoomFactory returns the function with which a host opens its rooms. The rooms are named "1"
// to roomCount, and each runs an endless race on course. A server-side bot drives each vehicle
// until a player takes it. A player who finds no free vehicle spectates.
func NewRoomFactory(course *game.Course, roomCount int) (func(*host.Room) (host.Game, error), error) {
	description, err := course.EncodeDescription()
	return func(hostRoom *host.Room) (host.Game, error) {
		name := hostRoom.Name()
		if number, err := strconv.Atoi(name); err != nil || number < 1 || number > roomCount || strconv.Itoa(number) != name {
			return host.Game{}, fmt.Errorf("the room name is %q; it must be a number from 1 to %d", name, roomCount)
		}
		r := &room{Room: hostRoom, playerStates: map[*host.Player]*playerState{}, playerNames: map[predict.EntityID]string{}}
		callbacks := host.Game{OnLoaded: r.assignVehicle, OnLeave: r.removePlayer, OnMessage: r.handleMessage, OnTick: r.updateStatus}
		return callbacks, r.startMatch(course, description)
	}, err
}

// room is the game state of one host.Room. Only the room's goroutine accesses it.
type room struct {
	*host.Room
	match *game.Match
	// freeVehicles is a stack of the vehicles that no player has reserved.
	freeVehicles []predict.EntityID
	playerStates map[*host.Player]*playerState
	playerNames  map[predict.EntityID]string
	interval     statusInterval
}

// playerState is the room's record of one player.
type playerState struct {
	vehicle    predict.EntityID // vehicle is 0 for a spectator.
	subscribed bool
	// hasCurrentNames is true if the player has been sent the current playerNames.
	hasCurrentNames bool
	// lastInputCounts and lastFallbackTicks are the baselines of the player's next Status.
	lastInputCounts   metrics.InputCounts
	lastFallbackTicks int
}

func (r *room) startMatch(course *game.Course, description []byte) (err error) {
	if r.match, err = course.NewMatch(); err != nil {
		return err
	}
	settings := r.match.ServerSettings()
	settings.AfterTick = func(predict.Tick) { r.logError(r.match.UpdateProgress()) }
	r.match.StartTick = predict.Tick(startDelaySeconds * course.TickRate)
	r.interval.startTime = time.Now()
	r.match.Server, err = r.Load(description, r.match.Rules, settings)
	for i := 0; i < course.Cars && err == nil; i++ {
		var id predict.EntityID
		id, err = r.match.SpawnVehicle(true, uint64(i))
		r.freeVehicles = append(r.freeVehicles, id)
	}
	if course.OpenWorld && err == nil {
		// The vehicles nearest to the centre go on top of the stack, so players get them first.
		distanceFromCentre := func(id predict.EntityID) float64 { return exact.Len(r.match.VehicleState(id).Position) }
		slices.SortStableFunc(r.freeVehicles, func(a, b predict.EntityID) int {
			return cmp.Compare(distanceFromCentre(b), distanceFromCentre(a))
		})
	}
	return err
}

// logError logs err unless it is nil or ErrTooManyEvents, which a player can cause by repeating CommandImpulse.
func (r *room) logError(err error) {
	if err != nil && !errors.Is(err, predict.ErrTooManyEvents) {
		r.Log().Warn("race operation failed", "error", err)
	}
}

func (r *room) ensurePlayerState(player *host.Player) *playerState {
	if r.playerStates[player] == nil {
		r.playerStates[player] = &playerState{}
	}
	return r.playerStates[player]
}

// assignVehicle makes player the driver of its reserved vehicle. If it has none, it first reserves
// a free one, starting from the back of the grid. If none is free, the player spectates vehicle 1.
func (r *room) assignVehicle(player *host.Player) {
	state := r.ensurePlayerState(player)
	if state.vehicle == 0 {
		lastIndex := len(r.freeVehicles) - 1
		if lastIndex < 0 {
			r.logError(r.Server().Watch(player.ID(), 1))
			return
		}
		state.vehicle, r.freeVehicles = r.freeVehicles[lastIndex], r.freeVehicles[:lastIndex]
		state.lastInputCounts = metrics.ReadInputCounts(r.Server(), state.vehicle)
		r.setPlayerName(state.vehicle, player.Name())
	}
	r.logError(errors.Join(r.match.AssignDriver(state.vehicle, player.ID()), r.Server().Watch(player.ID(), state.vehicle)))
}

// removePlayer returns the player's vehicle to its server-side bot and to freeVehicles.
func (r *room) removePlayer(player *host.Player, _ transport.Reason) {
	if vehicle := r.ensurePlayerState(player).vehicle; vehicle != 0 {
		r.logError(r.match.AssignDriver(vehicle, 0))
		r.freeVehicles = append(r.freeVehicles, vehicle)
		r.setPlayerName(vehicle, "")
	}
	delete(r.playerStates, player)
}

// setPlayerName sets the name of a vehicle's player, or deletes it if name is empty.
func (r *room) setPlayerName(vehicle predict.EntityID, name string) {
	if name == "" {
		delete(r.playerNames, vehicle)
	} else {
		r.playerNames[vehicle] = name
	}
	for _, state := range r.playerStates {
		state.hasCurrentNames = false
	}
}

func (r *room) handleMessage(player *host.Player, message []byte) {
	switch state, command := r.ensurePlayerState(player), string(message); {
	case command == CommandSubscribe:
		state.subscribed = true
	case command == CommandTakeSeat && player.Loaded():
		r.assignVehicle(player)
	case command == CommandLeaveSeat && state.vehicle != 0:
		r.logError(r.Server().ClearDriver(state.vehicle))
	case command == CommandImpulse && state.vehicle != 0 && r.match.DebugCommands:
		// The impulse is to the left on even ticks, and to the right on odd ticks.
		r.logError(r.match.PostImpulse(state.vehicle, impulseSpeed*float32(1-r.Server().Tick()%2*2)))
	case command == CommandStall && r.match.DebugCommands:
		time.Sleep(stallDuration)
	}
}
