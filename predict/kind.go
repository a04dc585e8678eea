package predict

import (
	"fmt"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/inputs"
)

// Kind is a registered kind. It gives typed access to its entities on any server or client that has its rules.
type Kind[I, S any] struct {
	def        Definition[I, S]
	descriptor *entity.Kind
}

// Name returns the name that the kind was defined with.
func (k *Kind[I, S]) Name() string { return k.descriptor.Name }

// findTable returns the kind's table on a peer, which may be nil.
func (k *Kind[I, S]) findTable(p *peer) (*typedTable[I, S], error) {
	switch {
	case p == nil:
		return nil, fmt.Errorf("kind %q: the server or client %w", k.Name(), errNilArgument)
	case p.rules != k.def.rules:
		return nil, fmt.Errorf("kind %q: %w", k.Name(), errOtherRules)
	}
	return p.tables[k.descriptor.Index].(*typedTable[I, S]), nil //nolint:forcetypeassert // addTable made it.
}

// find returns the table and the slot of an entity of this kind.
func (k *Kind[I, S]) find(p *peer, id EntityID) (t *typedTable[I, S], slot int, err error) {
	if t, err = k.findTable(p); err != nil {
		return nil, 0, err
	}
	switch body := p.Body(id); body.Group() {
	case t.Table.Group:
		return t, body.Slot(), nil
	case nil:
		return nil, 0, ErrNoEntity
	}
	return nil, 0, ErrWrongKind
}

// Spawn adds an entity of the first variant, with zero game state.
func (k *Kind[I, S]) Spawn(server *Server, at physics.State) (EntityID, error) {
	var zero S
	return k.SpawnWith(server, 0, at, zero)
}

// SpawnWith adds an entity with one of the kind's Bodies, and with a game state.
func (k *Kind[I, S]) SpawnWith(server *Server, variant int, at physics.State, state S) (EntityID, error) {
	t, err := k.findTable(server.asPeer())
	if err != nil {
		return 0, err
	}
	e, err := server.spawnWithNewID(t.Table, variant, at)
	if err != nil {
		return 0, err
	}
	*t.gameState(e.Slot) = state
	return e.ID(), nil
}

// State returns an entity's game state. On a client, that is the predicted state.
func (k *Kind[I, S]) State(peer Peer, id EntityID) (state S, err error) {
	t, slot, err := k.find(peerOf(peer), id)
	if err != nil {
		return state, err
	}
	return *t.gameState(slot), nil
}

// ConfirmedState returns an entity as it was after [Client.ConfirmedTick]. Its motion is in the reference
// frame that the entity is in now, like that of its Body.
func (k *Kind[I, S]) ConfirmedState(client *Client, id EntityID) (motion physics.State, state S, err error) {
	t, slot, err := k.find(client.asPeer(), id)
	if err != nil {
		return motion, state, err
	}
	e, snapshot := t.Table.At(slot), client.predictor.ConfirmedSnapshot()
	if snapshot == nil || !e.IsIn(t.Table.DataIn(snapshot)) {
		return motion, state, ErrTooOld
	}
	return client.sim.Containers.MotionInFrame(e, e.Frame(), snapshot), t.Game.In(t.Table.DataIn(snapshot))[slot], nil
}

// Input returns the input that an entity's last tick used.
func (k *Kind[I, S]) Input(peer Peer, id EntityID) (in I, err error) {
	t, slot, err := k.find(peerOf(peer), id)
	if err != nil {
		return in, err
	}
	return t.Inputs.Applied.In(t.Table.Data)[slot], nil
}

// Edit changes an entity's game state between ticks. Clients are sent the result.
func (k *Kind[I, S]) Edit(server *Server, id EntityID, change func(*S)) error {
	t, slot, err := k.find(server.asPeer(), id)
	if err != nil {
		return err
	}
	callbacks := &server.sim.Callbacks
	if err := callbacks.RequireBetweenTicks("Kind.Edit"); err != nil {
		return err
	} else if change == nil {
		return newNilError("Kind.Edit", "change")
	}
	defer callbacks.Exit(callbacks.Enter(callback.Edit))
	change(t.gameState(slot))
	return t.Table.At(slot).Body().Wake() // This also marks the entity as edited.
}

// Entities appends the ids of all of a peer's entities of this kind.
func (k *Kind[I, S]) Entities(peer Peer, ids []EntityID) []EntityID {
	if t, err := k.findTable(peerOf(peer)); err == nil {
		for slot := range t.Table.Data.Slots() {
			ids = append(ids, t.Table.At(slot).ID())
		}
	}
	return ids
}

// SetInput sets a client's input for an entity that it drives. The input holds for every tick until the
// next call, except for one-shot buttons, which last exactly one tick.
func (k *Kind[I, S]) SetInput(client *Client, id EntityID, in I) error {
	_, slot, err := k.find(client.asPeer(), id)
	if err == nil && !inputs.SetInput(client.inputs[k.descriptor.Index], slot, in) {
		return ErrNotDriver
	}
	return err
}

// OfferInput gives the input for the next tick of a driver who is on the server's own machine. The first
// input for a tick is the one that is used.
func (k *Kind[I, S]) OfferInput(server *Server, id EntityID, in I) error {
	t, slot, err := k.find(server.asPeer(), id)
	if err != nil {
		return err
	}
	if t.Table.Headers()[slot].Driver == driver.Nobody {
		return ErrNotDriver
	}
	inputs.Offer(server.inputs[k.descriptor.Index], slot, server.sim.Tick+1, in)
	return nil
}
