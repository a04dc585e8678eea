package transport

import "time"

// DefaultAddress is the address on which a host listens, and which a client dials, unless another is set.
const DefaultAddress = "localhost:7777"

// packetOverheadBytes is the size of the IP, UDP and QUIC headers of one packet.
const packetOverheadBytes = 55

// Traffic counts prediction packets. Up is client to server, and Down is server to client. Largest
// is the size in bytes of the largest packet in either direction.
type Traffic struct{ PacketsUp, BytesUp, PacketsDown, BytesDown, Largest int }

// Up counts a packet from a client.
func (t *Traffic) Up(packet []byte) {
	t.Add(Traffic{PacketsUp: 1, BytesUp: len(packet), Largest: len(packet)})
}

// Down counts a packet to a client.
func (t *Traffic) Down(packet []byte) {
	t.Add(Traffic{PacketsDown: 1, BytesDown: len(packet), Largest: len(packet)})
}

// Add adds the counters of other to t.
func (t *Traffic) Add(other Traffic) {
	t.PacketsUp += other.PacketsUp
	t.BytesUp += other.BytesUp
	t.PacketsDown += other.PacketsDown
	t.BytesDown += other.BytesDown
	t.Largest = max(t.Largest, other.Largest)
}

// Kbps returns the mean bandwidth in kbit/s in each direction over duration, including 55 bytes of headers for each packet.
func (t *Traffic) Kbps(duration time.Duration) (down, up float64) {
	computeKbps := func(packetCount, byteCount int) float64 {
		return float64(8*(byteCount+packetOverheadBytes*packetCount)) * float64(time.Millisecond) / float64(max(duration, 1))
	}
	return computeKbps(t.PacketsDown, t.BytesDown), computeKbps(t.PacketsUp, t.BytesUp)
}
