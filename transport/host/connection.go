package host

import (
	"sync"

	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/internal/session"
	"github.com/slipstream/slipstream/transport/token"
)

// connection is a session and the claims of its token. The claims do not change after authentication.
type connection struct {
	session    *session.Session
	pass       token.Pass
	tokenTimes tokenTimes

	// release closes released. It is called, any number of times, once no player uses the connection.
	release  func()
	released chan struct{}
}

func newConnection(s *session.Session) *connection {
	released := make(chan struct{})
	return &connection{session: s, released: released, release: sync.OnceFunc(func() { close(released) })}
}

// reject closes the connection immediately, and releases it.
func (c *connection) reject(reason transport.Reason) {
	c.session.Abort(reason, "")
	c.release()
}

// close closes the connection after its queued messages have been delivered, and releases it.
func (c *connection) close(reason transport.Reason, detail string) {
	c.session.Close(reason, detail)
	c.release()
}

// waitUntilSlotUnused blocks, for a closed connection, while the room keeps its player: during the grace
// period, or to handle a backlog of its messages. Otherwise it returns at once, so that a player who
// has left frees its slot before the room's next tick.
func (c *connection) waitUntilSlotUnused() {
	if c.session.Err().Reason == transport.LinkLost || c.session.ReceivedMessageCount() > maxMessagesPerTick {
		<-c.released
	}
}
