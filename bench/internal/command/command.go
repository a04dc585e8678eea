// Package command runs the subprocesses of the benchmark tools.
package command

import (
	"bytes"
	"fmt"
	"os/exec"
)

// Output runs cmd and returns its standard output. If cmd fails, the error includes the command line
// and the end of both output streams.
func Output(cmd *exec.Cmd) ([]byte, error) {
	const maxErrorBytes = 4096
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		output := string(stdout) + stderr.String()
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, output[max(0, len(output)-maxErrorBytes):])
	}
	return stdout, nil
}
