package main

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// replaceSection replaces the text between the lines <!-- begin NAME --> and <!-- end NAME --> of document.
func replaceSection(document, name, content string) (string, error) {
	beginMarker, endMarker := "<!-- begin "+name+" -->", "<!-- end "+name+" -->"
	before, remainder, _ := strings.Cut(document, beginMarker)
	previousContent, after, found := strings.Cut(remainder, endMarker)
	if !found || strings.Contains(previousContent, "<!-- ") {
		return "", fmt.Errorf("%s must contain %s and then %s, with no other marker between them", documentPath, beginMarker, endMarker)
	}
	return before + beginMarker + "\n\n" + content + "\n" + endMarker + after, nil
}

// formatTable returns a Markdown table whose header is rows[0]. Every column but the first is right-aligned.
func formatTable(rows [][]string) string {
	var text strings.Builder
	for i, cells := range rows {
		text.WriteString("| " + strings.Join(cells, " | ") + " |\n")
		if i == 0 {
			text.WriteString("|---|" + strings.Repeat("--:|", len(cells)-1) + "\n")
		}
	}
	return text.String()
}

// formatNumber formats value with thousands separators, and with decimals up to three significant digits.
func formatNumber(value float64) string {
	decimalCount := 0
	for _, limit := range []float64{100, 10, 1, 0.1} {
		if value != 0 && math.Abs(value) < limit {
			decimalCount++
		}
	}
	return message.NewPrinter(language.English).Sprintf("%.*f", decimalCount, value)
}

func formatCount(count int) string { return message.NewPrinter(language.English).Sprint(count) }

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
