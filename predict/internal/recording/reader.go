package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Reader reads a recording sequentially.
type Reader struct {
	Header Header

	in        *bufio.Reader
	buffer    bytes.Buffer
	remaining []byte // It is the unread part of the current record.
	isCorrupt bool
	hasTick   bool // frame holds the last tick record.
	firstTick driver.Tick

	frame           wire.Frame
	discontinuities Discontinuities
	poses           []Pose
}

// NewReader reads the file signature and header.
func NewReader(in io.Reader) (*Reader, error) {
	signature := make([]byte, len(magic)+1)
	if _, err := io.ReadFull(in, signature); err != nil && !isEOF(err) {
		return nil, err
	} else if err != nil || string(signature[:len(magic)]) != magic {
		return nil, errors.New("the file is not a Slipstream recording")
	}
	format := int(signature[len(magic)])
	if format < 1 || format > Format {
		return nil, fmt.Errorf("the recording has format %d; this release reads formats 1 to %d", format, Format)
	}
	decompressor, err := gzip.NewReader(in)
	if err != nil {
		return nil, classifyError(err)
	}
	decompressor.Multistream(false)
	r := &Reader{Header: Header{Format: format}, in: bufio.NewReader(decompressor)}
	recordType, err := r.loadRecord()
	if err != nil {
		return nil, err
	}
	if recordType != headerRecord {
		return nil, fmt.Errorf("%w: the first record has type %d, not %d", ErrCorrupt, recordType, headerRecord)
	}
	if err := r.parseHeader(); err != nil {
		return nil, fmt.Errorf("%w: header: %w", ErrCorrupt, err)
	}
	return r, nil
}

func (r *Reader) parseHeader() error {
	if err := checkHeaderSize(r.remaining); err != nil {
		return err
	}
	if err := json.Unmarshal(r.remaining, &r.Header); err != nil {
		return err
	}
	if rate := r.Header.TickRate; rate < 1 || rate > maxTickRate {
		return fmt.Errorf("tick_rate is %d, outside [1, %d]", rate, maxTickRate)
	}
	return validateSchema(&r.Header.Schema)
}

