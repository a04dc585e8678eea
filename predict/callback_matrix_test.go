package predict_test

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// callPermission says from which callbacks a call is allowed. Each value is a row of the matrix in docs/reference.md.
type callPermission int

const (
	allowedAnywhere     callPermission = iota // getters, and calls that are queued or deferred
	allowedBetweenTicks                       // structural changes, such as spawning or assigning a seat
	allowedToEditBodies                       // changes to a body
	allowedOutsideCallbacks
	neverAllowed
)

// apiCall is a call under test.
type apiCall struct {
	name       string // as in the error message; a group of methods is separated by spaces
	permission callPermission
	run        func() error
}

// listWorldCalls returns the calls that modify a peer's world through package physics.
func (f *callbackFixture) listWorldCalls(world *physics.World) []apiCall {
	return []apiCall{
		{"Body.Despawn", neverAllowed, func() error { return world.Body(f.remotePuck).Despawn() }},
		{"Body.Enter", neverAllowed, func() error { return world.Body(f.remotePuck).Enter(predict.Frame{Room: 1}, physics.State{}) }},
		{"World.Step", neverAllowed, world.Step},
		{"World.Restore", neverAllowed, func() error {
			var snapshot physics.Snapshot
			world.Save(&snapshot)
			return world.Restore(&snapshot)
		}},
		{"World.Spawn", neverAllowed, func() error {
			return extractError(world.Spawn(99, physics.DefaultBodyDef(physics.Sphere(1), 1), physics.State{}))
		}},
		{"Body.SetFilter", allowedToEditBodies, func() error { return world.Body(f.kernelEntity).SetFilter(1, 0xFFFF) }},
	}
}

// callSharedGetters calls the getters that accept either a server or a client.
func (f *callbackFixture) callSharedGetters(peer predict.Peer) {
	f.pucks.Entities(peer, nil)
	f.effects.Poll(peer, nil)
	_, _ = f.pucks.State(peer, f.remotePuck)
	_, _ = f.pucks.Input(peer, f.remotePuck)
}

func (f *callbackFixture) listServerCalls() []apiCall {
	server, seat := f.Server, predict.Seat{Entity: f.remotePuck}
	return append(f.listWorldCalls(server.World()), []apiCall{
		{"Server.Advance", allowedOutsideCallbacks, func() error { return server.Advance(f.Now+time.Second, nil) }},
		{"Kind.Spawn", allowedBetweenTicks, func() error { return extractError(f.pucks.Spawn(server, physics.State{})) }},
		{"Kind.Edit", allowedBetweenTicks, func() error { return f.pucks.Edit(server, f.remotePuck, func(state *puckState) { state.Hits++ }) }},
		{"Server.Despawn", allowedBetweenTicks, func() error { return server.Despawn(f.remotePuck) }},
		{"Server.SetDriver", allowedBetweenTicks, func() error { return server.SetDriver(f.remotePuck, 1) }},
		{"Server.ClearDriver", allowedBetweenTicks, func() error { return server.ClearDriver(f.remotePuck) }},
		{"Server.SetSeat", allowedBetweenTicks, func() error { return server.SetSeat(seat, 1) }},
		{"Server.TakeSeat", allowedBetweenTicks, func() error { return server.TakeSeat(1, seat) }},
		{"Server.MoveToFrame", allowedBetweenTicks, func() error { return server.MoveToFrame(f.remotePuck, predict.Frame{}) }},
		{"Server.Export", allowedBetweenTicks, func() error { return extractError(server.Export(f.remotePuck)) }},
		{"Server.Import", allowedBetweenTicks, func() error { return extractError(server.Import(f.exportedEntity)) }},
		{"Server.Connect", allowedBetweenTicks, func() error { return errors.Join(server.Connect(1), server.Connect(2)) }},
		{"Server.Disconnect", allowedBetweenTicks, func() error { return server.Disconnect(2) }},
		{"Server.Leave", allowedBetweenTicks, func() error { return errors.Join(server.Leave(1), server.Leave(2)) }},
		{"Server.Receive", allowedBetweenTicks, func() error { return ignoreError(server.Receive(2, []byte{1}), predict.ErrMalformed) }},
		{"Server.ForwardInput", allowedBetweenTicks, func() error { return ignoreError(server.ForwardInput(nil), predict.ErrMalformed) }},
		{"Recorder.Close", allowedBetweenTicks, func() error { return f.recorder.Close() }},
		{"Server.Record", allowedBetweenTicks, func() error {
			_ = f.recorder.Close()
			return extractError(server.Record(io.Discard, nil))
		}},
		{"Server.Watch WatchFrom PostServerEvent OfferInput", allowedAnywhere, func() error {
			return errors.Join(
				server.Watch(2, f.kernelEntity), server.WatchFrom(2, vec3{1, 0, 0}),
				f.hitEvents.PostServerEvent(server, f.remotePuck, hitEvent{-1}), f.pucks.OfferInput(server, f.remotePuck, puckInput{}),
			)
		}},
		{"Server.Tick Body World Hash KindOf Epoch Occupant Driver WorldState " +
			"Stats EntityStats InputStatus SeatsOf NextTickTime History CastRayAt", allowedAnywhere, func() error {
			f.callSharedGetters(server)
			_, _, err := server.KindOf(f.remotePuck)
			_, _, _, _, _, _ = server.Tick(), server.Body(f.remotePuck), server.Hash(), server.Stats(), server.SeatsOf(1, nil), server.NextTickTime()
			ray := physics.Ray{Origin: vec3{0, 5, 0}, Direction: vec3{0, -1, 0}, Length: 9}
			return errors.Join(
				err, extractError(server.Epoch(f.remotePuck)), extractError(server.Occupant(seat)), extractError(server.Driver(f.remotePuck)),
				extractError(server.WorldState(f.remotePuck)), extractError(server.EntityStats(f.remotePuck)),
				extractError(server.InputStatus(f.remotePuck)), extractError(server.History(f.remotePuck)),
				extractError(f.pucks.StateAt(server, f.remotePuck, server.Tick()-2)), extractError(server.CastRayAt(server.Tick()-2, ray)),
			)
		}},
	}...)
}

