// Package callback tracks which of the game's callbacks is running. That decides which exported
// calls of package predict are allowed; docs/reference.md has the matrix.
package callback

import (
	"errors"
	"fmt"

	"github.com/slipstream/slipstream/driver"
)

// ID identifies a callback.
type ID uint8

// The callbacks, grouped by what they may do.
const (
	None ID = iota

	// Hooks run between ticks, when the world is consistent.
	BeforeTick
	AfterTick
	OnDriverChanged
	OnTimedOut
	OnLateInput
	OnEnter
	OnLeave
	OnHandover
	OnCorrection
	OnTick
	Send

	// These may edit any body.
	Edit
	Kernel
	Engine

	// Game code is given a Step, and may edit only its body.
	GatherServerInput
	GuessInput
	Simulate
	AfterStep

	// Queries may edit nothing.
	Interest
	CorrectionSpeed
	Clock
	RecordingWriter
)

var names = [...]string{
	BeforeTick: "BeforeTick", AfterTick: "AfterTick", OnDriverChanged: "OnDriverChanged", OnTimedOut: "OnTimedOut",
	OnLateInput: "OnLateInput", OnEnter: "OnEnter", OnLeave: "OnLeave", OnHandover: "OnHandover", OnCorrection: "OnCorrection",
	OnTick: "Playback.OnTick", Send: "send", Edit: "Edit", Kernel: "Kernel", Engine: "Engine",
	GatherServerInput: "GatherServerInput", GuessInput: "GuessInput", Simulate: "Simulate", AfterStep: "AfterStep",
	Interest: "Interest", CorrectionSpeed: "CorrectionSpeed", Clock: "Clock", RecordingWriter: "the recording's Writer",
}

// IsBetweenTicks reports whether id is None or a hook.
func (id ID) IsBetweenTicks() bool { return id <= Send }

// IsGameCode reports whether the callback is given a Step.
func (id ID) IsGameCode() bool { return id >= GatherServerInput && id <= AfterStep }

// IsChoosingInput reports whether the callback is game code that runs before the tick has changed anything.
func (id ID) IsChoosingInput() bool { return id == GatherServerInput || id == GuessInput }

// IsQuery reports whether the callback must change nothing.
func (id ID) IsQuery() bool { return id >= Interest }

// maxDepth bounds hooks that trigger each other, which would otherwise overflow the stack.
const maxDepth = 1000

// ErrRefused is wrapped by the error for a call that the running callback may not make.
var ErrRefused = errors.New("the call is not allowed from this callback")

type refusal struct{ message string }

func (r refusal) Error() string { return r.message }
func (refusal) Unwrap() error   { return ErrRefused }

// Stack holds the running callback of one server or client.
type Stack struct {
	current ID
	depth   int
}

// Current returns the innermost running callback.
func (s *Stack) Current() ID { return s.current }

// Enter marks a callback as running. Pass the result to Exit.
func (s *Stack) Enter(id ID) (previous ID) {
	previous, s.current = s.current, id
	s.depth++
	return previous
}

// Exit ends the callback of the matching Enter.
func (s *Stack) Exit(previous ID) {
	s.current = previous
	s.depth--
}

// Refuse returns an error that names call and the running callback.
func (s *Stack) Refuse(call, remedy string) error {
	return refusal{fmt.Sprintf("predict: %s called from %s; %s", call, names[s.current], remedy)}
}

// RequireNone refuses call from every callback.
func (s *Stack) RequireNone(call string) error {
	if s.current != None {
		return s.Refuse(call, "call it after the outer call has returned")
	}
	return nil
}

// RequireBetweenTicks refuses call from every callback but a hook.
func (s *Stack) RequireBetweenTicks(call string) error {
	switch {
	case !s.current.IsBetweenTicks():
		return s.Refuse(call, "call it between ticks, such as from BeforeTick or AfterTick")
	case s.depth >= maxDepth:
		return s.Refuse(call, fmt.Sprintf("callbacks are nested %d deep", s.depth))
	}
	return nil
}

// RunTickHook runs the game's BeforeTick or AfterTick, unless hook is nil.
func (s *Stack) RunTickHook(id ID, hook func(driver.Tick), tick driver.Tick) {
	if hook != nil {
		defer s.Exit(s.Enter(id))
		hook(tick)
	}
}
