package session

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// Limits on the body of a message, by sender.
const (
	MaxClientMessageBytes = 16 << 10
	MaxHostMessageBytes   = 16 << 20 // A world's description may hold the points of a long track.
)

// MessageType is the first byte of a message.
type MessageType byte

// The message types, with their senders and bodies.
const (
	Hello   MessageType = iota + 1 // client, first: a HelloMessage
	Welcome                        // host, first: a WelcomeMessage
	World                          // host: a world's id, and the game's description of it
	Lobby                          // host: empty; the room has no world
	Game                           // either end: defined by the game
	Goodbye                        // either end, last: a transport.Reason, and optional text
)

// Message is one record on the reliable stream.
type Message struct {
	Type MessageType
	Body []byte
}

// HelloMessage is the JSON body of a Hello.
type HelloMessage struct {
	Room  string `json:"room"`
	Token string `json:"token"`
}

// WelcomeMessage is the JSON body of a Welcome.
type WelcomeMessage struct {
	PlayerID uint32 `json:"player"`
	Name     string `json:"name"`
}

// WorldIDBytes is the length of a world's id, which is little-endian. Its low byte is the world tag
// that prefixes each datagram of that world.
const WorldIDBytes = 8

// Errors of ReadMessage.
var (
	ErrTooLarge  = errors.New("session: the message's body exceeds the size limit")
	ErrMalformed = errors.New("session: the message's type is unknown, or its body is too short for that type")
)

// headerBytes is the size of the type and the 32-bit body length.
const headerBytes = 5

func (m Message) encodeHeader() []byte {
	return binary.LittleEndian.AppendUint32([]byte{byte(m.Type)}, uint32(len(m.Body)))
}

// ReadMessage reads one message whose body has up to maxBodyBytes.
func ReadMessage(reader *bufio.Reader, maxBodyBytes int) (Message, error) {
	var header [headerBytes]byte
	if _, err := io.ReadFull(reader, header[:]); err != nil {
		return Message{}, err
	}
	messageType, length := MessageType(header[0]), int64(binary.LittleEndian.Uint32(header[1:]))
	switch {
	case messageType < Hello || messageType > Goodbye, messageType == World && length < WorldIDBytes, messageType == Goodbye && length == 0:
		return Message{}, ErrMalformed
	case length > int64(maxBodyBytes):
		return Message{}, ErrTooLarge
	case length <= MaxClientMessageBytes: // An exact allocation keeps a queue's memory close to its limit.
		body := make([]byte, length)
		_, err := io.ReadFull(reader, body)
		return Message{messageType, body}, err
	}
	var body bytes.Buffer // It grows with the bytes received, so a false length allocates little.
	_, err := io.CopyN(&body, reader, length)
	return Message{messageType, body.Bytes()}, err
}
