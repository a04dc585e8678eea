package replicate

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict/internal/entity"
)

func TestExactStateIsSentOnEntryAndAfterAnEditOnly(t *testing.T) {
	f := newFixture(t, Config{})
	exact, inexact := f.spawn(exactKind, 0), f.spawn(inexactKind, 10)
	f.addClient()
	require.Equal(t, idsOf(exact, inexact), f.runTick().sent)
	require.Equal(t, idsOf(inexact), f.runTick().sent)
	moveTo(exact, 1)
	require.Equal(t, idsOf(exact, inexact), f.runTick().sent)
}

func TestEntityEntersAtTheRadiusAndLeavesBeyondTheMargin(t *testing.T) {
	f := newFixture(t, Config{ViewRadius: 100, ViewMargin: 0.1})
	e, client := f.spawn(exactKind, 105), f.addClient()
	for _, step := range []struct {
		x        float64
		expected frameSummary
	}{{105, frameSummary{}}, {99, frameSummary{sent: idsOf(e)}}, {109, frameSummary{sent: idsOf(e)}}, {111, frameSummary{removed: idsOf(e)}}} {
		moveTo(e, step.x)
		client.View.InvalidateRelevancy()
		require.Equal(t, step.expected, f.runTick(), "x = %v", step.x)
	}
}

func TestOwnSeatIsRelevantWhateverInterestReturns(t *testing.T) {
	f := newFixture(t, Config{Interest: func(Sighting) float64 { return 0 }})
	own := f.spawn(exactKind, 500)
	f.spawn(exactKind, 0)
	f.seats.SetOccupant(own, 0, f.addClient().ID)
	require.Equal(t, idsOf(own), f.runTick().sent)
}

func TestStateIsSentIfItDependsOnWhatTheClientCannotReproduce(t *testing.T) {
	const hiddenID = 2
	for name, c := range map[string]struct {
		otherKind                  int
		isHidden, isRead, isNeeded bool
	}{
		"contact with an exact entity": {exactKind, false, false, false}, "read of an exact entity": {exactKind, false, true, false},
		"contact with a hidden entity": {exactKind, true, false, true}, "read of a hidden entity": {exactKind, true, true, true},
		"contact with an inexact entity": {inexactKind, false, false, true}, "read of an inexact entity": {inexactKind, false, true, true},
	} {
		f := newFixture(t, Config{Interest: func(s Sighting) float64 {
			if c.isHidden && s.Entity == hiddenID {
				return 0
			}
			return 1
		}})
		subject, other, bystander := f.spawn(exactKind, 0), f.spawn(c.otherKind, 0.99), f.spawn(exactKind, 50)
		if c.isRead {
			moveTo(other, 10)
			f.readTargets[subject.ID()] = other.ID()
		}
		f.addClient()
		f.runTick()
		sent := f.runTick().sent
		require.NotContains(t, sent, bystander.ID(), name)
		require.Equal(t, c.isNeeded, len(sent) > 0 && sent[0] == subject.ID(), name)
	}
}

func TestStatesWaitForBandwidthNearestFirst(t *testing.T) {
	f := newFixture(t, Config{BytesPerSecond: 1000})
	var nearestFirst, sent []entity.ID
	for i := range 20 {
		nearestFirst = append([]entity.ID{f.spawn(exactKind, float64(400-20*i)).ID()}, nearestFirst...)
	}
	f.addClient()
	firstFrame := f.runTick().sent
	require.Less(t, len(firstFrame), 20)
	require.ElementsMatch(t, nearestFirst[:len(firstFrame)], firstFrame)
	for range 120 {
		sent = append(sent, f.runTick().sent...)
	}
	require.ElementsMatch(t, nearestFirst[len(firstFrame):], sent)
	require.Positive(t, f.shared.Stats().StatesDeferred)
}

func TestIslandIsQueuedTogetherAtItsEarliestDeadline(t *testing.T) {
	queue := sendQueue{{deadline: 9, island: 4, index: 0}, {deadline: 5, index: 1}, {deadline: 1, island: 4, index: 2}, {deadline: urgentDeadline, index: 3}}
	queue.sort()
	require.Equal(t, sendQueue{{urgentDeadline, noNode, 3}, {1, 4, 0}, {1, 4, 2}, {5, noNode, 1}}, queue)
}

func TestMandatoryBytesLeaveAQuarterOfTheRate(t *testing.T) {
	limiter := newBandwidthLimiter(6000, 60)
	limiter.availableBytes = 0
	for range 60 {
		limiter.mandatoryBytes += 1000
		limiter.refill(false)
	}
	require.Equal(t, 1500, limiter.availableBytes)
}

func TestViewCountsReturnToZero(t *testing.T) {
	f := newFixture(t, Config{})
	despawned := f.spawn(exactKind, 0)
	f.spawn(exactKind, 10)
	first, second := f.addClient(), f.addClient()
	f.runTick()
	must.Do(f.sim.Entities.Despawn(despawned))
	f.spawn(exactKind, 20) // It reuses the slot.
	f.runTick()
	getViewCounts := func() []int32 {
		return []int32{f.shared.tables[exactKind].updates[0].viewCount, f.shared.tables[exactKind].updates[1].viewCount}
	}
	require.Equal(t, []int32{2, 2}, getViewCounts())
	f.shared.ResetView(&first.View)
	f.shared.ResetView(&second.View)
	require.Equal(t, []int32{0, 0}, getViewCounts())
}

// Under the race detector, this also shows that encoding a frame writes no shared state.
func TestConcurrentWorkersBuildTheSameFrames(t *testing.T) {
	f := newFixture(t, Config{ViewRadius: 20, ViewMargin: 0.1})
	for i := range 40 {
		f.spawn(i%2, 0.99*float64(i))
	}
	f.addClient()
	f.addClient()
	workers := []*Worker{f.shared.NewWorker(), f.shared.NewWorker()}
	for range 20 {
		f.sim.BeginTick(f.sim.Tick + 1)
		f.shared.Prepare(true, true)
		var group sync.WaitGroup
		for i, w := range workers {
			group.Go(func() { w.EncodeFrame(f.clients[i], false) })
		}
		group.Wait()
		f.shared.Merge(workers[0])
		f.shared.Merge(workers[1])
		must.Do(f.sim.Step(false))
		f.shared.FinishTick([]*View{&f.clients[0].View, &f.clients[1].View})
		require.NotEmpty(t, workers[0].frame.States)
		require.Equal(t, workers[0].frame.Values, workers[1].frame.Values)
		require.Equal(t, workers[0].frame.Checksum, workers[1].frame.Checksum)
	}
}
