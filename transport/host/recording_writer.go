package host

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// maxRecordingBacklogBytes is how much of one recording may wait for its destination.
	maxRecordingBacklogBytes = 32 << 20
	// recordingFlushTimeout is how long closing a recording, a room or the host waits for a backlog.
	recordingFlushTimeout = time.Minute
)

// recordingWriter buffers a recording and writes it on another goroutine, so that a slow disk
// delays no tick. That goroutine exists only while there is a backlog, so a recording that the
// game never closes leaks nothing.
type recordingWriter struct {
	room        *Room
	destination io.Writer
	flushFunc   func()      // w.flushBacklog, bound once so that starting it allocates nothing
	flushing    waitCounter // 1 while that goroutine runs; changed under mutex

	mutex        sync.Mutex
	queued       []byte
	spare        []byte // the buffer that was written last, for reuse
	backlogBytes int    // queued, or being written
	err          error
}

// newRecordingWriter is the default of predict.ServerSettings.RecordingWriter in a room.
func (r *Room) newRecordingWriter(destination io.Writer) io.WriteCloser {
	if !r.hasRecorded {
		r.hasRecorded = true
		r.host.recordingRooms.add(1)
	}
	w := &recordingWriter{room: r, destination: destination}
	w.flushFunc = w.flushBacklog
	return w
}

// flushRecordings waits until the backlog of each of the room's recordings has been written.
func (r *Room) flushRecordings() {
	if !r.flushingRecordings.waitForZero(time.Now().Add(recordingFlushTimeout)) {
		r.log.Error("recording incomplete", "error", errRecordingTimeout)
	}
}

var errRecordingTimeout = fmt.Errorf("host: a recording's backlog was not written within %v", recordingFlushTimeout)

// Write queues a copy of data. If the backlog is full, the recording ends with an error, and the
// data that was accepted earlier is still written.
func (w *recordingWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.backlogBytes+len(data) > maxRecordingBacklogBytes {
		w.setError(fmt.Errorf("host: the recording's destination is too slow: the backlog exceeds %d bytes", maxRecordingBacklogBytes))
	}
	if w.err != nil {
		return 0, w.err
	}
	w.queued, w.backlogBytes = append(w.queued, data...), w.backlogBytes+len(data)
	if w.flushing.load() == 0 {
		w.flushing.add(1)
		w.room.flushingRecordings.add(1)
		go w.flushFunc()
	}
	return len(data), nil
}

// Close waits for the backlog, because its caller may close the destination next.
func (w *recordingWriter) Close() error {
	w.room.extendLivenessDeadline()
	isFlushed := w.flushing.waitForZero(time.Now().Add(recordingFlushTimeout))
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !isFlushed {
		w.queued = nil
		w.setError(errRecordingTimeout)
	}
	return w.err
}

// setError keeps and logs the first error. The caller holds the mutex.
func (w *recordingWriter) setError(err error) {
	if w.err == nil {
		w.err = err
		w.room.log.Error("recording failed", "error", err)
	}
}

func (w *recordingWriter) flushBacklog() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for len(w.queued) > 0 {
		batch := w.queued
		w.queued = w.spare[:0]
		w.mutex.Unlock()
		err := writeWithRecover(w.destination, batch)
		w.mutex.Lock()
		w.spare, w.backlogBytes = batch, w.backlogBytes-len(batch)
		if err != nil {
			w.queued = nil
			w.setError(err)
		}
	}
	w.flushing.add(-1)
	w.room.flushingRecordings.add(-1)
}

// writeWithRecover turns a panic in the game's writer into an error, so that it cannot end the process.
func writeWithRecover(destination io.Writer, data []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("host: the recording's destination panicked: %v", cause)
		}
	}()
	count, err := destination.Write(data)
	if count < len(data) {
		return cmp.Or(err, io.ErrShortWrite)
	}
	return err
}
