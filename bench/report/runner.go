package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/slipstream/slipstream/bench/internal/command"
)

// runner executes the commands of one section, and records them for the document.
type runner struct {
	moduleRoot, temporaryDirectory string
	isShort                        bool
	commandLines                   []string
	isDemoBuilt                    bool
}

// selectByMode returns short in a -short run, and full otherwise.
func (r *runner) selectByMode(full, short string) string {
	if r.isShort {
		return short
	}
	return full
}

// runGo runs the go command with space-separated arguments, and returns its standard output.
// Single quotes, which the recorded command line needs for a shell, are removed.
func (r *runner) runGo(arguments string) ([]byte, error) {
	r.commandLines = append(r.commandLines, "go "+arguments)
	return runCommand(r.moduleRoot, "go", strings.Fields(strings.ReplaceAll(arguments, "'", ""))...)
}

// runDemo runs vehicle-demo with space-separated arguments, in which $NAME is an environment variable, and decodes
// its JSON output into result. environment holds additional variables, as NAME=VALUE.
func runDemo[Result any](r *runner, arguments string, environment ...string) (result Result, err error) {
	executablePath := filepath.Join(r.temporaryDirectory, "vehicle-demo.exe") // Windows requires the extension, and other systems ignore it.
	if !r.isDemoBuilt {
		if _, err := runCommand(r.moduleRoot, "go", "build", "-o", executablePath, "./cmd/vehicle-demo"); err != nil {
			return result, err
		}
		r.isDemoBuilt = true
	}
	commandLine := strings.TrimSpace(strings.Join(environment, " ") + " vehicle-demo " + arguments)
	r.commandLines = append(r.commandLines, commandLine)
	demo := exec.Command(executablePath, append(mapSlice(strings.Fields(arguments), os.ExpandEnv), "--json")...)
	demo.Env = append(os.Environ(), environment...)
	output, err := command.Output(demo)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(output, &result); err != nil {
		return result, fmt.Errorf("decoding the output of %s: %w", commandLine, err)
	}
	return result, nil
}

func runCommand(directory, program string, arguments ...string) ([]byte, error) {
	cmd := exec.Command(program, arguments...)
	cmd.Dir = directory
	return command.Output(cmd)
}

func findModuleRoot() (string, error) {
	output, err := runCommand("", "go", "list", "-m", "-f", "{{.Dir}}")
	return strings.TrimSpace(string(output)), err
}
