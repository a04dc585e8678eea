package effect

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

var key = Key{Entity: 1}

// takeNotifications returns each as "serial stage tick value".
func takeNotifications(tracker *Tracker) (notifications []string) {
	for _, n := range tracker.Notifications() {
		stage := [...]string{"started", "confirmed", "cancelled"}[n.Stage]
		notifications = append(notifications, fmt.Sprint(n.Serial, " ", stage, " ", n.Tick, " ", tracker.Value(&n)[0]))
	}
	tracker.ClearNotifications()
	return notifications
}

// newTrackerWithEffect returns a tracker that has started an effect of tick 100.
func newTrackerWithEffect(t *testing.T) *Tracker {
	tracker := &Tracker{MatchWindow: 6}
	tracker.Emit(key, 100, []byte{7})
	tracker.Publish(90, 100)
	require.Equal(t, []string{"1 started 100 7"}, takeNotifications(tracker))
	return tracker
}

func TestResimulationMovesAnEffectWithinTheWindow(t *testing.T) {
	tracker := newTrackerWithEffect(t)
	tracker.InvalidateAfter(95)
	tracker.Emit(key, 106, []byte{8})
	tracker.Confirm(key, 106, nil, false)
	tracker.Publish(106, 115)
	require.Equal(t, []string{"1 confirmed 106 8"}, takeNotifications(tracker))
}

func TestEffectBeyondTheWindowOrOfAnotherKeyIsANewOne(t *testing.T) {
	tracker := newTrackerWithEffect(t)
	tracker.InvalidateAfter(95)
	tracker.Emit(Key{Entity: 2}, 100, []byte{8})
	tracker.Emit(key, 107, []byte{9})
	tracker.Publish(95, 110)
	require.Equal(t, []string{"1 cancelled 100 7", "2 started 100 8", "3 started 107 9"}, takeNotifications(tracker))
}

func TestUnreportedEffectIsCancelledOnceNoReportCanMatchIt(t *testing.T) {
	tracker := newTrackerWithEffect(t)
	tracker.Publish(105, 115)
	require.Empty(t, takeNotifications(tracker))
	tracker.Publish(106, 116)
	require.Equal(t, []string{"1 cancelled 100 7"}, takeNotifications(tracker))
}

func TestReportedEffectIsNotStartedAgainByALaterResimulation(t *testing.T) {
	tracker := &Tracker{MatchWindow: 6}
	tracker.Confirm(key, 100, []byte{7}, true)
	tracker.Publish(100, 110)
	tracker.InvalidateAfter(101)
	tracker.Emit(key, 102, []byte{8})
	tracker.Publish(120, 130)
	require.Equal(t, []string{"1 started 100 7", "1 confirmed 100 7"}, takeNotifications(tracker))
}

func TestMissedReportIsNeverMatchedWithALaterEmission(t *testing.T) {
	const keyframeTick = 100
	key, tracker := Key{Entity: 1}, Tracker{MatchWindow: 6}
	tracker.Emit(key, keyframeTick, []byte{0})
	tracker.ConfirmMissed(key, keyframeTick-1, keyframeTick, []byte{9}, true)
	tracker.Publish(keyframeTick-1, keyframeTick)
	tracker.Emit(key, keyframeTick+1, []byte{1})
	tracker.Confirm(key, keyframeTick, nil, false)
	tracker.Confirm(key, keyframeTick+1, nil, false)
	var confirmed []byte
	serials := map[uint64]bool{}
	for _, n := range tracker.Notifications() {
		if n.Stage == Confirmed {
			confirmed, serials[n.Serial] = append(confirmed, tracker.Value(&n)...), true
		}
	}
	require.Equal(t, []byte{9, 0, 1}, confirmed)
	require.Len(t, serials, 3)
}