func checkHeaderSize(header []byte) error {
	if items := bytes.Count(header, []byte{','}); len(header) > maxRecordBytes || items > maxHeaderItems {
		return fmt.Errorf("the schema and attachments take %d bytes and %d JSON items; the limits are %d and %d", len(header), items, maxRecordBytes, maxHeaderItems)
	}
	return nil
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func classifyError(err error) error {
	if isEOF(err) {
		return ErrTruncated
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, err)
}

func (r *Reader) loadRecord() (recordType byte, err error) {
	var length uint64
	if recordType, err = r.in.ReadByte(); err == nil {
		length, err = binary.ReadUvarint(r.in)
	}
	if err == nil && length > maxRecordBytes {
		return 0, fmt.Errorf("%w: a record has %d bytes; the limit is %d", ErrCorrupt, length, maxRecordBytes)
	}
	if r.buffer.Reset(); err == nil {
		_, err = io.CopyN(&r.buffer, r.in, int64(length)) // The buffer grows with the data, not with the declared length.
	}
	if err != nil {
		return 0, classifyError(err)
	}
	r.remaining = r.buffer.Bytes()
	return recordType, nil
}

// ReadRecord returns the next record, which is valid until the next call. Ticks increase, and
// a pose sample always belongs to the tick record before it.
func (r *Reader) ReadRecord() (record Record, err error) {
	recordType, err := r.loadRecord()
	if err != nil {
		return record, err
	}
	switch recordType {
	case tickRecord:
		record = r.readTick()
	case poseSampleRecord:
		record.Tick = driver.Tick(r.readUvarint())
		r.poses = r.readPoses(r.poses[:0])
		record.Poses = r.poses
		r.require(r.hasTick && record.Tick == r.frame.Tick)
	case endRecord:
		record = Record{IsEnd: true, Checksum: uint32(r.readUvarint())}
		if _, err := io.Copy(io.Discard, io.LimitReader(r.in, 1)); err != nil { // Reading to the end verifies the gzip CRC.
			return Record{}, classifyError(err)
		}
	default:
		r.isCorrupt = true
	}
	if r.isCorrupt || len(r.remaining) > 0 {
		return Record{}, fmt.Errorf("%w: a record of type %d is malformed", ErrCorrupt, recordType)
	}
	return record, nil
}

func (r *Reader) readTick() Record {
	frame, tick := &r.frame, driver.Tick(r.readUvarint())
	if r.hasTick {
		r.require(tick > frame.Tick && tick-r.firstTick <= maxTickSpan)
	} else {
		r.hasTick, r.firstTick = true, tick
	}
	r.require(-wire.MaxTick <= tick && tick <= wire.MaxTick)
	frame.Reset(tick)
	frame.IsPartial, frame.HasChecksum, frame.Checksum = r.readBounded(1) == 1, true, uint32(r.readUvarint())
	for range r.readLength(1, maxEntities) {
		frame.Removals = append(frame.Removals, wire.Removal{ID: r.readUvarint()})
	}
	for range r.readLength(5, maxEntities) {
		frame.States = append(frame.States, wire.State{
			ID: r.readUvarint(), Kind: r.readBounded(math.MaxInt32), Variant: r.readBounded(math.MaxInt32),
			Reason: reasonsByCode[r.readBounded(len(reasonsByCode)-1)], Values: r.readValues(),
		})
	}
	for range r.readLength(3, maxEntities) {
		frame.Inputs = append(frame.Inputs, wire.Input{ID: r.readUvarint(), Source: sourcesByCode[r.readBounded(len(sourcesByCode)-1)], Values: r.readValues()})
	}
	for range r.readLength(3, maxEntities) {
		event := wire.Event{ID: r.readUvarint(), Type: uint32(r.readUvarint())}
		event.Bytes = frame.CommitBytes(append(frame.Bytes, r.readBytes(r.readLength(1, wire.MaxEventBytes))...))
		frame.Events = append(frame.Events, event)
	}
	if d := &r.discontinuities; r.Header.Format > 1 {
		d.reset()
		for range r.readLength(1, maxEntities) {
			d.Teleports = append(d.Teleports, physics.ID(r.readUvarint()))
		}
		d.Before = r.readPoses(d.Before)
		d.After = r.readPoses(d.After)
	}
	return Record{Tick: tick, Frame: frame, Discontinuities: r.discontinuities}
}

func (r *Reader) readPoses(poses []Pose) []Pose {
	const minPoseBytes = 41
	for range r.readLength(minPoseBytes, maxEntities) {
		pose := Pose{ID: physics.ID(r.readUvarint())}
		for i := range pose.Position {
			pose.Position[i] = math.Float64frombits(binary.LittleEndian.Uint64(r.readBytes(8)))
		}
		q := &pose.Rotation
		for _, component := range [...]*float64{&q.W, &q.V[0], &q.V[1], &q.V[2]} {
			*component = float64(math.Float32frombits(binary.LittleEndian.Uint32(r.readBytes(4))))
		}
		r.require(exact.Finite(exact.Len(pose.Position), q.W, exact.Len(q.V)))
		poses = append(poses, pose)
	}
	return poses
}

func (r *Reader) readValues() wire.Span {
	values := r.frame.Values
	for range r.readLength(1, maxValuesPerTick-len(values)) {
		values = append(values, r.readUvarint())
	}
	return r.frame.CommitValues(values)
}

// require marks the record as corrupt unless isValid, and reports whether it is still valid.
func (r *Reader) require(isValid bool) bool {
	r.isCorrupt = r.isCorrupt || !isValid
	return !r.isCorrupt
}

func (r *Reader) readUvarint() uint64 {
	value, length := binary.Uvarint(r.remaining)
	if r.require(length > 0) {
		r.remaining = r.remaining[length:]
	}
	return value
}

// readBounded reads an integer in [0, limit]. It returns 0 if the record is corrupt.
func (r *Reader) readBounded(limit int) int {
	if value := r.readUvarint(); r.require(value <= uint64(limit)) {
		return int(value)
	}
	return 0
}

// readLength reads the length of a list whose elements take at least elementBytes each.
func (r *Reader) readLength(elementBytes, limit int) int {
	return r.readBounded(min(len(r.remaining)/elementBytes, limit))
}

// readBytes returns count bytes, which are zeros if the record is corrupt.
func (r *Reader) readBytes(count int) []byte {
	if !r.require(count <= len(r.remaining)) {
		return make([]byte, count)
	}
	data := r.remaining[:count]
	r.remaining = r.remaining[count:]
	return data
}
