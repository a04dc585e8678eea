// Demo hosts the lobby on loopback, and runs two bots through two races on the same QUIC
// connections. It runs in real time.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/slipstream/slipstream/examples/lobby"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/join"
	"github.com/slipstream/slipstream/transport/token"
	"github.com/slipstream/slipstream/vehicles"
)

const raceCount = 2

// bot is a player that takes loadDuration to load each track, as a game does in the background.
type bot struct {
	name         string
	throttle     float32
	loadDuration time.Duration

	conn         *join.Conn
	pendingWorld join.World
	loadEnd      time.Time
	cars         *predict.Kind[vehicles.Input, predict.None]
	clients      []*predict.Client // one for each race
	resultCount  int
}

// connect joins the room, and reports that the bot is ready. The bot logs to output.
func (b *bot) connect(settings join.Settings, output io.Writer) {
	logger := log.New(output, b.name+": ", 0)
	settings.Load = func(world join.World) (*predict.Client, error) {
		logger.Printf("loading %s", world.Description)
		b.pendingWorld, b.loadEnd = world, time.Now().Add(b.loadDuration)
		return nil, nil // runFrame calls Enter when loading ends.
	}
	settings.OnMessage = func(results []byte) {
		logger.Printf("%s", results)
		if b.resultCount++; b.resultCount < raceCount {
			check(b.conn.Send([]byte("ready")))
		}
	}
	b.conn = must(join.Dial(context.Background(), settings))
	check(b.conn.Send([]byte("ready")))
}

func (b *bot) runFrame(now time.Duration) {
	check(b.conn.Advance(now))
	if b.pendingWorld.Description != nil && time.Now().After(b.loadEnd) {
		rules, cars, err := lobby.Rules(string(b.pendingWorld.Description))
		check(err)
		client := must(predict.NewClient(rules, rules.ClientSettings()))
		b.conn.Enter(b.pendingWorld, client)
		b.cars, b.clients, b.pendingWorld = cars, append(b.clients, client), join.World{}
	}
	if client := b.conn.Client(); client != nil {
		for _, id := range client.Driving(nil) {
			check(b.cars.SetInput(client, id, vehicles.Input{Throttle: b.throttle}))
		}
	}
}

// runSeries runs a host and bots until every bot has the results of every race.
func runSeries(bots []*bot, newSocket func() net.PacketConn, output io.Writer) {
	key := must(token.ReadKey(strings.NewReader(rand.Text() + rand.Text())))
	gameHost := must(host.Listen(host.Settings{Key: key, Socket: newSocket(), Log: slog.New(slog.DiscardHandler)}, lobby.Open))
	ctx, stopHost := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { check(gameHost.Run(ctx)) })

	for _, b := range bots {
		b.connect(join.Settings{
			Address: gameHost.Address(), Fingerprint: gameHost.Fingerprint(), Socket: newSocket(),
			Room: "cup", Token: must(key.Issue(token.Pass{Player: b.name, Room: "cup"}, time.Minute)),
		}, output)
	}
	for start, isRacing := time.Now(), true; isRacing; time.Sleep(time.Second / 60) {
		isRacing = false
		for _, b := range bots {
			b.runFrame(time.Since(start))
			isRacing = isRacing || b.resultCount < raceCount
		}
	}
	for _, b := range bots {
		b.conn.Close()
	}
	stopHost()
	running.Wait()
}

func main() {
	fmt.Println("running", raceCount, "races of 100 m in real time")
	bots := []*bot{{name: "slow", throttle: 0.4}, {name: "fast", throttle: 1, loadDuration: 2 * time.Second}}
	runSeries(bots, func() net.PacketConn { return must(net.ListenPacket("udp", "127.0.0.1:0")) }, os.Stdout)
}

// must returns value, or exits if err is not nil.
func must[T any](value T, err error) T {
	check(err)
	return value
}

// check exits if err is not nil.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
