package rollback

import (
	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// NotificationType is the hook of the game that a notification is for.
type NotificationType callback.ID

// The notification types.
const (
	Entered       = NotificationType(callback.OnEnter)
	Left          = NotificationType(callback.OnLeave)
	DriverChanged = NotificationType(callback.OnDriverChanged)
	HandedOver    = NotificationType(callback.OnHandover)
	Corrected     = NotificationType(callback.OnCorrection)
)

// Notification is a call to one of the game's hooks. It waits until the replay is over.
type Notification struct {
	Type                          NotificationType
	Entity                        entity.ID
	PreviousDriver, CurrentDriver driver.ClientID // of DriverChanged
	Correction                    Correction      // of Corrected
}

// queueNotification adds a notification about an entity that still exists.
func (p *Predictor) queueNotification(e entity.Ref, n Notification) {
	n.Entity, p.flagsOf(e).hasPendingNotification = e.ID(), p.config.HasEntityHooks
	p.notifications = append(p.notifications, n)
}

func (p *Predictor) dispatchNotifications() {
	for i := range p.notifications {
		p.dispatch(&p.notifications[i])
	}
	p.notifications = p.notifications[:0]
}

// removesUnnotifiedEntity reports whether a frame removes an entity that the game's hooks have yet to see.
func (p *Predictor) removesUnnotifiedEntity(f *wire.Frame) bool {
	for _, removal := range f.Removals {
		if e, exists := p.find(removal.ID); exists && p.flagsOf(e).hasPendingNotification {
			return true
		}
	}
	return false
}

func (p *Predictor) dispatch(n *Notification) {
	if e, exists := p.find(uint64(n.Entity)); exists {
		p.flagsOf(e).hasPendingNotification = false
	}
	defer p.sim.Callbacks.Exit(p.sim.Callbacks.Enter(callback.ID(n.Type)))
	p.config.Notify(n)
}