func (f *callbackFixture) listClientCalls() []apiCall {
	client, id := f.player.Client, f.remotePuck
	return append(f.listWorldCalls(client.World()), []apiCall{
		{"Client.Advance", allowedOutsideCallbacks, func() error { return client.Advance(f.Now+time.Second, nil) }},
		{"Client.Reconnect", allowedAnywhere, func() error { client.Reconnect(); return nil }},
		{"Client.Receive", allowedAnywhere, func() (err error) {
			f.player.Down.Deliver(f.Now+time.Second, func(_ time.Duration, packet []byte) {
				err = errors.Join(err, client.Receive(f.Now, packet))
			})
			return err
		}},
		{"Client.Draw ReplayNext ClearCorrectionOffset ResetCorrectionStats SetInput", allowedAnywhere, func() error {
			client.Draw(f.Now)
			client.ReplayNext()
			return errors.Join(
				client.ClearCorrectionOffset(id), client.ResetCorrectionStats(id),
				ignoreError(f.pucks.SetInput(client, id, puckInput{}), predict.ErrNotDriver),
			)
		}},
		{"Client.Tick Body World Hash KindOf Epoch Occupant Driver WorldState Stats Joined ID ConfirmedTick ConfirmedHash " +
			"Driving SeatsOf TimeOf ServerTick " +
			"RenderTickFraction DrawnPoses DrawnPosition DrawnRotation CorrectionOffset CorrectionRotationOffset CorrectionOffsetMeters " +
			"CorrectionOffsetDegrees CorrectionStats ServerEventReplays", allowedAnywhere, func() error {
			f.callSharedGetters(client)
			_, _, err := client.KindOf(id)
			_, _, confirmedErr := f.pucks.ConfirmedState(client, id)
			_, _, _, _, _, _, _ = client.Tick(), client.Body(id), client.Hash(), client.Stats(), client.Joined(), client.ID(), client.ConfirmedTick()
			_, _, _, _ = client.Driving(nil), client.SeatsOf(1, nil), client.RenderTickFraction(), client.DrawnPoses(nil)
			client.TimeOf(0)
			client.ServerTick(0)
			return errors.Join(
				err, confirmedErr, extractError(client.Epoch(id)), extractError(client.Occupant(predict.Seat{Entity: id})),
				extractError(client.Driver(id)), extractError(client.WorldState(id)), extractError(client.ConfirmedHash()),
				extractError(client.DrawnPosition(id)), extractError(client.DrawnRotation(id)),
				extractError(client.CorrectionOffset(id)), extractError(client.CorrectionRotationOffset(id)),
				extractError(client.CorrectionOffsetMeters(id)), extractError(client.CorrectionOffsetDegrees(id)),
				extractError(client.CorrectionStats(id)), extractError(client.ServerEventReplays(id)),
			)
		}},
	}...)
}

