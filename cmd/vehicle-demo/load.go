package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/internal/demo/report"
)

type loadCommand struct {
	Clients  int           `default:"32" help:"The number of bot clients, each with its own socket."`
	PerRoom  int           `default:"32" help:"The number of clients in each room."`
	Duration time.Duration `default:"30s" help:"The length of the test, in real time."`
	Stay     time.Duration `default:"0" help:"The mean session length, after which a client leaves and a new one joins. Default: unlimited."`
	Seed     uint64        `default:"1" help:"The random seed of the bots."`
	reportFlag
	serverFlags
	setupFlags `group:"The server that is started without --server"`
	linkFlags  `kong:"set='rtt=0s',set='jitter=0s',set='loss=0'"`
	thresholds `group:"Thresholds (exit status 2 if one is violated)"`
}

type thresholds struct {
	MinConnected    *int           `placeholder:"N" help:"The minimum number of clients that connect. Default: all."`
	MaxLateShare    *float64       `placeholder:"FRACTION" help:"The maximum fraction of server ticks that are late."`
	MaxMissedShare  *float64       `placeholder:"FRACTION" help:"The maximum fraction of inputs that are missed."`
	MaxTickP99      *time.Duration `name:"max-tick-p99" placeholder:"TIME" help:"The maximum 99th percentile of a room's tick time."`
	MaxRoundTripP99 *time.Duration `name:"max-round-trip-p99" placeholder:"TIME" help:"The maximum 99th percentile of the round-trip time that clients measure."`
	MaxDivergences  *int           `placeholder:"N" help:"The maximum number of checksum mismatches."`
	MaxFailures     *int           `placeholder:"N" help:"The maximum number of rejected joins and unexpected disconnects."`
}

var errThreshold = errors.New("threshold violated")

// appendViolation appends a message if a limit is set, and value exceeds it or has no samples.
func appendViolation[N ~int | ~int64 | ~float64](violations []string, name string, value *float64, limit *N) []string {
	switch {
	case limit == nil:
	case value == nil:
		return append(violations, name+" has no samples")
	case cmp.Compare(N(*value), *limit) > 0:
		return append(violations, fmt.Sprintf("%s is %v, above %v", name, N(*value), *limit))
	}
	return violations
}

func (t *thresholds) check(r live.LoadResult, clientCount int) error {
	var violations []string
	if minConnected := *cmp.Or(t.MinConnected, &clientCount); r.ClientsConnected < minConnected {
		violations = append(violations, fmt.Sprintf("%d clients connected, expected at least %d", r.ClientsConnected, minConnected))
	}
	failureCount := 0
	for _, count := range r.Failures {
		failureCount += count
	}
	violations = appendViolation(violations, "the fraction of late ticks", r.LateTicksFraction, t.MaxLateShare)
	violations = appendViolation(violations, "the fraction of missed inputs", r.InputsMissedFraction, t.MaxMissedShare)
	violations = appendViolation(violations, "the p99 tick time", metrics.Scale(r.ServerTickP99, float64(time.Microsecond)), t.MaxTickP99)
	violations = appendViolation(violations, "the p99 round-trip time", metrics.Scale(r.RoundTripP99, float64(time.Millisecond)), t.MaxRoundTripP99)
	violations = appendViolation(violations, "the divergence count", new(float64(r.Divergences)), t.MaxDivergences)
	violations = appendViolation(violations, "the failure count", new(float64(failureCount)), t.MaxFailures)
	if len(violations) > 0 {
		return fmt.Errorf("%w: %s", errThreshold, strings.Join(violations, "; "))
	}
	return nil
}

func (l *loadCommand) Run(ctx context.Context, out *output) error {
	setup, setupErr := l.loadSetup()
	link, linkErr := l.loadConditions()
	server, serverErr := l.resolveServer(false)
	config := live.LoadConfig{
		Server: server, Setup: setup, Clients: l.Clients, ClientsPerRoom: l.PerRoom, Duration: l.Duration, MeanSessionDuration: l.Stay, Seed: l.Seed, Link: link,
		Log: out.newLogger(slog.LevelWarn),
	}
	inputs := append(l.inputPaths(), flagPath{"--trace", l.Trace}, flagPath{"--key", l.Key}, flagPath{"--ca", l.CA})
	if err := cmp.Or(setupErr, linkErr, serverErr, config.Validate(), out.checkOutputFiles(inputs, l.reportFile())); err != nil {
		return err
	}
	ctx, stop := withShutdownSignal(ctx)
	defer stop()
	var finish func()
	config.Progress, finish = out.startProgressBar("loading", l.Duration)
	result, err := live.RunLoadTest(ctx, config)
	if finish(); err != nil {
		return err
	}
	summary := formatLoadSummary(config, result)
	reportRun := report.Run{Title: "Load test", Summary: summary, Course: result.Course, Metrics: result.Summary, Timeline: result.Timeline}
	return cmp.Or(printResult(out, result, summary), l.writeReport(out, reportRun), l.check(result, l.Clients))
}

func formatLoadSummary(config live.LoadConfig, r live.LoadResult) string {
	var s summaryBuilder
	fmt.Fprintf(&s.Builder, "%d of %d clients connected, and raced for %d s %s, on %s.\n\n", r.ClientsConnected, config.Clients, len(r.Timeline.Seconds), formatCourse(r.Course.Setup), r.SIMD)
	s.addLine("joins", fmt.Sprintf("%d; join time median %.0f ms, p99 %.0f ms", r.Joins, r.JoinP50, r.JoinP99))
	for _, cause := range slices.Sorted(maps.Keys(r.Failures)) {
		s.addLine("failures", fmt.Sprintf("%d with reason %s", r.Failures[cause], cause))
	}
	s.addLine("ticks", fmt.Sprintf("%d; late %s, skipped %d", r.Ticks, metrics.FormatValue("%.2f%%", metrics.Scale(r.LateTicksFraction, 100)), r.SkippedTicks))
	s.addFigures(r.Summary)
	return s.String()
}
