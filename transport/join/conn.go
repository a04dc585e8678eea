package join

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
)

// MaxMessageBytes is the size limit of a message from a client.
const MaxMessageBytes = session.MaxClientMessageBytes

// closeSilenceTimeout is how long Close waits for a host that sends nothing.
const closeSilenceTimeout = time.Second

// predictCallback is the value of Conn.activeCallback while the predict.Client runs.
const predictCallback = "a callback of predict.Client"

// Conn is a player's connection to a room. It is not safe for concurrent use. Only Close blocks on the network.
type Conn struct {
	settings Settings
	session  *session.Session
	welcome  session.WelcomeMessage

	worldID  uint64 // the room's current or last world
	hasWorld bool
	client   *predict.Client

	// uplink and downlink are nil until Simulate is called.
	uplink, downlink *transport.Link
	traffic          transport.Traffic

	activeCallback string          // the callback that Advance is running, or ""
	deferredClient *predict.Client // passed to Enter during predictCallback
}

// ID returns the player's client id, which is the same in every world of the room.
func (c *Conn) ID() predict.ClientID { return predict.ClientID(c.welcome.PlayerID) }

// Name returns the player's name, from its token.
func (c *Conn) Name() string { return c.welcome.Name }

// Client returns the client that has entered the room's world, or nil.
func (c *Conn) Client() *predict.Client { return c.client }

// Enter connects client to world. It does nothing if the room has since ended that world, or if client
// is nil. Called from a callback of the current client, it takes effect when Advance returns.
func (c *Conn) Enter(world World, client *predict.Client) {
	switch {
	case !c.hasWorld || world.ID != c.worldID || client == nil:
	case c.activeCallback == predictCallback:
		c.deferredClient = client
	default:
		c.client = client
		client.Reconnect()
	}
}

// Advance handles the received messages and packets, and then advances the client, if there is one.
// Call it every frame, with now from the game's own clock.
//
// Once the connection has ended it returns a *[transport.DisconnectError], but the client continues
// to predict while the game dials again. Called from a callback, it does nothing and returns an error.
func (c *Conn) Advance(now time.Duration) error {
	switch c.activeCallback {
	case "":
	case predictCallback: // The client refuses the nested call, with an error that names its running callback.
		return fmt.Errorf("join: Conn.Advance called from %s: %w", predictCallback, c.client.Advance(now, nil))
	default:
		return fmt.Errorf("join: Conn.Advance called from %s; call it once a frame, outside callbacks", c.activeCallback)
	}
	defer c.finishAdvance()
	disconnectErr := c.Err() // Reading it first ensures that every earlier message is handled before it is reported.
	for range c.session.ReceivedMessageCount() {
		message, _ := c.session.TakeMessage() // This goroutine is the only consumer.
		if err := c.handleMessage(message); err != nil {
			return err
		}
	}
	c.activeCallback = predictCallback
	c.receivePackets(now)
	return cmp.Or(disconnectErr, c.advanceClient(now))
}

func (c *Conn) finishAdvance() {
	client := c.deferredClient
	c.activeCallback, c.deferredClient = "", nil
	c.Enter(World{ID: c.worldID}, client)
}

// Err returns a *[transport.DisconnectError] once the connection has ended, and nil before that.
func (c *Conn) Err() error {
	if closeError := c.session.Err(); closeError != nil {
		return closeError
	}
	return nil
}

func (c *Conn) handleMessage(message session.Message) error {
	switch message.Type {
	case session.World:
		world := World{ID: binary.LittleEndian.Uint64(message.Body), Description: message.Body[session.WorldIDBytes:]}
		c.worldID, c.hasWorld, c.client = world.ID, true, nil
		if c.settings.Load != nil {
			c.activeCallback = "Settings.Load"
			client, err := c.settings.Load(world)
			if err != nil {
				return fmt.Errorf("loading the room's world: %w", err)
			}
			c.Enter(world, client)
		}
	case session.Lobby:
		c.hasWorld, c.client = false, nil
		if c.settings.OnUnload != nil {
			c.activeCallback = "Settings.OnUnload"
			c.settings.OnUnload()
		}
	case session.Game:
		if c.settings.OnMessage != nil {
			c.activeCallback = "Settings.OnMessage"
			c.settings.OnMessage(message.Body)
		}
	default:
		c.session.Abort(transport.BadBytes, "")
	}
	return nil
}

