package play

import (
	"context"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/slipstream/slipstream/vehicles"
)

// writeTimeout ends the session of a page that has stopped reading.
const writeTimeout = 10 * time.Second

// request is a message from the page. Every field is optional. page/protocol.js declares the
// JavaScript types of all messages.
type request struct {
	Input        *vehicles.Input `json:"input"`
	Options      *options        `json:"options"`
	Command      string          `json:"command"` // Command is forwarded to the room.
	RequestFrame bool            `json:"requestFrame"`
}

// options holds the values of the page's sliders and checkboxes.
type options struct {
	RoundTrip  float64 `json:"roundTrip"` // ms
	Jitter     float64 `json:"jitter"`    // ms
	Loss       float64 `json:"loss"`      // percent
	LinkDown   bool    `json:"linkDown"`
	Prediction bool    `json:"prediction"`
	Smoothing  bool    `json:"smoothing"`
}

// response is a message to the page. Exactly one field is set.
type response struct {
	Course      *courseDescription `json:"course,omitempty"`
	Frame       *renderFrame       `json:"frame,omitempty"`
	CloseReason string             `json:"closeReason,omitempty"`
}

// pageSocket exchanges JSON messages with one page. Its reads and writes ignore the cancellation
// of ctx, which would close the WebSocket before the page has received the close reason.
type pageSocket struct{ conn *websocket.Conn }

// readRequests sends each request to requests, until the WebSocket closes or a request is invalid.
func (s pageSocket) readRequests(ctx context.Context, requests chan<- request) error {
	for {
		var message request
		if err := wsjson.Read(context.WithoutCancel(ctx), s.conn, &message); err != nil {
			return err
		}
		select {
		case requests <- message:
		case <-ctx.Done():
		}
	}
}

func (s pageSocket) writeResponse(ctx context.Context, message response) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return wsjson.Write(ctx, s.conn, message)
}

// closeWithError sends the close reason to the page, if it is still connected, and closes the WebSocket.
func (s pageSocket) closeWithError(ctx context.Context, err error) {
	reason := err.Error()
	if ctx.Err() != nil {
		reason = "vehicle-demo has stopped"
	}
	if s.writeResponse(ctx, response{CloseReason: reason}) == nil {
		_ = s.conn.Close(websocket.StatusNormalClosure, "")
	}
}
