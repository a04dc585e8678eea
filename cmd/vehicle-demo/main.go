// Command vehicle-demo races bot clients against a server, hosts and load-tests a server, and
// benchmarks the physics.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/slipstream/slipstream/simd"
)

// simdPathVariable is the environment variable that forces an instruction set.
const simdPathVariable = "SLIPSTREAM_SIMD"

type commands struct {
	JSON bool `help:"Print one JSON object instead of the summary."`

	Race   raceCommand   `cmd:"" default:"withargs" help:"Race bot clients against a server, over a simulated network (the default)."`
	Play   playCommand   `cmd:"" help:"Drive in a browser."`
	Serve  serveCommand  `cmd:"" help:"Host races over QUIC."`
	Load   loadCommand   `cmd:"" help:"Load-test a server with bot clients on real sockets."`
	Key    keyCommand    `cmd:"" help:"Generate a key for a server that listens beyond loopback."`
	Token  tokenCommand  `cmd:"" help:"Issue a token with which a player can join a room."`
	Bench  benchCommand  `cmd:"" help:"Benchmark the physics on this CPU, in every scene or in one."`
	Replay replayCommand `cmd:"" help:"Resimulate a recording, and report the first tick that differs."`
	Tuning tuningCommand `cmd:"" help:"Print a car's complete tuning as TOML, as a template for a tuning file."`
}

func main() {
	err := run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "vehicle-demo:", strings.ReplaceAll(err.Error(), "\n", "; "))
	if errors.Is(err, errThreshold) {
		os.Exit(2)
	}
	os.Exit(1)
}

// withShutdownSignal returns a context that the first SIGTERM or interrupt cancels. A second
// signal terminates the process.
func withShutdownSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var flags commands
	parser, err := kong.New(&flags, kong.Name("vehicle-demo"), kong.Writers(stdout, stderr), kong.BindTo(ctx, (*context.Context)(nil)),
		newFlagDefaults(), kong.Description("Slipstream's demo and benchmarks. SLIPSTREAM_SIMD=avx512, avx2, neon or go forces an instruction set."))
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if err != nil {
		return err
	}
	if err := forceSIMDPath(os.Getenv(simdPathVariable)); err != nil {
		return fmt.Errorf("SLIPSTREAM_SIMD: %w", err)
	}
	return command.Run(&output{stdout, stderr, flags.JSON, args})
}

func forceSIMDPath(name string) error {
	if name == "" {
		return nil
	}
	path, err := simd.ParsePath(name)
	if err != nil {
		return err
	}
	return simd.Use(path)
}

// readFile parses the file at path with read, and adds path to any error.
func readFile[T any](path string, read func(io.Reader) (T, error)) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close() //nolint:errcheck // The file is read-only.
	if value, err = read(file); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}
