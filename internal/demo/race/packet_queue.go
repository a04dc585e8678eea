package race

import "github.com/slipstream/slipstream/predict"

// packetQueue buffers packets between the server and the simulated links, as a socket buffer
// would. It keeps the cost of link simulation out of the measured server tick.
type packetQueue struct {
	payloads []byte // payloads holds all queued packets, concatenated.
	packets  []queuedPacket
}

type queuedPacket struct {
	client    predict.ClientID
	endOffset int // endOffset is an index into packetQueue.payloads.
}

func (q *packetQueue) enqueue(client predict.ClientID, packet []byte) {
	q.payloads = append(q.payloads, packet...)
	q.packets = append(q.packets, queuedPacket{client, len(q.payloads)})
}

// drain calls handlePacket for each packet in order, and empties the queue.
func (q *packetQueue) drain(handlePacket func(predict.ClientID, []byte)) {
	startOffset := 0
	for _, packet := range q.packets {
		handlePacket(packet.client, q.payloads[startOffset:packet.endOffset])
		startOffset = packet.endOffset
	}
	q.payloads, q.packets = q.payloads[:0], q.packets[:0]
}
