package recording

import (
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Writer writes a recording. After an error it writes nothing more, and Close returns the error.
type Writer struct {
	compressor   *gzip.Writer
	prefix, body []byte
	err          error

	tickRate  int
	tickCount int64
	// openTick is the tick of the last BeginTick, and lastTick that of the last EndTick.
	openTick, lastTick driver.Tick
	tracker            motionTracker
	isSampled          bool // The last tick has a pose sample.
}

// NewWriter writes the file signature and header.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	body, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	if err := checkHeaderSize(body); err != nil {
		return nil, err
	}
	if _, err := out.Write(append([]byte(magic), Format)); err != nil {
		return nil, err
	}
	compressor, err := gzip.NewWriterLevel(out, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	w := &Writer{compressor: compressor, body: body, tickRate: header.TickRate, isSampled: true}
	w.writeRecord(headerRecord)
	w.body = nil // The attachments can be far larger than any later record.
	w.flush()
	return w, w.err
}

// BeginTick encodes the frame of a tick that is about to be simulated. EndTick must follow.
func (w *Writer) BeginTick(frame *wire.Frame) {
	if w.err == nil && (len(frame.Values) > maxValuesPerTick || max(len(frame.Inputs), len(frame.Events)) > maxEntities) {
		w.err = fmt.Errorf("tick %d has %d entities, %d events and %d values; a recording holds up to %d entities or events and %d values per tick",
			frame.Tick, len(frame.Inputs), len(frame.Events), len(frame.Values), maxEntities, maxValuesPerTick)
	}
	w.tracker.beginTick()
	var partial uint64
	if frame.IsPartial {
		partial = 1
	}
	w.openTick, w.body = frame.Tick, w.body[:0]
	w.appendUvarints(uint64(frame.Tick), partial, uint64(frame.Checksum), uint64(len(frame.Removals)))
	for _, removal := range frame.Removals {
		w.appendUvarints(removal.ID)
	}
	w.appendUvarints(uint64(len(frame.States)))
	for _, state := range frame.States {
		w.appendUvarints(state.ID, uint64(state.Kind), uint64(state.Variant), uint64(slices.Index(reasonsByCode[:], state.Reason)))
		w.appendValues(frame.ValuesAt(state.Values))
	}
	w.appendUvarints(uint64(len(frame.Inputs)))
	for _, input := range frame.Inputs {
		w.appendUvarints(input.ID, uint64(slices.Index(sourcesByCode[:], input.Source)))
		w.appendValues(frame.ValuesAt(input.Values))
	}
	w.appendUvarints(uint64(len(frame.Events)))
	for _, event := range frame.Events {
		payload := frame.BytesAt(event.Bytes)
		w.appendUvarints(event.ID, uint64(event.Type), uint64(len(payload)))
		w.body = append(w.body, payload...)
	}
}

// AddBody reports the motion of an entity after the tick. Call it for every entity with a body,
// between BeginTick and EndTick.
func (w *Writer) AddBody(body BodyMotion) { w.tracker.add(body) }

// EndTick writes the tick's record. When a pose sample is due, it also writes that and flushes.
func (w *Writer) EndTick() {
	discontinuities := w.tracker.endTick(w.tickRate)
	if w.tickCount == 0 {
		discontinuities.reset() // The first pose sample has the same poses.
	}
	w.appendUvarints(uint64(len(discontinuities.Teleports)))
	for _, id := range discontinuities.Teleports {
		w.appendUvarints(uint64(id))
	}
	for _, poses := range [...][]Pose{discontinuities.Before, discontinuities.After} {
		w.appendUvarints(uint64(len(poses)))
		for i := range poses {
			w.appendPose(&poses[i])
		}
	}
	w.writeRecord(tickRecord)
	w.lastTick, w.isSampled = w.openTick, false
	if w.tickCount*samplesPerSecond%int64(w.tickRate) < samplesPerSecond {
		w.writePoseSample()
		w.flush()
	}
	w.tickCount++
}

// Close writes a pose sample of the last tick if it has none, and then the end record.
func (w *Writer) Close(checksum uint32) error {
	w.body = w.body[:0] // A panic in game code can leave a tick without its EndTick.
	if !w.isSampled {
		w.writePoseSample()
	}
	w.appendUvarints(uint64(checksum))
	if w.writeRecord(endRecord); w.err == nil {
		w.err = w.compressor.Close()
	}
	return w.err
}

func (w *Writer) writePoseSample() {
	bodies := w.tracker.previous
	w.appendUvarints(uint64(w.lastTick), uint64(len(bodies)))
	for i := range bodies {
		w.appendPose(&bodies[i].Pose)
	}
	w.writeRecord(poseSampleRecord)
	w.isSampled = true
}

func (w *Writer) appendPose(pose *Pose) {
	w.appendUvarints(uint64(pose.ID))
	for _, coordinate := range pose.Position {
		w.body = binary.LittleEndian.AppendUint64(w.body, math.Float64bits(coordinate))
	}
	for _, component := range [...]float64{pose.Rotation.W, pose.Rotation.V[0], pose.Rotation.V[1], pose.Rotation.V[2]} {
		w.body = binary.LittleEndian.AppendUint32(w.body, math.Float32bits(float32(component)))
	}
}

func (w *Writer) appendUvarints(values ...uint64) {
	for _, value := range values {
		w.body = binary.AppendUvarint(w.body, value)
	}
}

func (w *Writer) appendValues(values []uint64) {
	w.appendUvarints(uint64(len(values)))
	w.appendUvarints(values...)
}

func (w *Writer) writeRecord(recordType byte) {
	if w.err == nil && len(w.body) > maxRecordBytes {
		w.err = fmt.Errorf("a record of tick %d has %d bytes; the limit is %d", w.openTick, len(w.body), maxRecordBytes)
	}
	w.prefix = binary.AppendUvarint(append(w.prefix[:0], recordType), uint64(len(w.body)))
	for _, part := range [...][]byte{w.prefix, w.body} {
		if w.err == nil {
			_, w.err = w.compressor.Write(part)
		}
	}
	w.body = w.body[:0]
}

func (w *Writer) flush() {
	if w.err == nil {
		w.err = w.compressor.Flush()
	}
}
