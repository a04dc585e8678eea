package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/slipstream/slipstream/internal/demo/metrics"
)

// output is the destination of a command's results (stdout), and of its progress and logs (stderr).
type output struct {
	stdout, stderr io.Writer
	json           bool
	args           []string // The command line, which a report shows.
}

// printResult writes result to stdout if --json is set, and summary otherwise.
func printResult[R any](out *output, result R, summary string) error {
	if !out.json {
		_, err := io.WriteString(out.stdout, summary)
		return err
	}
	return writeJSON(out.stdout, result)
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// startProgressBar shows the elapsed part of total, if stderr is a terminal.
func (out *output) startProgressBar(label string, total time.Duration) (setElapsed func(time.Duration), finish func()) {
	if !out.isTerminal() {
		return func(time.Duration) {}, func() {}
	}
	bar := progressbar.NewOptions(int(total/time.Second)+1, progressbar.OptionSetWriter(out.stderr),
		progressbar.OptionSetDescription(label), progressbar.OptionClearOnFinish())
	// A failure to draw the bar must not fail the command.
	return func(elapsed time.Duration) { _ = bar.Set(int(elapsed / time.Second)) }, func() { _ = bar.Finish() }
}

// newLogger logs to stderr, as text on a terminal and as JSON lines otherwise.
func (out *output) newLogger(level slog.Level) *slog.Logger {
	if out.isTerminal() {
		return slog.New(slog.NewTextHandler(out.stderr, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewJSONHandler(out.stderr, &slog.HandlerOptions{Level: level}))
}

func (out *output) isTerminal() bool {
	file, ok := out.stderr.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// summaryBuilder formats the labelled lines of a text summary.
type summaryBuilder struct{ strings.Builder }

func (s *summaryBuilder) addLine(label, text string) {
	fmt.Fprintf(&s.Builder, "  %-12s %s\n", label, text)
}

func (s *summaryBuilder) addFigures(f metrics.Summary) {
	format := metrics.FormatValue[float64]
	s.addLine("inputs", fmt.Sprintf("%d missed (%s), %d fallback ticks; mean wait %s",
		f.InputsMissed, format("%.3f%%", metrics.Scale(f.InputsMissedFraction, 100)), f.FallbackTicks, format("%.1f ticks", f.InputWaitTicks)))
	s.addLine("corrections", fmt.Sprintf("%d of players' own vehicles; %d divergences, %d resyncs", f.Corrections, f.Divergences, f.Resyncs))
	s.addLine("error, p99", fmt.Sprintf("own vehicle %s, rivals %s", format("%.3f m", f.OwnErrorP99), format("%.3f m", f.RivalErrorP99)))
	s.addLine("per player", fmt.Sprintf("down %s, up %s, largest packet %s, relevant vehicles %s", format("%.1f kbit/s", f.KbpsDown),
		format("%.1f kbit/s", f.KbpsUp), metrics.FormatValue("%d bytes", f.PacketMaxBytes), format("%.1f", f.InViewMean)))
	s.addLine("round trip", fmt.Sprintf("median %s, p99 %s", format("%.1f ms", f.RoundTripP50), format("%.1f ms", f.RoundTripP99)))
	s.addLine("server tick", fmt.Sprintf("median %s, p99 %s, maximum %s", format("%.0f us", f.ServerTickP50), format("%.0f us", f.ServerTickP99), format("%.0f us", f.ServerTickMax)))
	s.addLine("client frame", fmt.Sprintf("median %s, p99 %s", format("%.0f us", f.ClientFrameP50), format("%.0f us", f.ClientFrameP99)))
}
