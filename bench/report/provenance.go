package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/slipstream/slipstream/internal/demo/table"
)

// revision identifies the source code that was measured.
type revision struct {
	commit  string
	isDirty bool
}

func (r revision) String() string {
	if r.isDirty {
		return fmt.Sprintf("commit `%s` **with uncommitted changes**", r.commit)
	}
	return fmt.Sprintf("commit `%s`", r.commit)
}

// readRevision returns the state of the checkout. Changes to the document itself do not make it
// dirty, so that sections can be regenerated one after another.
func readRevision(moduleRoot string) (revision, error) {
	commit, err := runCommand(moduleRoot, "git", "rev-parse", "--short", "HEAD")
	if err != nil {
		return revision{}, err
	}
	changes, err := runCommand(moduleRoot, "git", "status", "--porcelain", "--untracked-files=normal", "--", ".", ":!"+documentPath)
	return revision{strings.TrimSpace(string(commit)), len(changes) > 0}, err
}

// describeMachine returns the CPU, the toolchain and, on Linux, the current load average.
func describeMachine() (string, error) {
	machine := table.DetectMachine()
	if machine.Emulated {
		return "", errors.New("the CPU is emulated, so its times are not meaningful")
	}
	if cpuid.CPU.Family != 0 { // A virtual machine often reports a brand name without the generation.
		machine.CPU += fmt.Sprintf(" (family %d, model %d)", cpuid.CPU.Family, cpuid.CPU.Model)
	}
	description := machine.String()
	if loadAverages, err := os.ReadFile("/proc/loadavg"); err == nil {
		lastMinute, _, _ := strings.Cut(string(loadAverages), " ")
		description += ", load average " + lastMinute + " at the start"
	}
	return description, nil
}

// formatProvenance returns the Markdown below a section's tables, which says how they were measured.
func formatProvenance(machine string, rev revision, isShort bool, commandLines []string) string {
	text := fmt.Sprintf("Measured at %s on %s.\n", rev, machine)
	if isShort {
		text += "**This was a `-short` run, which only tests the command. Do not quote its figures.**\n"
	}
	return text + "\n```sh\n" + strings.Join(commandLines, "\n") + "\n```\n"
}
