package host_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/host"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// slowDisk takes two seconds for each write.
type slowDisk struct {
	content   bytes.Buffer
	isWriting atomic.Bool
}

func (d *slowDisk) Write(data []byte) (int, error) {
	d.isWriting.Store(true)
	defer d.isWriting.Store(false)
	time.Sleep(2 * time.Second)
	return d.content.Write(data)
}

// recordUntilClose makes a room record to destination, and sends the error of Recorder.Close when the room closes.
func (f *fixture) recordUntilClose(destination io.Writer, attachments map[string][]byte) <-chan error {
	closeResult := make(chan error, 1)
	f.customizeGame = func(room *host.Room, game *host.Game) {
		recorder, err := room.Server().Record(destination, attachments)
		if err != nil {
			closeResult <- err
			return
		}
		game.OnClose = func() { closeResult <- recorder.Close() }
	}
	return closeResult
}

func (f *fixture) requireNoLateTicks(p *testPlayer) {
	f.t.Helper()
	f.runFor(3 * time.Second)
	require.True(f.t, f.isInputApplied(p))
	require.Contains(f.t, f.httpGet("/metrics").Body.String(), "slipstream_ticks_late_total 0\n")
}

func TestSlowDiskDelaysNoTickAndLosesNothing(t *testing.T) {
	runWithFixture(t, host.Settings{DrainTimeout: time.Millisecond}, func(t *testing.T, f *fixture) {
		disk := &slowDisk{}
		closeResult := f.recordUntilClose(disk, nil)
		f.requireNoLateTicks(f.joinAsDriver("a", "red"))
		f.stopHost()
		require.Len(t, closeResult, 1, "Run waits for the recording")
		require.NoError(t, <-closeResult)
		replay := must.Get(must.Get(predict.OpenRecording(&disk.content)).Play(f.rules, predict.Playback{}))
		require.False(t, replay.CutShort || replay.Differs)
		require.Greater(t, replay.Ticks, 180)
	})
}

func TestUnclosedRecordingIsFlushedBeforeOnClose(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		disk, byteCount := &slowDisk{}, make(chan int, 1)
		f.customizeGame = func(room *host.Room, game *host.Game) {
			must.Get(room.Server().Record(disk, nil))
			game.OnClose = func() { assert.False(t, disk.isWriting.Load()); byteCount <- disk.content.Len() }
		}
		f.joinAsDriver("a", "red").Close()
		byteCountAtClose := <-byteCount
		time.Sleep(10 * time.Second)
		require.Greater(t, byteCountAtClose, 500)
		require.Equal(t, byteCountAtClose, disk.content.Len())
	})
}

func TestFailedRecordingIsReportedAndMatchContinues(t *testing.T) {
	for expected, destination := range map[string]writerFunc{
		"disk full":    func([]byte) (int, error) { return 0, errors.New("disk full") },
		"short write":  func(data []byte) (int, error) { return len(data) - 1, nil },
		"panicked":     func([]byte) (int, error) { panic("bad writer") },
		"not written ": func(data []byte) (int, error) { time.Sleep(3 * time.Minute); return len(data), nil },
	} {
		t.Run(expected, func(t *testing.T) {
			runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
				closeResult := f.recordUntilClose(destination, nil)
				p := f.joinAsDriver("a", "red")
				f.requireNoLateTicks(p)
				p.Close()
				require.ErrorContains(t, <-closeResult, expected)
				time.Sleep(3 * time.Minute) // The blocked write returns.
			})
		})
	}
}

func TestRecordingBacklogIsBounded(t *testing.T) {
	runWithFixture(t, host.Settings{}, func(t *testing.T, f *fixture) {
		incompressible := make([]byte, 33<<20)
		must.Get(rand.NewChaCha8([32]byte{}).Read(incompressible))
		closeResult := f.recordUntilClose(&slowDisk{}, map[string][]byte{"noise": incompressible})
		f.joinAsDriver("a", "red").Close()
		require.ErrorContains(t, <-closeResult, "backlog exceeds")
	})
}
