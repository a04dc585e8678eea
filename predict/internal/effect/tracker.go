// Package effect de-duplicates the effects that game code emits, such as the sound of a
// crash. A tick is simulated many times on a client, but each effect is started once, and
// is then confirmed if the server reports it and cancelled if it does not.
package effect

import (
	"math"

	"github.com/slipstream/slipstream/driver"
)

// Stage has the values of predict.Stage.
type Stage uint8

// The stages of an effect.
const (
	Started Stage = iota
	Confirmed
	Cancelled
)

// Key identifies the effects that can stand for each other.
type Key struct {
	Entity uint64
	Type   int // in order of registration
}

// Notification is a change in an effect's stage.
type Notification struct {
	Key
	Tick   driver.Tick
	Serial uint64
	Stage  Stage
	value  span
}

// span is a range of a byte arena.
type span struct{ start, end int }

// entry is an effect that may still be matched.
type entry struct {
	Key
	tick   driver.Tick
	serial uint64
	value  span

	isEmitted   bool // by the latest simulation of its tick
	isStarted   bool
	isConfirmed bool
}

// Tracker holds the effects of one server or client.
type Tracker struct {
	// MatchWindow is how many ticks apart two emissions can be and count as the same effect.
	MatchWindow driver.Tick

	entries             []entry
	values, spareValues []byte
	lastSerial          uint64

	invalidated matchIndex // entries that a resimulation may emit again
	unconfirmed matchIndex
	confirmed   matchIndex

	notifications      []Notification
	notificationValues []byte
}

// Emit records an effect of a simulated tick. It is the same effect as the nearest
// invalidated one, if there is one within MatchWindow.
func (t *Tracker) Emit(key Key, tick driver.Tick, value []byte) {
	t.invalidated.update(t.entries, func(e *entry) bool { return !e.isEmitted })
	index, found := t.invalidated.take(key, tick, t.MatchWindow, math.MaxInt64)
	if !found {
		index = t.add(key, value)
	}
	e := &t.entries[index]
	e.tick, e.isEmitted = tick, true
	copy(t.valueOf(e), value)
}

// EmitConfirmed starts and confirms an effect at once, as on the server.
func (t *Tracker) EmitConfirmed(key Key, tick driver.Tick, value []byte) {
	t.lastSerial++
	e := entry{Key: key, serial: t.lastSerial}
	t.notify(&e, Started, tick, value)
	t.notify(&e, Confirmed, tick, value)
}

func (t *Tracker) add(key Key, value []byte) (index int) {
	t.lastSerial++
	t.entries = append(t.entries, entry{Key: key, serial: t.lastSerial, value: span{len(t.values), len(t.values) + len(value)}})
	t.values = append(t.values, value...)
	return len(t.entries) - 1
}

func (t *Tracker) valueOf(e *entry) []byte { return t.values[e.value.start:e.value.end] }

// InvalidateAfter prepares for a resimulation of the ticks after tick.
func (t *Tracker) InvalidateAfter(tick driver.Tick) {
	for i := range t.entries {
		e := &t.entries[i]
		e.isEmitted = e.isEmitted && e.tick <= tick
	}
	t.invalidated.isValid = false
}

// Confirm takes the server's report of an effect, after all of a frame's calls to Emit. An
// effect that was not predicted is started now. hasValue is false if the server left out the
// value because the client's own simulation gives it.
func (t *Tracker) Confirm(key Key, tick driver.Tick, value []byte, hasValue bool) {
	t.confirm(key, tick, math.MaxInt64, value, hasValue)
}

// ConfirmMissed is Confirm for a report in a keyframe. The effects from keyframeTick on get reports of their own.
func (t *Tracker) ConfirmMissed(key Key, tick, keyframeTick driver.Tick, value []byte, hasValue bool) {
	count := len(t.entries)
	if t.confirm(key, tick, keyframeTick-1, value, hasValue); len(t.entries) > count {
		t.entries[count].isEmitted = true // The client never simulates its tick, so no later emission is this effect.
	}
}

func (t *Tracker) confirm(key Key, tick, lastTick driver.Tick, value []byte, hasValue bool) {
	t.unconfirmed.update(t.entries, func(e *entry) bool { return !e.isConfirmed })
	index, found := t.unconfirmed.take(key, tick, t.MatchWindow, lastTick)
	if !found && !hasValue { // its prediction was used to confirm an earlier report
		t.confirmed.update(t.entries, func(e *entry) bool { return e.isConfirmed })
		if index, hasValue = t.confirmed.take(key, tick, t.MatchWindow, lastTick); !hasValue {
			return
		}
		value = t.valueOf(&t.entries[index])
	}
	if !found {
		index = t.add(key, value)
		t.entries[index].tick, t.invalidated.isValid = tick, false
	}
	e := &t.entries[index]
	if !hasValue {
		value = t.valueOf(e)
	}
	if !e.isStarted {
		t.notify(e, Started, tick, value)
	}
	e.isStarted, e.isConfirmed, t.confirmed.isValid = true, true, false
	t.notify(e, Confirmed, tick, value)
}

// Publish starts the new effects, and cancels those that can no longer be confirmed. The
// server has reported every effect that it ever will up to reportedTick, and the client has
// simulated up to presentTick.
func (t *Tracker) Publish(reportedTick, presentTick driver.Tick) {
	kept, values := t.entries[:0], t.spareValues[:0]
	for _, e := range t.entries {
		isExpired := e.tick+t.MatchWindow <= reportedTick || !e.isEmitted && !e.isConfirmed && e.tick+t.MatchWindow < presentTick
		if isExpired {
			t.cancel(&e)
			continue
		}
		if e.isEmitted && !e.isStarted {
			e.isStarted = true
			t.notify(&e, Started, e.tick, t.valueOf(&e))
		}
		start := len(values)
		values = append(values, t.valueOf(&e)...)
		e.value = span{start, len(values)}
		kept = append(kept, e)
	}
	t.setEntries(kept, values)
}

// CancelAll cancels every effect that is not confirmed.
func (t *Tracker) CancelAll() {
	for i := range t.entries {
		t.cancel(&t.entries[i])
	}
	t.setEntries(t.entries[:0], t.spareValues[:0])
}

func (t *Tracker) setEntries(entries []entry, values []byte) {
	t.entries, t.values, t.spareValues = entries, values, t.values
	t.invalidated.isValid, t.unconfirmed.isValid, t.confirmed.isValid = false, false, false
}

func (t *Tracker) cancel(e *entry) {
	if e.isStarted && !e.isConfirmed {
		t.notify(e, Cancelled, e.tick, t.valueOf(e))
	}
}

func (t *Tracker) notify(e *entry, stage Stage, tick driver.Tick, value []byte) {
	start := len(t.notificationValues)
	t.notificationValues = append(t.notificationValues, value...)
	t.notifications = append(t.notifications, Notification{e.Key, tick, e.serial, stage, span{start, start + len(value)}})
}

// Notifications returns those since ClearNotifications, in order.
func (t *Tracker) Notifications() []Notification { return t.notifications }

// Value returns the encoded value of one of the Notifications.
func (t *Tracker) Value(n *Notification) []byte {
	return t.notificationValues[n.value.start:n.value.end]
}

// ClearNotifications empties Notifications.
func (t *Tracker) ClearNotifications() {
	t.notifications, t.notificationValues = t.notifications[:0], t.notificationValues[:0]
}
