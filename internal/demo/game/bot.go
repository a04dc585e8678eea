package game

import (
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles"
)

// BotController is the AI driver of one vehicle. It runs on the server or on a client.
type BotController interface {
	// ComputeInput returns the input for the next tick of the vehicle whose state is own.
	ComputeInput(tickSeconds float64, own *physics.State, rivals []physics.State) vehicles.Input
}

// NewBotController returns a bot for the course. The seed determines its speed and its path.
func (c *Course) NewBotController(seed uint64) BotController {
	if c.OpenWorld {
		return &wanderBot{random: exact.Random(seed), worldHalfExtent: -c.Terrain.Origin[0]}
	}
	return &circuitBot{vehicles.NewBot(c.racingLine, seed)}
}

// BotsAvoidRivals reports whether a BotController of this course needs the states of other vehicles.
func (c *Course) BotsAvoidRivals() bool { return !c.Ghosts && !c.OpenWorld }

// circuitBot adapts vehicles.Bot, which follows the racing line, to BotController.
type circuitBot struct{ bot vehicles.Bot }

func (b *circuitBot) ComputeInput(tickSeconds float64, own *physics.State, rivals []physics.State) vehicles.Input {
	return b.bot.Drive(tickSeconds, *own, rivals)
}
