//go:build cgo

package clib

// #define SLIPSTREAM_TYPES_ONLY
// #include "include/slipstream.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/join"
)

// client is the object behind a slipstream_client handle.
type client struct {
	lock      clientLock
	lastError string
	panicked  bool
	destroyed bool

	conn        *join.Conn
	pendingDial chan dialResult // nil unless a dial is in progress
	cancelDial  context.CancelFunc
	dialErr     error
	world       *world
	events      eventQueue

	// With a custom transport, outgoingPackets[nextPacketIndex:packetCount] wait for slipstream_next_packet.
	outgoingPackets              [][]byte
	nextPacketIndex, packetCount int

	// These are scratch buffers.
	ids   []predict.EntityID
	poses []predict.Pose
}

type dialResult struct {
	conn *join.Conn
	err  error
}

// world is a predict.Client, with the game's kinds and effects resolved in its rules.
type world struct {
	*predict.Client
	id          uint64 // the room's id for the world; 0 after slipstream_load
	kinds       []boundKind
	effects     []effectPoller
	corrections int
}

// load replaces c.world with the world that description defines.
func (c *client) load(id uint64, description []byte) error {
	rules, err := registeredGame.Load(description)
	if err != nil || rules == nil {
		return cmp.Or(err, errors.New("Game.Load returned nil rules"))
	}
	w := &world{id: id, kinds: make([]boundKind, len(registeredGame.Kinds)), effects: make([]effectPoller, len(registeredGame.Effects))}
	for i, kind := range registeredGame.Kinds {
		if w.kinds[i], err = kind.bind(rules); err != nil && !errors.Is(err, predict.ErrNotRegistered) {
			return err
		}
	}
	for i, effect := range registeredGame.Effects {
		if poll, err := effect.bind(rules); err == nil {
			w.effects[i] = poll
		} else if !errors.Is(err, predict.ErrNotRegistered) {
			return err
		}
	}
	if w.Client, err = predict.NewClient(rules, c.newClientSettings(w, rules)); err != nil {
		return err
	}
	c.world, c.nextPacketIndex, c.packetCount = w, 0, 0
	c.events.push(C.slipstream_event{_type: C.SLIPSTREAM_WORLD}, description)
	return nil
}

func (c *client) newClientSettings(w *world, rules *predict.Rules) predict.ClientSettings {
	settings := rules.ClientSettings()
	settings.OnCorrection = func(predict.Correction) { w.corrections++ }
	settings.OnEnter = func(id predict.EntityID) {
		kind, variant := w.lookUpKind(id)
		c.events.push(C.slipstream_event{_type: C.SLIPSTREAM_ENTERED, entity: C.slipstream_entity(id), index: C.int32_t(kind), variant: C.int32_t(variant)}, nil)
	}
	settings.OnLeave = func(id predict.EntityID) {
		c.events.push(C.slipstream_event{_type: C.SLIPSTREAM_LEFT, entity: C.slipstream_entity(id)}, nil)
	}
	settings.OnDriverChanged = func(id predict.EntityID, _, current predict.ClientID) {
		c.events.push(C.slipstream_event{_type: C.SLIPSTREAM_DRIVER_CHANGED, entity: C.slipstream_entity(id), driver: C.uint32_t(current)}, nil)
	}
	return settings
}

// lookUpKind returns the index in Game.Kinds of the kind of entity id, or -1, and its variant.
func (w *world) lookUpKind(id predict.EntityID) (kind, variant int) {
	name, variant, _ := w.KindOf(id) // An unknown id gives an empty name.
	return slices.IndexFunc(registeredGame.Kinds, func(k Kind) bool { return k.name == name }), variant
}

// connect dials in the background. An existing connection stays in use until the new one is established.
func (c *client) connect(settings join.Settings) {
	settings.Load = func(next join.World) (*predict.Client, error) {
		if c.world == nil || c.world.id != next.ID {
			if err := c.load(next.ID, next.Description); err != nil {
				if c.world != nil { // The room has ended the previous world.
					c.unloadWorld()
				}
				return nil, err
			}
		}
		return c.world.Client, nil
	}
	settings.OnUnload = c.unloadWorld
	settings.OnMessage = func(message []byte) { c.events.push(C.slipstream_event{_type: C.SLIPSTREAM_MESSAGE}, message) }
	c.abortPendingDial()
	ctx, stop := context.WithCancel(context.Background())
	result := make(chan dialResult, 1)
	c.pendingDial, c.cancelDial, c.dialErr = result, stop, nil
	go func() {
		conn, err := join.Dial(ctx, settings)
		result <- dialResult{conn, err}
	}()
}