// These are the callback names that ErrInCallback messages use. A hook is a callback that runs between ticks.
var (
	serverHooks     = []string{"BeforeTick", "AfterTick", "OnDriverChanged", "OnTimedOut", "OnLateInput", "send"}
	clientHooks     = []string{"BeforeTick", "AfterTick", "OnEnter", "OnLeave", "OnDriverChanged", "OnHandover", "OnCorrection", "send"}
	stepCallbacks   = []string{"GuessInput", "Simulate", "AfterStep", "Kernel"}
	serverCallbacks = slices.Concat(serverHooks, stepCallbacks,
		[]string{"GatherServerInput", "Edit", "Interest", "Clock", "the recording's Writer"})
	clientCallbacks = slices.Concat(clientHooks, stepCallbacks, []string{"CorrectionSpeed"})
)

func isCallAllowed(permission callPermission, callback string, isServer bool) bool {
	isServerHook := isServer && slices.Contains(serverHooks, callback)
	return permission == allowedAnywhere || permission == allowedBetweenTicks && isServerHook ||
		permission == allowedToEditBodies && (isServerHook || callback == "Edit" || callback == "Kernel")
}

func TestEveryCallFromEveryCallbackSucceedsOrReturnsErrInCallback(t *testing.T) {
	t.Parallel()
	referenceFixture := newCallbackFixture(t)
	for _, role := range []struct {
		isServer  bool
		callbacks []string
		listCalls func(*callbackFixture) []apiCall
	}{
		{true, serverCallbacks, (*callbackFixture).listServerCalls},
		{false, clientCallbacks, (*callbackFixture).listClientCalls},
	} {
		for _, callback := range role.callbacks {
			for index := range role.listCalls(referenceFixture) {
				f, hasRun := newCallbackFixture(t), false
				call := role.listCalls(f)[index]
				if callback == "Kernel" && call.permission == allowedToEditBodies {
					continue // An edit by one peer in one tick is a desync by definition.
				}
				f.onCallback = func(name string, isServer bool) {
					if hasRun || name != callback || isServer != role.isServer {
						return
					}
					hasRun = true
					err := call.run()
					if isCallAllowed(call.permission, callback, isServer) {
						require.NoError(t, err, "%s from %s", call.name, callback)
						return
					}
					require.ErrorIs(t, err, predict.ErrInCallback, "%s from %s", call.name, callback)
					require.Contains(t, err.Error(), call.name+" called from "+callback)
				}
				f.triggerEveryCallback()
				require.True(t, hasRun, "callback %s was never invoked (isServer=%t)", callback, role.isServer)
				f.requireConsistent(call.name + " from " + callback)
			}
		}
	}
}

func TestCallMatrixCoversEveryExportedMethod(t *testing.T) {
	t.Parallel()
	f := newCallbackFixture(t)
	for prefix, role := range map[string]struct {
		peerType reflect.Type
		calls    []apiCall
	}{
		"Server.": {reflect.TypeOf(f.Server), f.listServerCalls()},
		"Client.": {reflect.TypeOf(f.player.Client), f.listClientCalls()},
	} {
		var coveredMethods []string
		for _, call := range role.calls {
			if methodNames, isMethod := strings.CutPrefix(call.name, prefix); isMethod {
				coveredMethods = append(coveredMethods, strings.Fields(methodNames)...)
			}
		}
		for method := range role.peerType.Methods() {
			require.Contains(t, coveredMethods, method.Name)
		}
	}
}
