package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/predict/recorded"
	"github.com/slipstream/slipstream/simd"
)

type replayCommand struct {
	File       string   `arg:"" help:"A recording from race --record, of this or any earlier release."`
	Records    bool     `help:"Print each tick's inputs, events, edits and states as JSON lines." xor:"records"`
	FPS        *float64 `help:"Print interpolated poses at this frame rate as JSON lines." placeholder:"HZ" xor:"fps"`
	Attachment string   `help:"Print only this attachment, such as tuning.toml." placeholder:"NAME" xor:"records,fps"`
}

type replayResult struct {
	SIMD               string        `json:"simd"`
	SimulationVersion  int           `json:"simulation_version"`
	Ticks              int           `json:"ticks"`
	LastTick           predict.Tick  `json:"last_tick"`
	PoseSamples        int           `json:"pose_samples"`
	CutShort           bool          `json:"cut_short"`
	Verified           bool          `json:"verified"`
	FirstDifferingTick *predict.Tick `json:"first_differing_tick"`
	StateHash          string        `json:"state_hash,omitempty"`
}

// replayLine is one line of the output of --records and --fps. Exactly one field is set.
type replayLine struct {
	Header  *replayHeader  `json:"header,omitempty"`
	Record  *recorded.Tick `json:"record,omitempty"`
	Frame   *replayFrame   `json:"frame,omitempty"`
	Summary *replayResult  `json:"summary,omitempty"`
}

type replayHeader struct {
	Format            int             `json:"format"`
	SimulationVersion int             `json:"simulation_version"`
	TickRate          int             `json:"tick_rate"`
	Seed              uint64          `json:"seed,string"`
	Attachments       []string        `json:"attachments"`
	Schema            recorded.Schema `json:"schema"`
}

type replayFrame struct {
	Seconds float64      `json:"seconds"`
	Tick    float64      `json:"tick"`
	Poses   []replayPose `json:"poses"`
}

type replayPose struct {
	ID       predict.EntityID `json:"id"`
	Position [3]float64       `json:"position"`
	Rotation [4]float64       `json:"rotation"` // W, X, Y, Z
}

// lineWriter writes JSON lines, and keeps the first error.
type lineWriter struct {
	encoder *json.Encoder
	err     error
}

func (w *lineWriter) writeLine(line replayLine) {
	if w.err == nil {
		w.err = w.encoder.Encode(line)
	}
}

func (w *lineWriter) writeFrame(frame predict.RenderFrame) {
	poses := make([]replayPose, len(frame.Poses))
	for i, pose := range frame.Poses {
		q := pose.Rotation
		poses[i] = replayPose{pose.ID, pose.Position, [4]float64{q.W, q.V[0], q.V[1], q.V[2]}}
	}
	w.writeLine(replayLine{Frame: &replayFrame{frame.Seconds, frame.Tick, poses}})
}

func (c *replayCommand) Run(out *output) error {
	if c.FPS != nil && !(*c.FPS > 0 && *c.FPS <= predict.MaxPlaybackFrameRate) {
		return fmt.Errorf("--fps is %v; it must be above 0 and at most %d", *c.FPS, predict.MaxPlaybackFrameRate)
	}
	_, err := readFile(c.File, func(in io.Reader) (*predict.Recording, error) {
		recording, err := predict.OpenRecording(in)
		if err != nil {
			return nil, err
		}
		if c.Attachment != "" {
			return recording, c.printAttachment(out, recording)
		}
		return recording, c.replayRecording(out, recording)
	})
	return err
}

func (c *replayCommand) printAttachment(out *output, recording *predict.Recording) error {
	data := recording.Attachment(c.Attachment)
	if data == nil {
		return fmt.Errorf("there is no attachment %q; the recording has %q", c.Attachment, recording.AttachmentNames())
	}
	_, err := out.stdout.Write(data)
	return err
}

func (c *replayCommand) replayRecording(out *output, recording *predict.Recording) error {
	rules, err := race.BuildRules(recording)
	if err != nil {
		return err
	}
	var result replayResult
	if c.Records || c.FPS != nil {
		result, err = c.printLines(out.stdout, recording, rules)
	} else if result, err = playRecording(recording, rules, predict.Playback{}); err == nil {
		err = printResult(out, result, result.formatSummary())
	}
	if err == nil && result.FirstDifferingTick != nil {
		return fmt.Errorf("tick %d is the first that differs from the recording", *result.FirstDifferingTick)
	}
	return err
}

func (c *replayCommand) printLines(stdout io.Writer, recording *predict.Recording, rules *predict.Rules) (replayResult, error) {
	schema, err := recording.Schema(rules)
	if err != nil {
		return replayResult{}, err
	}
	buffer := bufio.NewWriter(stdout)
	lines := lineWriter{encoder: json.NewEncoder(buffer)}
	lines.writeLine(replayLine{Header: &replayHeader{
		recording.Format(), recording.SimulationVersion(), recording.TickRate(), recording.Seed(), recording.AttachmentNames(), schema,
	}})
	var playback predict.Playback
	if c.Records {
		playback.OnRecord = func(tick *recorded.Tick) { lines.writeLine(replayLine{Record: tick}) }
	}
	if c.FPS != nil {
		playback.FrameRate, playback.OnRenderFrame = *c.FPS, lines.writeFrame
	}
	result, err := playRecording(recording, rules, playback)
	if err == nil {
		lines.writeLine(replayLine{Summary: &result})
	}
	return result, cmp.Or(err, lines.err, buffer.Flush())
}

func playRecording(recording *predict.Recording, rules *predict.Rules, playback predict.Playback) (replayResult, error) {
	replay, err := recording.Play(rules, playback)
	result := replayResult{
		SIMD: simd.Active().String(), SimulationVersion: recording.SimulationVersion(), Ticks: replay.Ticks, LastTick: replay.LastTick,
		PoseSamples: replay.PoseSamples, CutShort: replay.CutShort, Verified: replay.Simulated && !replay.Differs && replay.Ticks > 0,
	}
	if replay.Simulated {
		result.StateHash = benchscene.FormatHash(replay.Hash)
	}
	if replay.Differs {
		result.FirstDifferingTick = &replay.FirstDifference
	}
	return result, err
}

func (r *replayResult) formatSummary() string {
	summary := fmt.Sprintf("%d ticks, %d pose samples.\n", r.Ticks, r.PoseSamples)
	if r.CutShort {
		summary += "The file is truncated; these results cover the ticks that it has.\n"
	}
	switch {
	case r.StateHash == "":
		summary += fmt.Sprintf("It cannot be verified: it is from simulation version %d, and this is version %d.\n", r.SimulationVersion, predict.SimulationVersion)
		summary += "--records prints its inputs, events, edits and states, and --fps its poses.\n"
	case r.Verified:
		summary += fmt.Sprintf("Resimulated on %s, every tick matches. State hash %s.\n", r.SIMD, r.StateHash)
	}
	return summary
}
