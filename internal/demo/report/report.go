// Package report renders the metrics of a race or a load test as one self-contained HTML page with no scripts.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/metrics"
	"github.com/slipstream/slipstream/predict"
)

//go:embed report.html
var templateSource string

var pageTemplate = template.Must(template.New("report").Parse(templateSource))

// Run is the input of a report. Its strings may be untrusted, since the template escapes them.
type Run struct {
	Title, Command string
	// Summary is a headline, an empty line, and then preformatted text.
	Summary  string
	Course   *game.Course
	Metrics  metrics.Summary
	Timeline metrics.Timeline
}

// templateData is the data of report.html.
type templateData struct {
	Title, Command    string
	Headline, Details string
	Tiles             []tile
	Map               courseMap
	CauseLegend       []legendEntry
	Charts            []chart
}

// tile displays one metric at the top of the page.
type tile struct{ Label, Value, Unit string }

// These colours are from the Okabe-Ito palette, which colour-blind readers can distinguish.
const (
	orange, skyBlue, green, blue, red, purple = "#e69f00", "#56b4e9", "#009e73", "#0072b2", "#d55e00", "#cc79a7"
)

var causeColours = [...]string{
	predict.OwnInputMissed: orange, predict.GuessedWrong: blue, predict.ServerChange: green, predict.SkippedTicks: purple, predict.Diverged: red,
}

// IsReport reports whether r starts as the pages from [Write] do, in this or an earlier release.
func IsReport(r io.Reader) bool {
	const maxHeadBytes = 1024
	head, err := io.ReadAll(io.LimitReader(r, maxHeadBytes))
	return err == nil && strings.HasPrefix(strings.TrimSpace(string(head)), "<!doctype html>") && strings.Contains(string(head), "<title>Slipstream: ")
}

// Write writes the report of run to out.
func Write(out io.Writer, run Run) error {
	data := templateData{
		Title: run.Title, Command: run.Command, Tiles: buildTiles(run.Metrics), Map: newCourseMap(run.Course, run.Timeline),
		Charts: append(buildCorrectionCharts(run.Timeline), buildLineCharts(run.Timeline)...),
	}
	data.Headline, data.Details, _ = strings.Cut(run.Summary, "\n\n")
	for cause, colour := range causeColours {
		data.CauseLegend = append(data.CauseLegend, legendEntry{predict.Cause(cause).String(), colour})
	}
	return pageTemplate.Execute(out, data)
}

func buildTiles(summary metrics.Summary) []tile {
	return []tile{
		newTile("Inputs missed", "%.3f", metrics.Scale(summary.InputsMissedFraction, 100), "%"),
		newTile("Own error, p99", "%.3f", summary.OwnErrorP99, "m"),
		newTile("Rival error, p99", "%.3f", summary.RivalErrorP99, "m"),
		{Label: "Divergences", Value: fmt.Sprint(summary.Divergences)},
		newTile("Down, a player", "%.1f", summary.KbpsDown, "kbit/s"),
		newTile("Server tick, p99", "%.0f", summary.ServerTickP99, "µs"),
	}
}

func newTile(label, format string, value *float64, unit string) tile {
	if value == nil {
		unit = ""
	}
	return tile{label, metrics.FormatValue(format, value), unit}
}

func buildCorrectionCharts(timeline metrics.Timeline) []chart {
	var seriesByCause []series
	for cause, colour := range causeColours {
		selectCount := func(point metrics.TimelinePoint) *float64 { return new(float64(point.Corrections[cause])) }
		seriesByCause = append(seriesByCause, newSeries(timeline, "", colour, selectCount))
	}
	return []chart{newScatterChart("Size of corrections, m", timeline), newStackedBarChart("Corrections a second, on all clients", seriesByCause)}
}

func buildLineCharts(timeline metrics.Timeline) []chart {
	type point = metrics.TimelinePoint
	newDurationSeries := func(unit time.Duration, name, colour string, selectNanoseconds metricSelector) series {
		return newSeries(timeline, name, colour, func(p point) *float64 { return metrics.Scale(selectNanoseconds(p), 1/float64(unit)) })
	}
	return []chart{
		newLineChart("Round trip against lead, ms",
			newDurationSeries(time.Millisecond, "round trip", blue, func(p point) *float64 { return p.RoundTrip }),
			newDurationSeries(time.Millisecond, "client ahead of server", orange, func(p point) *float64 { return p.ClientLead }),
			newDurationSeries(time.Millisecond, "inputs early by", green, func(p point) *float64 { return p.InputLead })),
		newLineChart("Server tick, µs",
			newDurationSeries(time.Microsecond, "longest", skyBlue, func(p point) *float64 { return p.MaxTickTime }),
			newDurationSeries(time.Microsecond, "mean", blue, func(p point) *float64 { return p.MeanTickTime })),
		newLineChart("Bandwidth of a player, kbit/s",
			newSeries(timeline, "down", blue, func(p point) *float64 { return p.KbpsDown }),
			newSeries(timeline, "up", orange, func(p point) *float64 { return p.KbpsUp })),
		newLineChart("Inputs missed, %",
			newSeries(timeline, "", orange, func(p point) *float64 { return metrics.Scale(p.InputsMissedFraction, 100) })),
	}
}
