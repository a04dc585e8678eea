package predict

import (
	"cmp"
	"slices"
	"time"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/predict/internal/clientconn"
	"github.com/slipstream/slipstream/predict/internal/inputs"
	"github.com/slipstream/slipstream/predict/internal/rollback"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/smoothing"
)

// ClientSettings configure a client. Start from [Rules.ClientSettings]. Numbers of ticks are given here for
// 60 Hz, and are scaled to the tick rate.
type ClientSettings struct {
	// TargetDepth is how many ticks early inputs should reach the server. Default 2. A greater depth survives
	// more consecutive losses, and means predicting further ahead.
	TargetDepth int
	// InputRepeats is how many recent inputs each packet carries, unless the server has acknowledged them.
	// A frame of several ticks sends at least twice that frame's inputs. Default 8.
	InputRepeats int
	// MaxTicksPerFrame is the most ticks that one Advance gives inputs to. A longer gap is a stall, whose
	// ticks get none. Default 15.
	MaxTicksPerFrame int
	// ShowConfirmed turns prediction off, for a spectator. The client shows only ticks that the server has
	// confirmed, a little late, and is never corrected.
	ShowConfirmed bool

	// BeforeTick and AfterTick run around each tick that is simulated for the first time. BeforeTick is the
	// last chance to set that tick's input.
	BeforeTick, AfterTick func(Tick)
	// OnEnter and OnLeave run when an entity starts and stops being replicated to the client.
	OnEnter, OnLeave func(EntityID)
	// OnDriverChanged runs once for each change of an entity's driver, after prediction has switched. For an
	// entity that enters with a driver, previous is 0.
	OnDriverChanged func(id EntityID, previous, current ClientID)
	// OnHandover runs when an entity that the client drives has migrated to another server. The client predicts
	// it for at least two more seconds, while it waits for Reconnect.
	OnHandover func(EntityID)
	// OnCorrection runs for each correction.
	OnCorrection func(Correction)
}

// ClientSettings returns the default settings.
func (r *Rules) ClientSettings() ClientSettings {
	return ClientSettings{TargetDepth: max(r.scaleTicks(driver.DefaultTargetDepth), 2), InputRepeats: max(r.scaleTicks(8), 4), MaxTicksPerFrame: r.scaleTicks(15)}
}

// Client predicts a server's world. It simulates every entity that is replicated to it up to its own present,
// and rolls them all back when the server's updates differ from its prediction.
type Client struct {
	peer
	settings  ClientSettings
	inputs    []inputs.ClientTable // by kind index
	conn      *clientconn.Conn
	predictor *rollback.Predictor
	smoother  *smoothing.Smoother
	deferred  deferredCalls
}

// NewClient returns a client that tries to join from its first Advance.
func NewClient(rules *Rules, settings ClientSettings) (*Client, error) {
	return newClient(rules, settings, simulation.Client)
}

func newClient(rules *Rules, settings ClientSettings, role simulation.Role) (c *Client, err error) {
	err = cmp.Or(rules.seal("NewClient"), validate.Range("TargetDepth", settings.TargetDepth, 1, 60),
		validate.Range("InputRepeats", settings.InputRepeats, 1, 60), validate.Range("MaxTicksPerFrame", settings.MaxTicksPerFrame, 1, 60))
	if err != nil {
		return nil, err
	}
	c = &Client{settings: settings}
	if err := c.initialize(rules, role); err != nil {
		return nil, err
	}
	for _, t := range c.tables {
		c.inputs = append(c.inputs, t.newClientInputs())
	}
	c.conn = clientconn.New(clientconn.Config{
		Rate: c.sim.Rate, Fingerprint: rules.fingerprint, Layout: c.sim.WireLayout(),
		TargetDepth: settings.TargetDepth, InputRepeats: settings.InputRepeats, MaxTicksPerFrame: settings.MaxTicksPerFrame,
	})
	if c.smoother, err = smoothing.New(&c.sim.Entities, &c.sim.Containers); err != nil {
		return nil, err
	}
	c.predictor, err = rollback.New(rollback.Config{
		Sim: c.sim, Inputs: c.inputs, Smoother: c.smoother, Repair: c.conn.Repair(),
		MaxTicksPerFrame: settings.MaxTicksPerFrame, BeforeTick: settings.BeforeTick, AfterTick: settings.AfterTick, Notify: c.runHook,
		HasEntityHooks: settings.OnEnter != nil || settings.OnDriverChanged != nil || settings.OnHandover != nil,
	})
	if err = cmp.Or(err, c.sim.Start()); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Client) asPeer() *peer {
	if c == nil {
		return nil
	}
	return &c.peer
}

