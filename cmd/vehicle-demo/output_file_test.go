package main

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
)

// readWorkingDirectory returns the content of each entry, or "" if it is not a readable file.
func readWorkingDirectory() map[string]string {
	contentByPath := map[string]string{}
	for _, entry := range must.Get(os.ReadDir(".")) {
		content, _ := os.ReadFile(entry.Name())
		contentByPath[entry.Name()] = string(content)
	}
	return contentByPath
}

func TestOutputNeverReplacesInputOrOtherFileType(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"lap.csv": "0,0,9\n90,0,9\n90,90,9\n0,90,9\n", "empty.toml": "", "link.csv": "0,50\n",
		"index.html": "<!doctype html><title>Home</title>", "package.json": `{"format": 1}`,
	})
	captureOutput(t, shortRace+"--record old.rec --report old.html")
	if errors.Join(os.Symlink("empty.toml", "symlink"), os.Link("empty.toml", "hardlink"), os.Symlink("new", "dangling"), os.Mkdir("sub", 0o700)) != nil {
		t.Skip("this file system has no links")
	}
	before := readWorkingDirectory()
	// These durations would time the test out if a check came after the run.
	const race, load = "race --duration 24h ", "load --duration 24h "
	for command, expected := range map[string]string{
		race + "--track lap.csv --record sub/../lap.csv": "same file as --track",
		race + "--vehicle empty.toml --record symlink":   "same file as --vehicle",
		race + "--vehicle symlink --report hardlink":     "same file as --vehicle",
		race + "--trace link.csv --report link.csv":      "same file as --trace",
		load + "--vehicle empty.toml --report hardlink":  "same file as --vehicle",
		race + "--record new --report ./new":             "same file as --record",
		race + "--record dangling --report new":          "same file as --record",
		race + "--record old.html":                       "is not a recording",
		race + "--record old.rec --report index.html":    "is not a report",
		load + "--report old.rec":                        "is not a report",
		race + "--record sub":                            "is a directory",
		race + "--record missing/new.rec":                "--record missing/new.rec cannot be written",
		"bench --save package.json":                      "is not a benchmark table",
		"bench --save missing/new.json":                  "cannot be written",
	} {
		require.ErrorContains(t, runCommand(t, command), expected, command)
		require.Equal(t, before, readWorkingDirectory(), command)
	}

	redirected := must.Get(os.OpenFile("empty.toml", os.O_WRONLY, 0))
	err := run(t.Context(), strings.Fields(race+"--report empty.toml"), redirected, io.Discard)
	require.NoError(t, redirected.Close())
	require.ErrorContains(t, err, "same file as standard output")
}

func TestOutputReplacesPreviousOutputThroughSymlink(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"race.rec": ""})
	if os.Symlink("race.rec", "latest.rec") != nil {
		t.Skip("this file system has no links")
	}
	mode := must.Get(os.Stat("race.rec")).Mode()
	for _, seed := range []string{"1", "2"} {
		result := captureJSON(t, shortRace+"--record latest.rec --report race.html --seed "+seed)
		require.Equal(t, result["state_hash"], captureJSON(t, "replay race.rec")["state_hash"])
		require.Contains(t, readWorkingDirectory()["race.html"], "--seed "+seed)
	}
	require.Len(t, readWorkingDirectory(), 3)
	require.Equal(t, mode, must.Get(os.Stat("race.rec")).Mode())
	captureOutput(t, shortRace+"--record "+os.DevNull+" --report "+os.DevNull)
}

func TestFailedWriteKeepsPreviousFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"old": "previous"})
	for _, path := range []string{"old", "new"} {
		file := outputFile{flagPath{"--record", path}, "a recording", func(io.Reader) bool { return true }}
		require.ErrorIs(t, file.write(func(w io.Writer) error {
			must.Get(io.WriteString(w, "half"))
			return io.ErrShortWrite
		}), io.ErrShortWrite)
		require.Equal(t, map[string]string{"old": "previous"}, readWorkingDirectory())
	}
}
