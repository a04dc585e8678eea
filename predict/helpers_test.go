package predict_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// bodyProvider is a server or a client.
type bodyProvider interface {
	Body(predict.EntityID) physics.Body
}

func readMotion(peer bodyProvider, id predict.EntityID) physics.State {
	return must.Get(peer.Body(id).State())
}

func (f *fixture) readPuckState(peer predict.Peer, id predict.EntityID) puckState {
	return must.Get(f.pucks.State(peer, id))
}

// countMissedInputs returns the number of ticks on which the server simulated entity id without an input from its driver.
func (f *fixture) countMissedInputs(id predict.EntityID) int {
	status := must.Get(f.Server.InputStatus(id))
	return status.InputsMissed + status.FallbackTicks
}

// requireSynchronized runs until player has confirmed the server's current tick, and then requires
// the player's confirmed hash to equal the server's hash for the same tick.
func (f *fixture) requireSynchronized(player *gametest.Player) {
	targetTick := f.Server.Tick()
	serverHashes := map[predict.Tick]uint64{targetTick: f.Server.Hash()}
	f.runUntil(10*f.rules.TickRate(), func() bool {
		serverHashes[f.Server.Tick()] = f.Server.Hash()
		return player.ConfirmedTick() >= targetTick
	})
	require.Equal(f.t, serverHashes[player.ConfirmedTick()], must.Get(player.ConfirmedHash()))
}

// collectCorrections returns an option that appends each correction to *corrections.
func collectCorrections(corrections *[]predict.Correction) func(*predict.ClientSettings) {
	return func(settings *predict.ClientSettings) {
		settings.OnCorrection = func(correction predict.Correction) { *corrections = append(*corrections, correction) }
	}
}

// driverChange holds the arguments of one OnDriverChanged call.
type driverChange struct{ previous, current predict.ClientID }

// collectDriverChanges returns an option that appends each driver change to *changes.
func collectDriverChanges(changes *[]driverChange) func(*predict.ClientSettings) {
	return func(settings *predict.ClientSettings) {
		settings.OnDriverChanged = func(_ predict.EntityID, previous, current predict.ClientID) {
			*changes = append(*changes, driverChange{previous, current})
		}
	}
}

func forEachTickRate(t *testing.T, runSubtest func(t *testing.T, tickRate int)) {
	for name, tickRate := range map[string]int{"10Hz": 10, "60Hz": 60, "240Hz": 240} {
		t.Run(name, func(t *testing.T) { runSubtest(t, tickRate) })
	}
}

func listIDs(ids ...predict.EntityID) []predict.EntityID { return ids }

// extractError discards the first result of a call and returns its error.
func extractError[T any](_ T, err error) error { return err }

// ignoreError returns nil if err matches ignored, and err otherwise.
func ignoreError(err, ignored error) error {
	if errors.Is(err, ignored) {
		return nil
	}
	return err
}

func isMismatchError(err error) bool { return errors.As(err, new(*predict.MismatchError)) }
