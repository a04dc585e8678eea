package clib_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/vehicles"
)

// clientFrame is a client's time, input and received packets in one rendered frame.
type clientFrame struct {
	seconds float64
	input   vehicles.Input
	packets [][]byte
}

func (f clientFrame) now() time.Duration { return time.Duration(f.seconds * float64(time.Second)) }

// goClient makes the same calls in Go as testdata/frames.c makes through the C library.
type goClient struct {
	*predict.Client
	game      *game.Game
	ids       []predict.EntityID
	poses     []predict.Pose
	telemetry [32]vehicles.Telemetry
	states    [32]game.Racer
}

func newGoClient(description []byte) *goClient {
	g := must.Get(game.Parse(description))
	return &goClient{Client: must.Get(predict.NewClient(g.Rules, g.Rules.ClientSettings())), game: g}
}

func (c *goClient) playFrame(f clientFrame, send func([]byte)) {
	for _, packet := range f.packets {
		must.Do(c.Receive(f.now(), packet))
	}
	if c.ids = c.Driving(c.ids[:0]); len(c.ids) == 1 {
		must.Do(c.game.SetInput(c.Client, c.ids[0], f.input))
	}
	must.Do(c.Advance(f.now(), send))
	c.Draw(f.now())
	c.poses = c.DrawnPoses(c.poses[:0])
	for i := range c.poses {
		c.telemetry[i] = must.Get(must.Get(vehicles.CarOf(c.Body(c.poses[i].ID))).Telemetry())
		c.states[i] = must.Get(c.game.Vehicles.State(c.Client, c.poses[i].ID))
	}
}

// recordFrames simulates one player and 31 server bots on the default link, and returns the player's frames.
func recordFrames(frameCount int) (description []byte, frames []clientFrame) {
	config := race.DefaultConfig()
	match := must.Get(must.Get(game.NewCourse(config.Setup)).NewMatch())
	match.Server = must.Get(predict.NewServer(match.Rules, match.ServerSettings()))
	for i := range config.Cars {
		must.Get(match.SpawnVehicle(true, uint64(i)))
	}
	must.Do(match.Server.Connect(1))
	must.Do(match.AssignDriver(32, 1))
	description = must.Get(config.EncodeDescription())
	client, bot := newGoClient(description), match.NewBotController(1)
	uplink, downlink := must.Get(transport.NewLink(config.Link, 1)), must.Get(transport.NewLink(config.Link, 2))
	for i := range frameCount {
		f := clientFrame{seconds: float64(i) / 60}
		uplink.Deliver(f.now(), func(_ time.Duration, packet []byte) { must.Do(match.Server.Receive(1, packet)) })
		must.Do(match.Server.Advance(f.now(), func(_ predict.ClientID, packet []byte) { downlink.Send(f.now(), packet) }))
		downlink.Deliver(f.now(), func(_ time.Duration, packet []byte) { f.packets = append(f.packets, slices.Clone(packet)) })
		if ownState, err := client.Body(32).State(); err == nil {
			f.input = bot.ComputeInput(1.0/60, &ownState, nil)
		}
		client.playFrame(f, func(packet []byte) { uplink.Send(f.now(), packet) })
		frames = append(frames, f)
	}
	return description, frames
}

// encodeScript encodes description and then, for each frame, its time, its input, its packets and an
// empty packet. The description and each packet have a 32-bit length prefix.
func encodeScript(description []byte, frames []clientFrame) []byte {
	appendWithLength := func(buffer, data []byte) []byte {
		return append(binary.NativeEndian.AppendUint32(buffer, uint32(len(data))), data...)
	}
	script := appendWithLength(nil, description)
	for _, f := range frames {
		script = must.Get(binary.Append(must.Get(binary.Append(script, binary.NativeEndian, f.seconds)), binary.NativeEndian, f.input))
		for _, packet := range f.packets {
			script = appendWithLength(script, packet)
		}
		script = appendWithLength(script, nil)
	}
	return script
}

// newFrameComparison returns a function that plays the same frames through Go and through C, checks
// that the results are equal, and returns both durations.
func newFrameComparison(t testing.TB, library *libraryFixture, frameCount int) func() (goDuration, cDuration time.Duration) {
	library.compile("gcc", "testdata/frames.c")
	description, frames := recordFrames(frameCount)
	script := encodeScript(description, frames)
	return func() (goDuration, cDuration time.Duration) {
		client := newGoClient(description)
		start := time.Now()
		for _, f := range frames {
			client.playFrame(f, func([]byte) {})
		}
		goDuration = time.Since(start)
		var lastPoseX float64
		must.Get(fmt.Sscan(library.runWithInput(bytes.NewReader(script), library.path("program")), &cDuration, &lastPoseX))
		require.InDelta(t, client.poses[31].Position[0], lastPoseX, 0, "the final positions must be identical")
		return goDuration, cDuration
	}
}

func TestCustomTransport(t *testing.T) {
	t.Parallel()
	library := buildLibrary(t, "../cmd/libslipstream", "slipstream", "c-shared")
	newFrameComparison(t, library, 300)()

	library.compile("gcc", "testdata/random_calls.c")
	require.Empty(t, library.runWithInput(bytes.NewReader(encodeScript(recordFrames(200))), library.path("program")))
}

func BenchmarkFrame(b *testing.B) {
	const frameCount = 3600
	compare := newFrameComparison(b, buildLibrary(b, "../cmd/libslipstream", "slipstream", "c-shared"), frameCount)
	var ratios []float64
	var goTotal, cTotal time.Duration
	for b.Loop() {
		goDuration, cDuration := compare()
		goTotal, cTotal, ratios = goTotal+goDuration, cTotal+cDuration, append(ratios, float64(cDuration)/float64(goDuration))
	}
	slices.Sort(ratios)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(goTotal)/float64(b.N*frameCount), "ns/Go-frame")
	b.ReportMetric(float64(cTotal)/float64(b.N*frameCount), "ns/C-frame")
	b.ReportMetric(ratios[len(ratios)/2], "C/Go")
}
