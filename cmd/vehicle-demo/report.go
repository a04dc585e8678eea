package main

import (
	"io"
	"strings"

	"github.com/slipstream/slipstream/internal/demo/report"
)

type reportFlag struct {
	Report string `placeholder:"FILE" help:"Write an HTML page with charts of the run."`
}

func (f *reportFlag) reportFile() outputFile {
	return outputFile{flagPath{"--report", f.Report}, "a report", report.IsReport}
}

func (f *reportFlag) writeReport(out *output, run report.Run) error {
	if f.Report == "" {
		return nil
	}
	run.Command = "vehicle-demo " + strings.Join(out.args, " ")
	return f.reportFile().write(func(w io.Writer) error { return report.Write(w, run) })
}