// receivePackets passes the packets of the current world to the client, through downlink if there is one.
func (c *Conn) receivePackets(now time.Duration) {
	deliver := func(arrivalTime time.Duration, packet []byte) {
		if c.client != nil {
			_ = c.client.Receive(arrivalTime, packet) // The client counts malformed packets, and its Advance reports a refusal.
		}
	}
	for range c.session.ReceivedDatagramCount() {
		datagram, ok := c.session.TakeDatagram()
		if !ok || datagram.WorldTag != byte(c.worldID) {
			continue
		}
		c.traffic.Down(datagram.Packet)
		if arrivalTime := now - time.Since(datagram.ArrivalTime); c.downlink == nil {
			deliver(arrivalTime, datagram.Packet)
		} else {
			c.downlink.Send(arrivalTime, datagram.Packet)
		}
	}
	if c.downlink != nil {
		c.downlink.Deliver(now, deliver)
	}
}

// advanceClient runs the client's frame and sends its packets, through uplink if there is one.
func (c *Conn) advanceClient(now time.Duration) error {
	if c.client == nil {
		return nil
	}
	enqueue := func(_ time.Duration, packet []byte) { c.session.EnqueueDatagram(byte(c.worldID), packet) }
	err := c.client.Advance(now, func(packet []byte) {
		if c.traffic.Up(packet); c.uplink == nil {
			enqueue(now, packet)
		} else {
			c.uplink.Send(now, packet)
		}
	})
	if c.uplink != nil {
		c.uplink.Deliver(now, enqueue)
	}
	c.session.FlushDatagrams()
	return err
}

// Simulate adds the latency and loss of conditions to the real connection, for testing a game. It affects
// prediction packets and not messages. A delayed outgoing packet is sent by the first Advance after it is due.
func (c *Conn) Simulate(conditions transport.Conditions) error {
	if err := conditions.Validate(); err != nil {
		return err
	}
	if c.uplink != nil {
		c.uplink.Conditions, c.downlink.Conditions = conditions, conditions
		return nil
	}
	var uplinkErr, downlinkErr error
	c.uplink, uplinkErr = transport.NewLink(conditions, 2*uint64(c.ID()))
	c.downlink, downlinkErr = transport.NewLink(conditions, 2*uint64(c.ID())+1)
	return cmp.Or(uplinkErr, downlinkErr)
}

// TakeTraffic returns the counters of prediction packets, and resets them.
func (c *Conn) TakeTraffic() (traffic transport.Traffic) {
	traffic, c.traffic = c.traffic, transport.Traffic{}
	return traffic
}

// Send queues a copy of message for the room's OnMessage, reliably and in order. It does not block: if
// 32 MiB are already queued, it returns an error, and the connection stays open.
func (c *Conn) Send(message []byte) error {
	if len(message) > MaxMessageBytes {
		return fmt.Errorf("join: Conn.Send: message has %d bytes; the limit is %d", len(message), MaxMessageBytes)
	}
	if !c.session.SendMessage(session.Message{Type: session.Game, Body: slices.Clone(message)}) {
		return cmp.Or(c.Err(), fmt.Errorf("join: Conn.Send: the send queue is full (%d bytes); message was not sent", session.MaxSendQueueBytes))
	}
	return c.Err()
}

// Close leaves the room and releases the player's seats; to keep them, Dial again before calling it.
// It blocks until the host has every queued message, or has not responded for a second.
func (c *Conn) Close() {
	c.session.Close(transport.Left, "")
	for {
		packetCount := c.session.ReceivedPacketCount()
		select {
		case <-c.session.Done():
			return
		case <-time.After(closeSilenceTimeout):
			if c.session.ReceivedPacketCount() == packetCount {
				c.session.Abort(transport.Left, "")
			}
		}
	}
}
