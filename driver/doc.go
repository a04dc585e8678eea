// Package driver delivers a player's inputs from a client to the server, in time for the ticks that
// they belong to. It does not depend on physics. Package predict is built on it, and most games import
// it only for the types of its statistics.
//
//   - A client has an [InputQueue] for each entity that it controls, and one [Clock], which keeps it
//     far enough ahead of the server.
//   - The server has a [Seat] for each controlled entity: an [InputBuffer] (a jitter buffer) with an
//     input timeout. The controlling client is the seat's driver.
//
// An input's lead is its tick minus the last tick that the server had simulated when it arrived. An
// input with a lead below 1 is late.
//
// An input is a struct of bools and numbers. Its tags specify how it is quantized and repeated:
//
//	type Input struct {
//		Steer float32 `slipstream:"min=-1,max=1,bits=8"` // clamped and quantized
//		Gear  int8    `slipstream:"min=-1,max=6"`        // clamped
//		Fire  bool    `slipstream:"oneshot"`             // never repeated or extrapolated
//	}
package driver
