package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/slipstream/slipstream/internal/benchscene"
)

// printedFeatures are the CPU features that Machine.String includes.
var printedFeatures = []string{"AVX2", "AVX512F", "AVX512DQ", "AVX512VL", "FMA3", "ASIMD", "SVE"}

// escapeControlCharacters keeps text that was read from a file from injecting terminal escape sequences.
func escapeControlCharacters(text string) string {
	quoted := strconv.QuoteToGraphic(text)
	return quoted[1 : len(quoted)-1]
}

func (m Machine) String() string {
	features := slices.DeleteFunc(slices.Clone(m.Features), func(feature string) bool { return !slices.Contains(printedFeatures, feature) })
	text := fmt.Sprintf("%s, %d cores [%s], %s/%s, %s", m.CPU, m.CoreCount, strings.Join(features, " "), m.OS, m.Arch, m.Go)
	if m.Emulated {
		text += ", emulated and so not timed"
	}
	return escapeControlCharacters(text)
}

// FormatText formats tables as one grid, with a column for each machine and instruction set.
func FormatText(tables ...Table) string {
	type columnKey struct {
		tableIndex int
		simdPath   string
	}
	var header strings.Builder
	var rows []rowKey
	var columns []columnKey
	cells, hashes := map[rowKey]map[columnKey]string{}, map[rowKey]string{}
	for i, t := range tables {
		fmt.Fprintf(&header, "%s%s\n", formatMachineLabel(i, len(tables), ": "), t.Machine)
		for _, result := range t.Results {
			row, column := newRowKey(result), columnKey{i, result.SIMD}
			if cells[row] == nil {
				rows, cells[row], hashes[row] = append(rows, row), map[columnKey]string{}, result.StateHash
			}
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
			cells[row][column] = formatTime(result)
			if hashes[row] != result.StateHash {
				hashes[row] = "DIFFERS"
			}
		}
	}
	header.WriteString("\nns per car per tick, on one thread; for rollback, us per rollback\n\n")
	var grid strings.Builder
	grid.WriteString("scene\tcars\t")
	for _, column := range columns {
		grid.WriteString(formatMachineLabel(column.tableIndex, len(tables), " ") + escapeControlCharacters(column.simdPath) + "\t")
	}
	grid.WriteString("state hash\t\n")
	for _, row := range rows {
		fmt.Fprintf(&grid, "%s\t%d\t", escapeControlCharacters(row.scene), row.carCount)
		for _, column := range columns {
			grid.WriteString(cells[row][column] + "\t")
		}
		grid.WriteString(escapeControlCharacters(hashes[row]) + "\t\n")
	}
	return header.String() + AlignColumns(grid.String())
}

// AlignColumns right-aligns lines of tab-terminated cells.
func AlignColumns(lines string) string {
	var aligned strings.Builder
	writer := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = writer.Write([]byte(lines)) // A write to a strings.Builder cannot fail.
	_ = writer.Flush()
	return aligned.String()
}

// formatMachineLabel returns "A", "B" and so on, followed by suffix. It returns "" if there is only one table.
func formatMachineLabel(tableIndex, tableCount int, suffix string) string {
	if tableCount == 1 {
		return ""
	}
	return strings.Repeat(string(rune('A'+tableIndex%26)), tableIndex/26+1) + suffix
}

func formatTime(result benchscene.Result) string {
	if result.DisplayTime() == 0 {
		return "-"
	}
	return strconv.FormatFloat(result.DisplayTime(), 'f', 1, 64)
}
