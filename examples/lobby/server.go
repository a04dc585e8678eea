package lobby

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/vehicles"
)

// series is the state machine of one room. phase is the current state, and runs on each tick.
type series struct {
	*host.Room
	phase     func() error
	deadline  time.Time
	raceCount int

	ready    map[predict.ClientID]bool
	cars     *predict.Kind[vehicles.Input, predict.None]
	racing   map[predict.EntityID]string
	finished []string
}

// Open creates the game of a new room. Pass it to host.Listen.
func Open(room *host.Room) (host.Game, error) {
	s := &series{Room: room, ready: map[predict.ClientID]bool{}}
	s.phase = s.waitForPlayers
	return host.Game{
		MaxPlayers: 16,
		OnMessage:  func(p *host.Player, message []byte) { s.ready[p.ID()] = string(message) == "ready" },
		OnTick: func() {
			if err := s.phase(); err != nil {
				room.Log().Error("closing the room: its phase failed", "error", err)
				room.Close()
			}
		},
	}, nil
}

func (s *series) enterPhase(phase func() error, timeout time.Duration) {
	s.phase, s.deadline = phase, time.Now().Add(timeout)
}

// waitForPlayers waits for two or more players, all of whom are ready, and then loads the next track.
func (s *series) waitForPlayers() error {
	if s.Draining() {
		s.Close()
	}
	if len(s.Players()) < 2 || slices.ContainsFunc(s.Players(), func(p *host.Player) bool { return !s.ready[p.ID()] }) {
		return nil
	}
	track := tracks[s.raceCount%len(tracks)].Name
	rules, cars, err := Rules(track)
	if err != nil {
		return err
	}
	settings := rules.ServerSettings()
	settings.AfterTick = s.recordFinishers
	s.cars, s.racing, s.finished = cars, map[predict.EntityID]string{}, nil
	s.enterPhase(s.waitForLoad, 30*time.Second)
	_, err = s.Load([]byte(track), rules, settings)
	return err
}

// waitForLoad spawns all cars on one tick, once every player has loaded or the phase times out.
// A player who loads later spectates.
func (s *series) waitForLoad() (err error) {
	if s.Loading() > 0 && time.Now().Before(s.deadline) {
		return nil
	}
	for lane, p := range s.Players() {
		if p.Loaded() {
			id, spawnErr := s.cars.Spawn(s.Server(), physics.State{Position: mgl64.Vec3{4 * float64(lane), 0.5, 0}})
			s.racing[id], err = p.Name(), errors.Join(err, spawnErr, s.Server().SetDriver(id, p.ID()))
		}
	}
	s.enterPhase(s.waitForFinish, time.Minute)
	return err
}

func (s *series) recordFinishers(predict.Tick) {
	for _, crossing := range s.Server().World().Crossings() {
		if name, racing := s.racing[crossing.Body]; racing {
			s.finished = append(s.finished, name)
			delete(s.racing, crossing.Body)
		}
	}
}

// waitForFinish broadcasts the results once every car has finished or the phase times out.
func (s *series) waitForFinish() error {
	if len(s.racing) > 0 && time.Now().Before(s.deadline) {
		return nil
	}
	s.Unload()
	clear(s.ready)
	s.raceCount, s.phase = s.raceCount+1, s.waitForPlayers
	return s.Broadcast([]byte("results: " + strings.Join(s.finished, ", ")))
}
