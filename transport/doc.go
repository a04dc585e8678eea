// Package transport carries packets between a predict.Server and its clients. [Link] simulates a
// network path in virtual time. The subpackages use real QUIC connections: host runs rooms, join
// connects clients to them, and token authenticates players.
package transport
