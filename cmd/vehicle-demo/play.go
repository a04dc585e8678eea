package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/internal/demo/play"
	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/transport/host"
)

type playCommand struct {
	Listen string `default:"localhost:7780" placeholder:"ADDR" help:"The address on which to serve the page. It must be on loopback."`
	Name   string `default:"You" help:"The player's name, unless --token has one."`
	Room   string `default:"1" help:"The room to join on a --server."`
	Token  string `env:"SLIPSTREAM_TOKEN" help:"A join token, for a --server whose key you do not have."`
	serverFlags
	setupFlags `group:"The server that is started without --server"`
}

func (p *playCommand) Run(ctx context.Context, out *output) (err error) {
	setup, setupErr := p.loadSetup()
	server, serverErr := p.resolveServer(p.Token != "")
	config := play.Config{Server: server, Name: p.Name, Room: p.Room, Token: p.Token}
	address, err := net.ResolveTCPAddr("tcp", p.Listen)
	if err == nil && !address.IP.IsLoopback() {
		err = fmt.Errorf("--listen %s must be a loopback address, because the page has no authentication", p.Listen)
	}
	if err = cmp.Or(setupErr, serverErr, err); err != nil {
		return err
	}
	if p.Server == "" {
		var stop func() error
		setup.DebugCommands, config.Room, config.Link = true, "1", race.DefaultConfig().Link
		if config.Server, stop, err = live.StartOnLoopback(host.Settings{Log: out.newLogger(slog.LevelWarn)}, setup, 1); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	ctx, stop := withShutdownSignal(ctx)
	defer stop()
	page, err := play.NewHandler(ctx, config)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer page.Wait()
	defer serveHTTP(listener, page)()
	result := playResult{"http://" + listener.Addr().String() + "/"}
	if err := printResult(out, result, "Open "+result.URL+" and drive. Ctrl-C stops.\n"); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// playResult is the output of play, printed once it is listening.
type playResult struct {
	URL string `json:"url"`
}
