package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// benchmarkSection is a section whose tables come from one run of go test -bench.
type benchmarkSection struct {
	packagePath           string
	fullFlags, shortFlags string // Flags of go test for a full run and for a -short run.
	tables                []benchmarkTable
}

// benchmarkTable has a column for each sub-benchmark of its rows, such as each car count.
type benchmarkTable struct {
	title string
	rows  []benchmarkRow
}

type benchmarkRow struct {
	label string
	name  string // Without the prefix "Benchmark" and without the last sub-benchmark name, which selects the column.
	unit  string
	scale float64
}

// benchmarkValue is one value in the output of go test -bench.
type benchmarkValue struct {
	name, unit string // name has no prefix "Benchmark".
	value      float64
}

func (s benchmarkSection) measure(r *runner) (string, error) {
	var functionNames []string
	for _, table := range s.tables {
		for _, row := range table.rows {
			if functionName, _, _ := strings.Cut(row.name, "/"); !slices.Contains(functionNames, functionName) {
				functionNames = append(functionNames, functionName)
			}
		}
	}
	// With -cpu 1, the garbage collector runs on the timed thread, and names have no GOMAXPROCS suffix.
	output, err := r.runGo(fmt.Sprintf("test %s -run '^$' -cpu 1 %s -bench '^Benchmark(%s)$'",
		s.packagePath, r.selectByMode(s.fullFlags, s.shortFlags), strings.Join(functionNames, "|")))
	if err != nil {
		return "", err
	}
	values := parseBenchmarkOutput(string(output))
	formatted := make([]string, len(s.tables))
	for i, table := range s.tables {
		if formatted[i], err = table.format(values); err != nil {
			return "", fmt.Errorf("%s: %w", s.packagePath, err)
		}
	}
	return strings.Join(formatted, "\n"), nil
}

// parseBenchmarkOutput reads the lines of the form "BenchmarkNAME ITERATIONS VALUE UNIT [VALUE UNIT]...".
func parseBenchmarkOutput(output string) (values []benchmarkValue) {
	for line := range strings.Lines(output) {
		remainder, isResult := strings.CutPrefix(line, "Benchmark")
		fields := strings.Fields(remainder)
		for i := 2; isResult && i+1 < len(fields); i += 2 {
			if value, err := strconv.ParseFloat(fields[i], 64); err == nil {
				values = append(values, benchmarkValue{fields[0], fields[i+1], value})
			}
		}
	}
	return values
}

// format returns the table as Markdown. It returns an error if a row has no value.
func (t benchmarkTable) format(values []benchmarkValue) (string, error) {
	var columns []string
	cellsByRow := make([]map[string]string, len(t.rows))
	for i, row := range t.rows {
		cellsByRow[i] = map[string]string{}
		for _, v := range values {
			column, isMatch := strings.CutPrefix(v.name+"/", row.name+"/")
			if !isMatch || v.unit != row.unit {
				continue
			}
			cellsByRow[i][column] = formatNumber(v.value * row.scale)
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
		if len(cellsByRow[i]) == 0 {
			return "", fmt.Errorf("no value with unit %s from Benchmark%s", row.unit, row.name)
		}
	}
	rows := [][]string{append([]string{t.title}, mapSlice(columns, formatColumnLabel)...)}
	for i, row := range t.rows {
		rows = append(rows, append([]string{row.label}, mapSlice(columns, func(column string) string { return cellsByRow[i][column] })...))
	}
	return formatTable(rows), nil
}

func formatColumnLabel(column string) string {
	label := strings.TrimSuffix(column, "/")
	if count, err := strconv.Atoi(label); err == nil {
		return formatCount(count)
	}
	return cmp.Or(label, "Value")
}
