package replicate

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/internal/prefetch"
	"github.com/slipstream/slipstream/predict/internal/stream"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// fullSyncCooldownTicks, at 60 Hz, must pass between two frames that send one client every state.
const fullSyncCooldownTicks = 15

// Client is the replication state of one client. Only one worker at a time may use it.
type Client struct {
	ID     driver.ClientID
	Stream stream.Server
	View   View

	bandwidth        bandwidthLimiter
	encoder          wire.Encoder
	nextFullSyncTick driver.Tick
}

// NewClient returns a client with a closed stream. Clients with consecutive values of phase get their packets
// and relevancy updates on different ticks, which evens out the server's work.
func (s *Shared) NewClient(id driver.ClientID, config *stream.ServerConfig, phase int) Client {
	return Client{
		ID: id, Stream: stream.NewServer(config, s.sim.Tick+1+driver.Tick(phase)%config.SendInterval), View: View{relevancyPhase: driver.Tick(phase)},
		bandwidth: newBandwidthLimiter(s.config.BytesPerSecond, int(s.sim.Rate)), encoder: wire.Encoder{Layout: s.layout}, nextFullSyncTick: s.sim.Tick,
	}
}

// Restart prepares a client whose stream has just been opened. Its next frame is a keyframe.
func (s *Shared) Restart(c *Client) {
	c.encoder.Reset(typicalViewSize)
	s.ResetView(&c.View)
}

// ChargeOverhead charges headers and resends to the client's bandwidth limit.
func (c *Client) ChargeOverhead(byteCount int) { c.bandwidth.mandatoryBytes += byteCount }

// Prefetch loads what the next frame needs into the CPU cache.
func (c *Client) Prefetch() {
	prefetch.Slice(c.View.replicated.entries)
	c.Stream.Prefetch()
}
