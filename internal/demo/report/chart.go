package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/demo/metrics"
)

// The bounds of a chart's plot area, in SVG units.
const (
	plotLeft, plotRight = 46.0, 510.0
	plotTop, plotBottom = 10.0, 180.0
)

const noCorrectionsText = "There were none."

// chart is a plot of values against time, laid out in SVG units.
type chart struct {
	Title          string
	Legend         []legendEntry
	XTicks, YTicks []axisTick
	Lines, Bars    []shape
	Markers        []marker
	EmptyText      string // EmptyText is shown if there is nothing to plot.

	// The X axis runs from 0 to durationSeconds, and the Y axis from minValue to maxValue.
	durationSeconds, minValue, maxValue float64
}

type legendEntry struct{ Name, Colour string }

// shape is an SVG polyline or path. Geometry is its points or d attribute.
type shape struct{ Geometry, Colour string }

type axisTick struct {
	Position float64
	Label    string
}

// marker is the circle that represents one correction.
type marker struct {
	X, Y, Radius float64
	Colour       string
	IsOwn        bool // IsOwn is true for a correction of a player's own vehicle.
}

// chooseTickStep returns the smallest step of the form 1, 2 or 5 times a power of ten that divides
// span into at most maxSteps intervals.
func chooseTickStep(span, maxSteps float64) float64 {
	for power := 1e-4; ; power *= 10 {
		for _, factor := range [...]float64{1, 2, 5} {
			if span <= factor*power*maxSteps {
				return factor * power
			}
		}
	}
}

func formatLabel(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }

// newChart returns a chart that has only axes. The range of values is extended to whole tick steps.
func newChart(title string, durationSeconds, minValue, maxValue float64) chart {
	if maxValue == minValue {
		maxValue++
	}
	valueStep := chooseTickStep(maxValue-minValue, 4)
	firstTick, lastTick := math.Floor(minValue/valueStep), math.Ceil(maxValue/valueStep)
	c := chart{Title: title, durationSeconds: max(durationSeconds, 1), minValue: exact.Mul(firstTick, valueStep), maxValue: exact.Mul(lastTick, valueStep)}
	for tick := firstTick; tick <= lastTick; tick++ {
		c.YTicks = append(c.YTicks, axisTick{c.valueToY(exact.Mul(tick, valueStep)), formatLabel(tick * valueStep)})
	}
	timeStep := max(chooseTickStep(c.durationSeconds, 8), 1)
	for seconds := 0.0; seconds <= c.durationSeconds; seconds += timeStep {
		c.XTicks = append(c.XTicks, axisTick{c.timeToX(seconds), formatLabel(seconds) + " s"})
	}
	return c
}

func (c *chart) timeToX(seconds float64) float64 {
	return exact.Lerp(plotLeft, plotRight, seconds/c.durationSeconds)
}

// indexToX converts a fractional index into s.values. A whole number is the start of an interval.
func (c *chart) indexToX(s series, index float64) float64 {
	return c.timeToX(s.durationSeconds * index / float64(len(s.values)))
}

func (c *chart) valueToY(value float64) float64 {
	return exact.Lerp(plotBottom, plotTop, (value-c.minValue)/(c.maxValue-c.minValue))
}

func newLineChart(title string, allSeries ...series) chart {
	var minValue, maxValue float64
	for _, s := range allSeries {
		for _, value := range s.values[s.firstPlottedIndex():] {
			if !math.IsNaN(value) {
				minValue, maxValue = min(minValue, value), max(maxValue, value)
			}
		}
	}
	c := newChart(title, allSeries[0].durationSeconds, minValue, maxValue)
	for _, s := range allSeries {
		startsLine := true
		for i := s.firstPlottedIndex(); i < len(s.values); i++ {
			if math.IsNaN(s.values[i]) { // An interval with no samples is a gap in the line.
				startsLine = true
				continue
			}
			if startsLine {
				c.Lines, startsLine = append(c.Lines, shape{Colour: s.Colour}), false
			}
			c.Lines[len(c.Lines)-1].Geometry += fmt.Sprintf(" %.1f,%.1f", c.indexToX(s, float64(i)+0.5), c.valueToY(s.values[i]))
		}
		if s.Name != "" {
			c.Legend = append(c.Legend, s.legendEntry)
		}
	}
	if len(c.Lines) == 0 {
		c.EmptyText = "No samples."
	}
	return c
}

// newStackedBarChart stacks series of correction counts, with the first at the bottom.
func newStackedBarChart(title string, allSeries []series) chart {
	stackHeights := make([]float64, len(allSeries[0].values))
	for _, s := range allSeries {
		for i, value := range s.values {
			stackHeights[i] += value
		}
	}
	maxHeight := slices.Max(append(stackHeights, 0))
	c := newChart(title, allSeries[0].durationSeconds, 0, maxHeight)
	if maxHeight == 0 {
		c.EmptyText = noCorrectionsText
	}
	for _, s := range slices.Backward(allSeries) {
		var path strings.Builder
		for i, value := range s.values {
			if value > 0 {
				left, right := c.indexToX(s, float64(i)+0.08), c.indexToX(s, float64(i)+0.92)
				top, bottom := c.valueToY(stackHeights[i]), c.valueToY(stackHeights[i]-value)
				fmt.Fprintf(&path, "M%.1f %.1fH%.1fV%.1fH%.1fz", left, top, right, bottom, left)
			}
			stackHeights[i] -= value
		}
		c.Bars = append(c.Bars, shape{path.String(), s.Colour})
	}
	return c
}

// approximateLog2 is a piecewise-linear approximation of log2(value) + 2. Unlike math.Log2, it
// gives the same result on every CPU.
func approximateLog2(value float64) float64 {
	fraction, exponent := math.Frexp(value)
	return float64(exponent) + fraction + fraction
}

// newScatterChart plots the magnitude of each correction. The Y axis is logarithmic, because the
// corrections of one server stall are orders of magnitude larger than the others.
func newScatterChart(title string, timeline metrics.Timeline) chart {
	const minMagnitude = 0.001 // m
	maxMagnitude := 100 * minMagnitude
	forEachCorrection(timeline, func(correction metrics.CorrectionSample, _ bool) {
		maxMagnitude = max(maxMagnitude, correction.Magnitude)
	})
	decades := []float64{minMagnitude}
	for decades[len(decades)-1] < maxMagnitude {
		decades = append(decades, 10*decades[len(decades)-1])
	}
	c := newChart(title, float64(len(timeline.Seconds)), 0, 1)
	c.minValue, c.maxValue, c.YTicks = approximateLog2(minMagnitude), approximateLog2(decades[len(decades)-1]), nil
	for _, decade := range decades {
		c.YTicks = append(c.YTicks, axisTick{c.valueToY(approximateLog2(decade)), formatLabel(decade)})
	}
	forEachCorrection(timeline, func(correction metrics.CorrectionSample, isOwn bool) {
		c.Markers = append(c.Markers, marker{
			X: c.timeToX(correction.Time.Seconds()), Y: c.valueToY(approximateLog2(max(correction.Magnitude, minMagnitude))),
			Radius: 2.2, Colour: causeColours[correction.Cause], IsOwn: isOwn,
		})
	})
	if len(c.Markers) == 0 {
		c.EmptyText = noCorrectionsText
	}
	return c
}