func (c *client) unloadWorld() {
	c.world = nil
	c.events.push(C.slipstream_event{_type: C.SLIPSTREAM_LOBBY}, nil)
}

func (c *client) abortPendingDial() {
	if c.pendingDial != nil {
		c.cancelDial()
		if result := <-c.pendingDial; result.conn != nil {
			result.conn.Close()
		}
		c.pendingDial = nil
	}
}

func (c *client) disconnect() {
	if c.abortPendingDial(); c.conn != nil {
		c.conn.Close()
	}
	c.conn, c.dialErr = nil, nil
}

func (c *client) advance(now time.Duration) (err error) {
	select {
	case result := <-c.pendingDial:
		c.cancelDial()
		if previous := c.conn; result.conn != nil && previous != nil {
			go previous.Close()
		}
		c.conn, c.dialErr, c.pendingDial = cmp.Or(result.conn, c.conn), result.err, nil
	default:
	}
	c.nextPacketIndex, c.packetCount = 0, 0 // Packets that the caller has not read are dropped.
	if c.conn != nil {
		err = c.conn.Advance(now)
	} else if c.world != nil {
		err = c.world.Advance(now, c.enqueuePacket)
	}
	if c.hasActiveWorld() {
		c.world.Draw(now)
		c.pollEffects()
	}
	switch {
	case c.dialErr != nil:
		return errors.Join(errDisconnected, c.dialErr)
	case c.pendingDial != nil:
		return nil // The previous connection is being replaced, so its error is not reported.
	}
	return err
}

// hasActiveWorld reports whether advance simulates c.world. After a new connection is made, the
// previous world is inactive until the room names it.
func (c *client) hasActiveWorld() bool {
	return c.world != nil && (c.conn == nil || c.conn.Client() != nil)
}

func (c *client) enqueuePacket(packet []byte) {
	if c.packetCount == len(c.outgoingPackets) {
		c.outgoingPackets = append(c.outgoingPackets, nil)
	}
	c.outgoingPackets[c.packetCount] = append(c.outgoingPackets[c.packetCount][:0], packet...)
	c.packetCount++
}

func (c *client) pollEffects() {
	for index, poll := range c.world.effects {
		if poll != nil {
			poll(c.world.Client, func(e predict.Effect[[]byte]) {
				c.events.push(C.slipstream_event{
					_type: C.SLIPSTREAM_EFFECT_STARTED + C.int32_t(e.Stage), index: C.int32_t(index), entity: C.slipstream_entity(e.Entity), serial: C.uint64_t(e.Serial),
				}, e.Value)
			})
		}
	}
}

func (c *client) status() (s C.slipstream_status) {
	s.events_dropped = C.int32_t(c.events.droppedCount)
	if c.conn != nil {
		s.player = C.uint32_t(c.conn.ID())
	}
	hasTransport := c.conn != nil && c.conn.Err() == nil || c.conn == nil && c.world != nil
	switch {
	case c.pendingDial != nil:
		s.phase = C.SLIPSTREAM_CONNECTING
	case hasTransport && c.hasActiveWorld() && c.world.Joined():
		s.phase, s.player = C.SLIPSTREAM_PLAYING, C.uint32_t(c.world.ID())
	case hasTransport:
		s.phase = C.SLIPSTREAM_WAITING
	}
	if w := c.world; w != nil {
		stats := w.Stats()
		s.tick, s.confirmed_tick, s.round_trip = C.int64_t(w.Tick()), C.int64_t(w.ConfirmedTick()), C.double(stats.RoundTrip.Seconds())
		s.corrections, s.divergences, s.resyncs = C.int32_t(w.corrections), C.int32_t(stats.Divergences), C.int32_t(stats.Resyncs)
	}
	return s
}
