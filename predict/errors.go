package predict

import (
	"errors"
	"fmt"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/history"
	"github.com/slipstream/slipstream/predict/internal/serverconn"
	"github.com/slipstream/slipstream/predict/internal/simulation"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Errors that callers can test for with errors.Is.
var (
	ErrNoEntity      = physics.ErrNoBody
	ErrWrongKind     = errors.New("the entity is of another kind")
	ErrNotAuthority  = simulation.ErrNotAuthority
	ErrNotDriver     = errors.New("the client is not the entity's driver")
	ErrNotRegistered = errors.New("the name is not registered in the rules")
	ErrMalformed     = wire.ErrMalformed
	// ErrNotConnected reports a client that has not been given to [Server.Connect].
	ErrNotConnected = serverconn.ErrNotConnected
	// ErrInCallback reports a call that is not allowed from the callback that made it. The call changed
	// nothing, and the message names both. docs/reference.md says what each callback may call.
	ErrInCallback = callback.ErrRefused
	// ErrTooManyEvents reports that an entity has all the events that one tick takes.
	ErrTooManyEvents = errors.New("the entity already has MaxServerEventsPerTick events queued")
	// ErrOldEpoch reports a handover or a forwarded input that a later handover has superseded, or a
	// handover that has already been imported.
	ErrOldEpoch = errors.New("the message is from an older epoch of the entity")
)

// The reasons for which a past tick is not available.
var (
	ErrTooOld      = history.ErrTooOld
	ErrTooNew      = history.ErrTooNew
	ErrNotRecorded = history.ErrNotRecorded
)

var (
	errOtherRules  = errors.New("it was registered with other rules than those of the server or client")
	errSealed      = errors.New("the rules are in use: register everything before making a server or a client")
	errNilArgument = errors.New("must not be nil")
	errNameTaken   = errors.New("the name is already registered")
)

func newNilError(call, parameter string) error {
	return fmt.Errorf("predict: %s: %s %w", call, parameter, errNilArgument)
}

// MismatchError reports that a server and a client, or a game and a file, have different rules.
type MismatchError struct {
	// Part is "wire version", "simulation version", "tick rate", "track", "kinds" or "tuning".
	Part string
}

func (e *MismatchError) Error() string { return "refused: the two sides differ in their " + e.Part }

// exportMismatch replaces a wire.Mismatch by a *MismatchError.
func exportMismatch(err error) error {
	if mismatch, isMismatch := errors.AsType[wire.Mismatch](err); isMismatch {
		return &MismatchError{mismatch.Part()}
	}
	return err
}
