package game

import (
	"cmp"
	"fmt"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

const (
	// botQueryRadius is the distance within which a server-side bot avoids rivals, in metres.
	botQueryRadius = 150
	// openWorldViewRadius is the relevancy radius in metres. It makes about 52 vehicles relevant to a client.
	openWorldViewRadius = 118
)

// Match is the server side of a race. Set Server, call SpawnVehicle for each vehicle, and call
// UpdateProgress after each tick.
type Match struct {
	*Game
	Server     *predict.Server
	StartTick  predict.Tick // Server-side bots brake until StartTick.
	ResetCount int          // ResetCount is the number of times that UpdateProgress has respawned a vehicle.

	// progress and serverBots are indexed by entity id minus 1.
	progress   []vehicleProgress
	serverBots []BotController

	// ownState and rivalStates are scratch space for computeBotInput.
	ownState    physics.State
	rivalStates []physics.State
}

// NewMatch returns a match with its own rules, for one server.
func (c *Course) NewMatch() (m *Match, err error) {
	m = &Match{}
	m.Game, err = c.newGame(m.computeBotInput)
	return m, err
}

// ServerSettings returns the settings with which to create m.Server.
func (m *Match) ServerSettings() predict.ServerSettings {
	settings := m.Rules.ServerSettings()
	if m.OpenWorld {
		settings.ViewRadius = openWorldViewRadius
	}
	return settings
}

// SpawnVehicle spawns a vehicle at the next grid slot or open-world spawn point. Its server-side
// bot is seeded with botSeed, and drives from the start if botControlled is true.
func (m *Match) SpawnVehicle(botControlled bool, botSeed uint64) (predict.EntityID, error) {
	var progress vehicleProgress
	if index := len(m.progress); m.OpenWorld {
		progress.state = m.spawnStates[index]
	} else {
		gridSlot := m.Circuit.GridSlot(index)
		gridSlot.Height = m.RideHeight
		progress = vehicleProgress{
			state: m.Circuit.Pose(gridSlot), trackPosition: gridSlot, startDistance: gridSlot.Distance, checkpointDistance: gridSlot.Distance,
		}
	}
	m.progress = append(m.progress, progress)
	m.serverBots = append(m.serverBots, m.NewBotController(botSeed))
	return m.Vehicles.SpawnWith(m.Server, 0, progress.state, Racer{Robot: botControlled})
}

// AssignDriver gives client input authority over vehicle id. If client is 0, the server-side bot drives.
func (m *Match) AssignDriver(id predict.EntityID, client predict.ClientID) error {
	return cmp.Or(m.Vehicles.Edit(m.Server, id, func(racer *Racer) { racer.Robot = client == 0 }), m.Server.SetDriver(id, client))
}

// PostImpulse posts a server event that adds leftSpeed, in m/s, to the leftward velocity of vehicle id.
func (m *Match) PostImpulse(id predict.EntityID, leftSpeed float32) error {
	if !m.DebugCommands {
		return fmt.Errorf("game: PostImpulse on vehicle %d requires Setup.DebugCommands", id)
	}
	return m.impulseEvents.PostServerEvent(m.Server, id, impulseEvent{Left: leftSpeed})
}

func (m *Match) computeBotInput(step *predict.Step) vehicles.Input {
	if step.Tick() < m.StartTick {
		return vehicles.Input{Brake: 1}
	}
	m.rivalStates = m.rivalStates[:0]
	if m.BotsAvoidRivals() {
		for _, rival := range step.Nearby(botQueryRadius) {
			m.rivalStates = append(m.rivalStates, rival.State)
		}
	}
	_ = step.Body().ReadState(&m.ownState) // The body of the entity being stepped always exists.
	return m.serverBots[step.ID()-1].ComputeInput(step.Seconds(), &m.ownState, m.rivalStates)
}