func (c *Client) runHook(n *rollback.Notification) {
	switch s := &c.settings; {
	case n.Type == rollback.Entered && s.OnEnter != nil:
		s.OnEnter(n.Entity)
	case n.Type == rollback.Left && s.OnLeave != nil:
		s.OnLeave(n.Entity)
	case n.Type == rollback.DriverChanged && s.OnDriverChanged != nil:
		s.OnDriverChanged(n.Entity, n.PreviousDriver, n.CurrentDriver)
	case n.Type == rollback.HandedOver && s.OnHandover != nil:
		s.OnHandover(n.Entity)
	case n.Type == rollback.Corrected && s.OnCorrection != nil:
		s.OnCorrection(Correction{n.Entity, n.Correction.Tick, n.Correction.Magnitude, n.Correction.Speed, Cause(n.Correction.Cause), n.Correction.Field})
	}
}

// ReplayNext has the server's next update cause a rollback, even if it matches the prediction. It is for
// tests, such as gametest.CheckExact.
func (c *Client) ReplayNext() { c.predictor.ForceReplay() }

// Joined reports whether the client has a world to show.
func (c *Client) Joined() bool { return c.conn.HasClock() }

// ID returns the server's id for this client, once it has joined.
func (c *Client) ID() ClientID { return c.predictor.ClientID() }

// ConfirmedTick returns the last tick for which the client has the server's update.
func (c *Client) ConfirmedTick() Tick { return c.predictor.ConfirmedTick() }

// ConfirmedHash returns the client's Hash as of ConfirmedTick. If every entity is exact and is replicated to
// the client, that is the server's Hash after that tick.
func (c *Client) ConfirmedHash() (uint64, error) {
	if snapshot := c.predictor.ConfirmedSnapshot(); snapshot != nil {
		return snapshot.Hash(), nil
	}
	return 0, ErrTooOld
}

// Driving appends the entities that the client drives, in order of id.
func (c *Client) Driving(ids []EntityID) []EntityID {
	start := len(ids)
	for _, driven := range c.predictor.Driven() {
		ids = append(ids, driven.ID)
	}
	slices.Sort(ids[start:])
	return ids
}

// SeatsOf appends every seat that a client occupies, among the entities that are replicated to this one.
func (c *Client) SeatsOf(client ClientID, seats []Seat) []Seat {
	for e := range c.sim.Entities.All() {
		for number := range e.SeatCount() {
			if *e.Occupant(number) == client && client != driver.Nobody {
				seats = append(seats, Seat{e.ID(), number})
			}
		}
	}
	return seats
}

// TimeOf returns when the client will predict a tick, on the caller's clock, as for a countdown. It reports
// false before the client has joined.
func (c *Client) TimeOf(tick Tick) (time.Duration, bool) {
	if !c.Joined() {
		return 0, false
	}
	return c.conn.CallerTimeOf(tick), true
}

// ServerTick estimates the tick that the server is on at now, with its fraction. It reports false before the
// client has joined.
func (c *Client) ServerTick(now time.Duration) (float64, bool) {
	return c.conn.ServerTick(c.conn.FromCallerTime(now)), c.Joined()
}
