package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/bench/internal/comparison"
	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/must"
)

const twoSections = "prose\n<!-- begin a -->\nold a\n<!-- end a -->\nmore prose\n<!-- begin b -->\nold b\n<!-- end b -->\n"

func TestDocumentHasMarkersForEverySection(t *testing.T) {
	document := must.Get(os.ReadFile(filepath.Join("../..", documentPath)))
	for _, s := range sections {
		_, err := replaceSection(string(document), s.name, "")
		require.NoError(t, err)
	}
}

func TestReplaceSectionPreservesOtherText(t *testing.T) {
	expected := "prose\n<!-- begin a -->\n\nnew\n\n<!-- end a -->\nmore prose\n<!-- begin b -->\nold b\n<!-- end b -->\n"
	require.Equal(t, expected, must.Get(replaceSection(twoSections, "a", "new\n")))
	require.Equal(t, expected, must.Get(replaceSection(expected, "a", "new\n")))

	for _, document := range []string{"", "<!-- begin a -->", "<!-- end a --><!-- begin a -->", "<!-- begin a --><!-- begin b --><!-- end a -->"} {
		_, err := replaceSection(document, "a", "new\n")
		require.ErrorContains(t, err, "<!-- end a -->")
	}
}

func TestSelectSectionsRejectsUnknownName(t *testing.T) {
	_, err := selectSections([]string{"memory", "moon"})
	require.ErrorContains(t, err, `unknown section "moon"; the sections are scenes, `)
}

func TestUpdateSectionRecordsRevision(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not on PATH")
	}
	root := t.TempDir()
	path := filepath.Join(root, documentPath)
	must.Do(os.Mkdir(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, []byte(twoSections), 0o600))
	commitAll := func() {
		must.Get(runCommand(root, "git", "add", "."))
		must.Get(runCommand(root, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "Test"))
	}
	must.Get(runCommand(root, "git", "init"))
	commitAll()
	update := func(isShort bool, measure func() error) (string, error) {
		err := updateSection(section{"a", func(*runner) (string, error) { return "table\n", measure() }}, &runner{moduleRoot: root, isShort: isShort}, "a CPU")
		return string(must.Get(os.ReadFile(path))), err
	}
	succeed := func() error { return nil }

	for range 2 { // The second update starts with a modified document, which must not count as a change.
		require.Regexp(t, "table\n\nMeasured at commit `[0-9a-f]+` on a CPU.\n\n", must.Get(update(false, succeed)))
	}
	require.Contains(t, must.Get(update(true, succeed)), "`-short` run")

	must.Do(os.WriteFile(filepath.Join(root, "new.go"), nil, 0o600))
	dirtyDocument := must.Get(update(false, succeed))
	require.Contains(t, dirtyDocument, "with uncommitted changes")

	for expected, measure := range map[string]func() error{
		"the benchmark failed": func() error { return errors.New("the benchmark failed") },
		"the checkout changed": func() error { commitAll(); return nil },
	} {
		document, err := update(false, measure)
		require.ErrorContains(t, err, expected)
		require.Equal(t, dirtyDocument, document)
	}
}

func TestBenchmarkTableSelectsValuesByNameAndUnit(t *testing.T) {
	values := parseBenchmarkOutput(`cpu: 2 3 ns/item
BenchmarkStep/17         	 100	 2100 ns/op	 123.5 ns/item
BenchmarkStep/100000     	   1	 9 ns/op	 16500 ns/item
BenchmarkStepTwice/17    	 100	 1 ns/op	 1 ns/item
BenchmarkQueries/ray/17  	 100	 5000 ns/op	 7 ns/item
PASS
`)
	table := benchmarkTable{"Cars", []benchmarkRow{newPerItemRow("Step", "Step"), {"Ray, µs", "Queries/ray", "ns/op", 1e-3}}}
	require.Equal(t, "| Cars | 17 | 100,000 |\n|---|--:|--:|\n| Step | 124 | 16,500 |\n| Ray, µs | 5.00 |  |\n", must.Get(table.format(values)))

	_, err := benchmarkTable{"Cars", []benchmarkRow{newPerItemRow("Renamed", "Renamed")}}.format(values)
	require.ErrorContains(t, err, "no value with unit ns/item from BenchmarkRenamed")
}

func TestMetricDistinguishesZeroNullAndMissing(t *testing.T) {
	result := map[string]json.RawMessage{"zero": []byte("0"), "null": []byte("null"), "fraction": []byte("0.00025")}
	for key, expected := range map[string]string{"zero": "0", "null": "no samples", "fraction": "0.0250"} {
		require.Equal(t, expected, must.Get(metric{key: key, scale: 100}.formatValue(result)))
	}
	_, err := metric{key: "missing"}.formatValue(result)
	require.ErrorContains(t, err, `key "missing"`)
}

func TestSpeedupIsOverFasterPeer(t *testing.T) {
	newResult := func(engine, version string, nanoseconds float64) comparison.Result {
		return comparison.Result{Result: benchscene.Result{NanosPerCarTick: nanoseconds}, Engine: engine, Version: version}
	}
	text := formatComparison([]comparison.Row{{
		Scene: "hills", CarCount: 1024,
		Slipstream: []comparison.Result{newResult("avx2", "", 50)},
		Peers:      []comparison.Result{newResult("Bullet", "3.24", 3000), newResult("Jolt", "5.5.0", 2000)},
	}})
	require.Contains(t, text, "| AVX2 | Bullet 3.24 | Jolt 5.5.0 | Speedup, AVX2 |")
	require.Contains(t, text, "| `hills` | 1,024 | ns/car/tick | 50.0 | 3,000 | 2,000 | 40.0 |")
}
