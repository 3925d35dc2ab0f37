package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

// P holds a command's parameters.
type P = map[string]any

// A Message is one reply or event. Its parts are read by path, as in m.Params.Get("targetInfo.url").Str.
type Message struct {
	Index                 int // its place among the socket's messages
	ID                    int // 0 in an event
	SessionID, Method     string
	Params, Result, Error gjson.Result
	Raw                   string
}

// Err returns a reply's *Error, or nil.
func (m Message) Err() error {
	if !m.Error.Exists() {
		return nil
	}
	return &Error{Code: int(m.Error.Get("code").Int()), Message: m.Error.Get("message").Str, Data: m.Error.Get("data").Str}
}

// An Error is a CDP error reply.
type Error struct {
	Code          int
	Message, Data string
}

func (e *Error) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s (%d) %s", e.Message, e.Code, e.Data))
}

// A StatusError is a refused discovery request or handshake.
type StatusError struct {
	Status int
	Header http.Header
	Body   string
}

func (e *StatusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.Status, e.Body) }

func statusError(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	return &StatusError{Status: response.StatusCode, Header: response.Header, Body: strings.TrimSpace(string(body))}
}

// A Dialer opens raw CDP sockets. The zero value sends no bearer and records every message.
type Dialer struct {
	Token      string
	Header     http.Header
	HTTPClient *http.Client  // nil is http.DefaultClient
	OnEvent    func(Message) // runs on the reader goroutine, so blocking it stalls the socket
	NoRecord   bool          // keep no messages, for long runs; Wait and WaitEvent then find nothing
}

// Dial opens a socket at a ws:// URL, or at the one that an http:// endpoint advertises.
func Dial(ctx context.Context, endpoint, token string) (*Client, error) {
	return Dialer{Token: token}.Dial(ctx, endpoint)
}

func (d Dialer) header() http.Header {
	header := d.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	if d.Token != "" {
		header.Set("Authorization", "Bearer "+d.Token)
	}
	return header
}

// Get fetches a JSON document, such as /json/list, with the dialer's headers.
func (d Dialer) Get(ctx context.Context, url string) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header, request.Close = d.header(), true
	client := d.HTTPClient
	if client == nil {
		client = http.DefaultClient
	}
	response, err := client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return gjson.Result{}, statusError(response)
	}
	body, err := io.ReadAll(response.Body)
	return gjson.ParseBytes(body), err
}

// Socket returns endpoint's WebSocket URL, asking /json/version unless it is one already.
func (d Dialer) Socket(ctx context.Context, endpoint string) (string, error) {
	if !strings.HasPrefix(endpoint, "http") {
		return endpoint, nil
	}
	version, err := d.Get(ctx, strings.TrimSuffix(endpoint, "/")+"/json/version")
	return version.Get("webSocketDebuggerUrl").Str, err
}

// Dial opens a socket. ctx bounds only the handshake, and a refusal is a *StatusError.
func (d Dialer) Dial(ctx context.Context, endpoint string) (*Client, error) {
	url, err := d.Socket(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	conn, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPHeader: d.header(), HTTPClient: d.HTTPClient})
	if err != nil {
		if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
			return nil, statusError(response)
		}
		return nil, err
	}
	conn.SetReadLimit(-1)
	c := &Client{Conn: conn, dialer: d, pending: map[int]chan Message{}, done: make(chan struct{})}
	go c.read()
	return c, nil
}

// A Client is one CDP socket. All its methods may be called concurrently.
type Client struct {
	Conn *websocket.Conn // for pings and fragmented writes; the client does all the reading

	dialer   Dialer
	messages record[Message]
	done     chan struct{}
	readErr  error // set before done closes

	mu      sync.Mutex
	lastID  int
	pending map[int]chan Message
}

func (c *Client) read() {
	var buffer bytes.Buffer
	for index := 0; ; index++ {
		buffer.Reset()
		_, reader, err := c.Conn.Reader(context.Background())
		if err == nil {
			_, err = buffer.ReadFrom(reader)
		}
		if err != nil {
			c.readErr = fmt.Errorf("the socket closed: %w", err)
			c.messages.end(c.readErr)
			close(c.done)
			return
		}
		c.deliver(parseMessage(index, buffer.String()))
	}
}

