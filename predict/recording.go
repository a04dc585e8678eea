package predict

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/simulation"

	"github.com/slipstream/slipstream/predict/internal/recording"
	"github.com/slipstream/slipstream/predict/internal/wire"
	"github.com/slipstream/slipstream/predict/recorded"
)

// MaxPlaybackFrameRate is the highest Playback.FrameRate, in Hz.
const MaxPlaybackFrameRate = recording.MaxFrameRate

// Recording is an open file that a [Recorder] of this or any earlier release wrote. It can be
// played once.
type Recording struct {
	reader   *recording.Reader
	isPlayed bool
}

// OpenRecording reads the header of a recording.
func OpenRecording(in io.Reader) (*Recording, error) {
	if in == nil {
		return nil, newNilError("OpenRecording", "in")
	}
	reader, err := recording.NewReader(in)
	if err != nil {
		return nil, err
	}
	return &Recording{reader: reader}, nil
}

// Attachment returns the attachment that [Server.Record] was given under name, or nil.
func (r *Recording) Attachment(name string) []byte { return r.reader.Header.Attachments[name] }

// AttachmentNames returns the names of all attachments, sorted.
func (r *Recording) AttachmentNames() []string {
	return slices.Sorted(maps.Keys(r.reader.Header.Attachments))
}

// TickRate returns the ticks per second of the recorded match.
func (r *Recording) TickRate() int { return r.reader.Header.TickRate }

// Seed returns the ServerSettings.Seed of the recorded match. It is 0 in format 1.
func (r *Recording) Seed() uint64 { return r.reader.Header.Seed }

// Format returns the version of the file format.
func (r *Recording) Format() int { return r.reader.Header.Format }

// SimulationVersion returns the version that recorded the match. Only that version can
// resimulate it; any other can still read all of it and interpolate its poses.
func (r *Recording) SimulationVersion() int { return int(r.reader.Header.SimulationVersion) }

// Schema returns the recording's kinds and event types. Format 1 does not store the types of a
// game's own fields and events, which are inferred from rules. If rules is nil, they are raw.
func (r *Recording) Schema(rules *Rules) (recorded.Schema, error) {
	if rules == nil || r.Format() > 1 {
		return r.reader.Header.ResolveSchema(recorded.Schema{}), nil
	}
	err := rules.seal("Recording.Schema")
	return r.reader.Header.ResolveSchema(recording.WithUniqueNames(rules.set.Schema)), err
}

// Playback has the callbacks of [Recording.Play]. Each is optional, and its arguments are valid
// only during the call.
type Playback struct {
	// OnRecord receives each tick's inputs, events, edits and states.
	OnRecord func(*recorded.Tick)
	// OnTick receives the world after each resimulated tick. It must only read it.
	OnTick func(*Client)
	// OnPoses receives each recorded pose sample. There are ten a second.
	OnPoses func(Tick, []Pose)
	// OnRenderFrame receives poses that are interpolated from the samples, FrameRate times per
	// second of the match. It runs up to 0.1 s of the match behind the other callbacks.
	OnRenderFrame func(RenderFrame)
	// FrameRate is in Hz, up to MaxPlaybackFrameRate. 0 selects the tick rate.
	FrameRate float64
}

// RenderFrame is the pose of every entity with a body at one instant of a recording.
type RenderFrame struct {
	// Seconds is the time since the first recorded tick.
	Seconds float64
	// Tick is the fractional tick number. At a whole number, Poses are those after that tick.
	Tick  float64
	Poses []Pose
}

// Replay is the result of playing a recording.
type Replay struct {
	FirstTick, LastTick Tick
	Ticks, PoseSamples  int
	// CutShort is set if the file is truncated, as after a crash.
	CutShort bool
	// Simulated is set if the match was resimulated. The remaining fields are valid only then.
	Simulated bool
	// Differs is set if a resimulated tick does not match its checksum. FirstDifference is the first such tick.
	Differs         bool
	FirstDifference Tick
	// Hash is the hash of the world after LastTick.
	Hash uint64
}

// Play reads the whole recording, and resimulates it under rules. If rules is nil, or the recording
// is from another SimulationVersion, it does not resimulate, and calls every callback but OnTick.
// Any other difference in the rules is a *[MismatchError].
func (r *Recording) Play(rules *Rules, playback Playback) (Replay, error) {
	if r.isPlayed {
		return Replay{}, errors.New("predict: Recording.Play: the recording has been played; open it again")
	}
	player, err := r.newPlayer(rules, playback)
	if err != nil {
		return Replay{}, err
	}
	r.isPlayed = true
	result, err := player.Play(r.reader)
	return Replay(result), err
}

// newPlayer sets up the stages that the callbacks need.
func (r *Recording) newPlayer(rules *Rules, playback Playback) (p *recording.Player, err error) {
	header, frameRate := &r.reader.Header, cmp.Or(playback.FrameRate, float64(r.TickRate()))
	if !(frameRate > 0 && frameRate <= MaxPlaybackFrameRate) {
		return nil, fmt.Errorf("predict: Recording.Play: FrameRate is %v, outside [0, %d]", frameRate, MaxPlaybackFrameRate)
	}
	var poses []Pose
	convertPoses := func(recordedPoses []recording.Pose) []Pose {
		poses = poses[:0]
		for _, pose := range recordedPoses {
			poses = append(poses, Pose(pose))
		}
		return poses
	}
	p = &recording.Player{OnRecord: playback.OnRecord}
	if rules != nil && r.SimulationVersion() == SimulationVersion {
		if p.Simulator, err = newResimulator(rules, header, playback.OnTick); err != nil {
			return nil, err
		}
	}
	if playback.OnPoses != nil {
		p.OnPoses = func(tick Tick, poses []recording.Pose) { playback.OnPoses(tick, convertPoses(poses)) }
	}
	if playback.OnRecord != nil || playback.OnRenderFrame != nil {
		schema, err := r.Schema(rules)
		if err != nil {
			return nil, err
		}
		p.Decoder = recording.NewDecoder(header.Format, schema)
	}
	if playback.OnRenderFrame != nil {
		p.Interpolator = recording.NewInterpolator(header, frameRate, func(seconds, tick float64, poses []recording.Pose) {
			playback.OnRenderFrame(RenderFrame{seconds, tick, convertPoses(poses)})
		})
	}
	return p, nil
}

// resimulator feeds a recording's frames to a client, in place of packets.
type resimulator struct {
	client *Client
	layout *wire.Layout
	onTick func(*Client)
}

func newResimulator(rules *Rules, header *recording.Header, onTick func(*Client)) (recording.Simulator, error) {
	client, err := newClient(rules, rules.ClientSettings(), simulation.Playback)
	if err != nil {
		return nil, err
	}
	if err := header.CheckFingerprint(rules.set.RecordingFingerprint()); err != nil {
		return nil, exportMismatch(err)
	}
	client.sim.Seed = header.Seed
	return &resimulator{client, client.sim.WireLayout(), onTick}, nil
}

func (r *resimulator) PlayFrame(frame *wire.Frame) (hasDiverged bool, err error) {
	c := r.client
	if err := recording.ValidateFrame(frame, r.layout, &c.sim.Entities); err != nil {
		return false, err
	}
	c.predictor.PlayFrame(frame)
	if r.onTick != nil {
		defer c.sim.Callbacks.Exit(c.sim.Callbacks.Enter(callback.OnTick))
		r.onTick(c)
	}
	return c.predictor.Stats().Divergences > 0, nil
}

func (r *resimulator) Hashes() (all, exact uint64) { return r.client.Hash(), r.client.sim.ExactHash() }
