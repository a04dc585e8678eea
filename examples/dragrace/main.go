// Dragrace is a complete game: a custom kind, an authoritative server, a predicting client,
// and plain UDP on loopback between them.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

const trackLength = 20 // m

// Input is what a client sends for each tick.
type Input struct{ Throttle bool }

// State is a car's game state, which is replicated and rolled back with its pose.
type State struct {
	RaceTicks int // Ticks from the launch to the finish line.
	Finished  bool
}

// simulateCar advances one car by one tick: on the server, in prediction and in each rollback.
func simulateCar(step *predict.Step, in Input, state *State) {
	motion := step.Motion()
	if in.Throttle {
		motion.Velocity[2] += exact.Mul(20, step.Seconds()) // 20 m/s^2 along +Z.
	}
	motion.Position = exact.AddScaled(motion.Position, motion.Velocity, step.Seconds())
	if state.Finished || step.Move(motion) != nil {
		return
	}
	if motion.Velocity.Z() > 0 {
		state.RaceTicks++
	}
	state.Finished = motion.Position.Z() >= trackLength
}

// newRules builds the rules, which must be the same on the server and the client.
func newRules() (*predict.Rules, *predict.Kind[Input, State]) {
	rules := predict.NewRules(physics.DefaultSettings(nil))
	def := predict.Define[Input, State](rules, "car", predict.Pure{})
	def.Simulate = simulateCar
	def.Exact = true // simulateCar is deterministic, so the server sends inputs instead of states.
	return rules, must(def.Register())
}

// runServer gives a car to each address that sends a packet, until ctx ends.
func runServer(ctx context.Context, socket *net.UDPConn) {
	rules, cars := newRules()
	server := must(predict.NewServer(rules, rules.ServerSettings()))
	clientIDs := map[netip.AddrPort]predict.ClientID{}
	addresses := map[predict.ClientID]netip.AddrPort{}

	for start := time.Now(); ctx.Err() == nil; {
		check(server.Advance(time.Since(start), func(to predict.ClientID, packet []byte) {
			_, _ = socket.WriteToUDPAddrPort(packet, addresses[to]) // A failed send is packet loss.
		}))
		receiveUntil(socket, start.Add(server.NextTickTime()), func(from netip.AddrPort, packet []byte) {
			id, isKnown := clientIDs[from]
			if !isKnown {
				id = predict.ClientID(len(clientIDs) + 1)
				clientIDs[from], addresses[id] = id, from
				check(server.Connect(id))
				check(server.SetDriver(must(cars.Spawn(server, physics.State{})), id))
			}
			_ = server.Receive(id, packet) // A malformed packet is counted and ignored.
		})
	}
}

// runClient holds the throttle until the server confirms that the car has finished.
func runClient(socket *net.UDPConn, serverAddress netip.AddrPort) {
	rules, cars := newRules()
	client := must(predict.NewClient(rules, rules.ClientSettings()))

	for start, hasPredictedFinish := time.Now(), false; ; {
		receiveUntil(socket, time.Now().Add(time.Second/60), func(from netip.AddrPort, packet []byte) {
			if from == serverAddress {
				_ = client.Receive(time.Since(start), packet)
			}
		})
		for _, car := range client.Driving(nil) {
			check(cars.SetInput(client, car, Input{Throttle: true}))
		}
		now := time.Since(start)
		check(client.Advance(now, func(packet []byte) { _, _ = socket.WriteToUDPAddrPort(packet, serverAddress) }))
		client.Draw(now) // A renderer would now read client.DrawnPoses.

		for _, car := range client.Driving(nil) {
			if predicted := must(cars.State(client, car)); predicted.Finished && !hasPredictedFinish {
				hasPredictedFinish = true
				fmt.Println("the client predicts a finish in", predicted.RaceTicks, "ticks")
			}
			if _, confirmed, err := cars.ConfirmedState(client, car); err == nil && confirmed.Finished {
				fmt.Println("the server confirms a finish in", confirmed.RaceTicks, "ticks")
				return
			}
		}
	}
}

// receiveUntil passes each datagram that arrives before deadline to handlePacket.
func receiveUntil(socket *net.UDPConn, deadline time.Time, handlePacket func(netip.AddrPort, []byte)) {
	check(socket.SetReadDeadline(deadline))
	var buffer [1500]byte
	for {
		size, from, err := socket.ReadFromUDPAddrPort(buffer[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		check(err)
		handlePacket(from, buffer[:size])
	}
}

func main() {
	loopback := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)} // Port 0 selects a free port.
	serverSocket, clientSocket := must(net.ListenUDP("udp4", loopback)), must(net.ListenUDP("udp4", loopback))
	ctx, stopServer := context.WithCancel(context.Background())
	defer stopServer()
	go runServer(ctx, serverSocket)
	runClient(clientSocket, netip.MustParseAddrPort(serverSocket.LocalAddr().String()))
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