func parseMessage(index int, raw string) Message {
	m := Message{Index: index, Raw: raw}
	for key, value := range gjson.Parse(raw).ForEach {
		switch key.Str {
		case "id":
			m.ID = int(value.Int())
		case "sessionId":
			m.SessionID = value.Str
		case "method":
			m.Method = value.Str
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
	}
	return m
}

func (c *Client) deliver(m Message) {
	if !c.dialer.NoRecord {
		c.messages.add(m)
	}
	if m.Method != "" {
		if c.dialer.OnEvent != nil {
			c.dialer.OnEvent(m)
		}
		return
	}
	c.mu.Lock()
	reply := c.pending[m.ID]
	delete(c.pending, m.ID)
	c.mu.Unlock()
	if reply != nil {
		reply <- m
	}
}

// A Pending is a command that has been sent.
type Pending struct {
	ID      int
	client  *Client
	reply   chan Message
	sendErr error
}

// Send writes a command without waiting for its reply. Ids count from 1. sessionID "" is the
// socket's own browser session; params is nil or anything that encoding/json takes.
func (c *Client) Send(ctx context.Context, sessionID, method string, params any) *Pending {
	c.mu.Lock()
	c.lastID++
	p := &Pending{ID: c.lastID, client: c, reply: make(chan Message, 1)}
	c.pending[p.ID] = p.reply
	c.mu.Unlock()
	text, err := json.Marshal(struct {
		ID        int    `json:"id"`
		SessionID string `json:"sessionId,omitempty"`
		Method    string `json:"method"`
		Params    any    `json:"params,omitempty"`
	}{p.ID, sessionID, method, params})
	if err == nil {
		err = c.Conn.Write(ctx, websocket.MessageText, text)
	}
	p.sendErr = err
	return p
}

// Reply waits, once, for the whole reply. A CDP error is in the message, not in the error.
func (p *Pending) Reply(ctx context.Context) (Message, error) {
	if p.sendErr != nil {
		return Message{}, p.sendErr
	}
	select {
	case m := <-p.reply:
		return m, nil
	case <-ctx.Done():
		return Message{}, fmt.Errorf("no reply: %w", context.Cause(ctx))
	case <-p.client.done:
		if len(p.reply) > 0 {
			return <-p.reply, nil
		}
		return Message{}, p.client.readErr
	}
}

// Call sends a command and returns its result. An error reply is a wrapped *Error.
func (c *Client) Call(ctx context.Context, sessionID, method string, params any) (gjson.Result, error) {
	m, err := c.Send(ctx, sessionID, method, params).Reply(ctx)
	if err == nil {
		err = m.Err()
	}
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", method, err)
	}
	return m.Result, nil
}

// SendRaw writes text as one message, whatever it is. Find the answer with Wait.
func (c *Client) SendRaw(ctx context.Context, text string) error {
	return c.Conn.Write(ctx, websocket.MessageText, []byte(text))
}

// Messages returns every message so far, in the order of arrival.
func (c *Client) Messages() []Message { return c.messages.all() }

// Mark returns the index of the next message, for a later Wait.
func (c *Client) Mark() int { return len(c.messages.all()) }

// Wait returns the first matching message at index from or later, whether it has arrived yet or not.
func (c *Client) Wait(ctx context.Context, from int, match func(Message) bool) (Message, error) {
	return c.messages.wait(ctx, from, match)
}

// WaitEvent waits for an event on one CDP session.
func (c *Client) WaitEvent(ctx context.Context, from int, sessionID, method string) (Message, error) {
	m, err := c.Wait(ctx, from, func(m Message) bool { return m.Method == method && m.SessionID == sessionID })
	if err != nil {
		return m, fmt.Errorf("no %s event: %w", method, err)
	}
	return m, nil
}

// WaitClosed waits for the socket to end, and returns the peer's close frame.
// The code is 1006 if the link ended without one.
func (c *Client) WaitClosed(ctx context.Context) (websocket.CloseError, error) {
	select {
	case <-ctx.Done():
		return websocket.CloseError{}, fmt.Errorf("the socket is still open: %w", context.Cause(ctx))
	case <-c.done:
	}
	if frame, ok := errors.AsType[websocket.CloseError](c.readErr); ok {
		return frame, nil
	}
	return websocket.CloseError{Code: websocket.StatusAbnormalClosure}, nil
}

// Close ends the socket with a close frame. It may be called more than once.
func (c *Client) Close() {
	_ = c.Conn.Close(websocket.StatusNormalClosure, "")
	<-c.done
}

// Abort drops the connection without a close frame, as a killed client does.
func (c *Client) Abort() {
	_ = c.Conn.CloseNow()
	<-c.done
}
