package transport

import "fmt"

// Reason is the cause of a refused or ended connection. Its numeric values are those on the wire.
type Reason uint8

// The disconnect reasons.
const (
	Left            Reason = iota // The client closed the connection.
	LinkLost                      // No packet arrived for 10 s, the host restarted, or QUIC failed.
	Replaced                      // The same player connected again.
	Kicked                        // The game called Player.Kick, or the token predates a kick.
	RoomClosed                    // The game called Room.Close.
	RoomFailed                    // The room's code panicked.
	ShuttingDown                  // The host is draining, or has stopped.
	Busy                          // The host has MaxPending joins in progress.
	HostFull                      // The host has MaxConnections players, or MaxRooms rooms.
	RoomFull                      // The room has MaxPlayers players.
	NoSuchRoom                    // The function that opens rooms returned an error.
	JoinTimedOut                  // The client sent no token within JoinTimeout.
	BadToken                      // The token is malformed, or its signature or claims are invalid.
	TokenExpired                  // The token has expired, or its lifetime is too long.
	WrongRoom                     // The token names another room.
	RulesDiffer                   // The fingerprints of the rules differ. The detail names the part.
	Silent                        // The client sent no packets for Grace, or did not load within LoadTimeout.
	TooLarge                      // A packet or a message exceeded its size limit.
	TooManyPackets                // The client exceeded MaxPacketsPerSecond.
	TooManyMessages               // The client exceeded MaxMessagesPerSecond by a minute's worth.
	BadBytes                      // Packets or messages did not decode.
	TooSlow                       // The client did not read its messages, and the send queue filled.
	// Reasons is the number of reasons.
	Reasons
)

var reasonNames = [Reasons]string{
	"left", "link_lost", "replaced", "kicked", "room_closed", "room_failed", "shutting_down", "busy", "host_full", "room_full",
	"no_such_room", "join_timed_out", "bad_token", "token_expired", "wrong_room", "rules_differ", "silent", "too_large",
	"too_many_packets", "too_many_messages", "bad_bytes", "too_slow",
}

// String returns the name that logs and metrics use.
func (r Reason) String() string {
	if r >= Reasons {
		return fmt.Sprintf("reason_%d", uint8(r))
	}
	return reasonNames[r]
}

// DisconnectError reports a connection that was refused or has ended.
type DisconnectError struct {
	Reason Reason
	Detail string // optional text from the end that closed the connection
}

func (e *DisconnectError) Error() string {
	if e.Detail == "" {
		return "disconnected: " + e.Reason.String()
	}
	return fmt.Sprintf("disconnected: %s: %q", e.Reason, e.Detail)
}
