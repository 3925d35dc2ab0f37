package gateway

import (
	"bufio"
	"crypto/sha1"
	"encoding/base64"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"
)

func wantsWebSocket(r *http.Request) bool {
	return strings.Contains(strings.ToLower(r.Header.Get("Upgrade")), "websocket")
}

// isRod knows go-rod by its handshake. It reads every frame as JSON, so a ping or
// a close frame would panic its user's program.
func isRod(r *http.Request) bool { return r.Header.Get("Sec-WebSocket-Key") == "nil" }

// upgrade accepts a WebSocket whose bytes all pass through out.
func upgrade(w http.ResponseWriter, r *http.Request, out *outbox) (*websocket.Conn, error) {
	// go-rod's key is not the 16 bytes that the library insists on. Chromium takes any.
	key := r.Header.Get("Sec-WebSocket-Key")
	if key != "" {
		r.Header.Set("Sec-WebSocket-Key", base64.StdEncoding.EncodeToString(make([]byte, 16)))
	}
	// Any Origin may connect: a web page cannot send the bearer header on a WebSocket.
	return websocket.Accept(&handshake{ResponseWriter: w, key: key, out: out}, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
}

type handshake struct {
	http.ResponseWriter
	key string
	out *outbox
}

func (h *handshake) WriteHeader(status int) {
	if status == http.StatusSwitchingProtocols {
		proof := sha1.Sum([]byte(h.key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")) // RFC 6455, 4.2.2
		h.Header().Set("Sec-WebSocket-Accept", base64.StdEncoding.EncodeToString(proof[:]))
	}
	h.ResponseWriter.WriteHeader(status)
}

func (h *handshake) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.out.attach(conn)
	buffered.Writer.Reset(h.out)
	return h.out, buffered, nil
}
