package recording

import (
	"errors"
	"fmt"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
)

// Simulator resimulates a recording.
type Simulator interface {
	// PlayFrame simulates one tick, and reports whether any checksum so far has failed.
	PlayFrame(*wire.Frame) (hasDiverged bool, err error)
	// Hashes returns the hash of the world, and the one that the end record has.
	Hashes() (all, exact uint64)
}

// Result has the fields of predict.Replay, which documents them.
type Result struct {
	FirstTick, LastTick          driver.Tick
	Ticks, PoseSamples           int
	CutShort, Simulated, Differs bool
	FirstDifference              driver.Tick
	Hash                         uint64
}

// Player passes a recording's records through its stages. Each stage is optional, but OnRecord and
// Interpolator need Decoder.
type Player struct {
	Simulator    Simulator
	Decoder      *Decoder
	Interpolator *Interpolator
	OnRecord     func(*recorded.Tick)
	OnPoses      func(driver.Tick, []Pose)

	result Result
}

// Play reads to the end of a recording.
func (p *Player) Play(reader *Reader) (Result, error) {
	p.result.Simulated = p.Simulator != nil
	for {
		record, err := reader.ReadRecord()
		switch {
		case errors.Is(err, ErrTruncated), record.IsEnd:
			p.finish(&record)
			return p.result, nil
		case err == nil && record.Frame != nil:
			err = p.playTick(&record)
		case err == nil:
			p.playPoseSample(&record)
		}
		if err != nil {
			return p.result, fmt.Errorf("after %d ticks: %w", p.result.Ticks, err)
		}
	}
}

func (p *Player) playTick(record *Record) error {
	if p.Decoder != nil {
		tick, err := p.Decoder.DecodeTick(record)
		if err != nil {
			return err
		}
		if p.Interpolator != nil {
			p.Interpolator.AddTick(tick, &record.Discontinuities)
		}
		if p.OnRecord != nil {
			p.OnRecord(tick)
		}
	}
	if p.result.Ticks == 0 {
		p.result.FirstTick, p.result.LastTick = record.Tick, record.Tick-1
	}
	if p.Simulator != nil {
		hasDiverged, err := p.Simulator.PlayFrame(record.Frame)
		if err != nil {
			return err
		}
		p.recordDivergence(hasDiverged)
	}
	p.result.LastTick = record.Tick
	p.result.Ticks++
	return nil
}

func (p *Player) playPoseSample(record *Record) {
	p.result.PoseSamples++
	if p.OnPoses != nil {
		p.OnPoses(record.Tick, record.Poses)
	}
	if p.Interpolator != nil {
		p.Interpolator.AddPoseSample(record.Poses)
	}
}

// recordDivergence takes the result of a checksum, which covers the world after result.LastTick.
func (p *Player) recordDivergence(hasDiverged bool) {
	if hasDiverged && !p.result.Differs {
		p.result.Differs, p.result.FirstDifference = true, p.result.LastTick
	}
}

// finish takes the end record, or an empty record if the file is truncated.
func (p *Player) finish(last *Record) {
	p.result.CutShort = !last.IsEnd
	if p.Interpolator != nil {
		p.Interpolator.Flush()
	}
	if p.Simulator != nil {
		var exactHash uint64
		p.result.Hash, exactHash = p.Simulator.Hashes()
		p.recordDivergence(last.IsEnd && p.result.Ticks > 0 && uint32(exactHash) != last.Checksum)
	}
}
