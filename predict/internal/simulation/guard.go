package simulation

import (
	"errors"
	"fmt"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
)

// ErrNotAuthority is predict.ErrNotAuthority.
var ErrNotAuthority = errors.New("the call needs a server, not a client")

const structuralChangeRemedy = "the world belongs to a Server or a Client; use Kind.Spawn, Server.Despawn, Server.MoveToFrame or Advance"

// worldGuard refuses the calls of package physics that would corrupt a server or a client.
type worldGuard struct{ sim *Simulation }

func (g worldGuard) CheckStructuralChange(call string) error {
	if g.sim.Callbacks.Current() != callback.None {
		return g.sim.Callbacks.Refuse(call, structuralChangeRemedy)
	}
	return fmt.Errorf("predict: %s: %s", call, structuralChangeRemedy)
}

func (g worldGuard) CheckEdit(call string, group *physics.Group, slot int) error {
	callbacks := &g.sim.Callbacks
	switch current := callbacks.Current(); {
	case current == callback.GuessInput:
		return callbacks.Refuse(call, "it runs on only some peers, so an edit would cause a desync")
	case current.IsGameCode():
		if own := g.sim.context.Entity; own.Table == nil || own.Table.Group != group || own.Slot != slot {
			return callbacks.Refuse(call, "game code may edit only the body of its own Step")
		}
		return nil
	case current.IsQuery():
		return callbacks.Refuse(call, "this callback must change nothing")
	case g.sim.Role == Server || !current.IsBetweenTicks():
		return nil
	case current == callback.None:
		return fmt.Errorf("predict: %s: %w", call, ErrNotAuthority)
	}
	return fmt.Errorf("%w: %w", callbacks.Refuse(call, "a client's bodies are read-only outside game code"), ErrNotAuthority)
}
