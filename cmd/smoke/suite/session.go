package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
)

// Chromium's error codes.
const (
	BadJSON       = -32700
	BadEnvelope   = -32600
	NoSuchMethod  = -32601
	BadParams     = -32602
	ServerError   = -32000
	NoSuchSession = -32001
)

// A Value is a piece of JSON, read by path.
type Value = gjson.Result

// A Session is one CDP session on a socket. Its methods take parameters, and event filters, as
// alternating names and values.
type Session struct {
	ID       string // "" is the socket's own browser session
	TargetID string

	t      *T
	socket *socket
}

func plain(x any) any {
	switch x := x.(type) {
	case Value:
		if !x.Exists() {
			return nil
		}
		return json.RawMessage(x.Raw)
	case P:
		object := make(P, len(x))
		for key, value := range x {
			object[key] = plain(value)
		}
		return object
	case []P:
		return plainList(x)
	case []any:
		return plainList(x)
	case []Value:
		return plainList(x)
	}
	return x
}

func plainList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = plain(item)
	}
	return list
}

func encode(x any) []byte {
	text, err := json.Marshal(plain(x))
	if err != nil {
		panic(err)
	}
	return text
}

// Client returns the socket, for what a session cannot say.
func (s *Session) Client() *harness.Client { return s.socket.Client }

// On returns another CDP session on the same socket.
func (s *Session) On(id string) *Session { return &Session{ID: id, t: s.t, socket: s.socket} }

// Browser returns the socket's own browser session.
func (s *Session) Browser() *Session { return s.On("") }

// A Pending is a command whose reply has not been taken yet.
type Pending struct {
	*harness.Pending
	method string
	t      *T
}

// Send writes a command and does not wait.
func (s *Session) Send(method string, params ...any) Pending {
	object := P{}
	for pair := range slices.Chunk(params, 2) {
		object[pair[0].(string)] = plain(pair[1])
	}
	s.t.env.sent(method)
	pending := s.socket.Send(s.t.ctx, s.ID, method, object)
	s.socket.sent[pending.ID] = s.ID
	return Pending{Pending: pending, method: method, t: s.t}
}

// Message waits for the reply, be it a result or an error.
func (p Pending) Message() harness.Message {
	m, err := p.Reply(p.t.ctx)
	p.t.Check(err == nil, "%s: %v", p.method, err)
	return m
}

// Result waits for a reply that is no error.
func (p Pending) Result() Value {
	m := p.Message()
	p.t.Check(m.Err() == nil, "%s: %v", p.method, m.Err())
	return m.Result
}

// Call sends a command that must succeed.
func (s *Session) Call(method string, params ...any) Value { return s.Send(method, params...).Result() }

// Fails sends a command that must fail with code, and returns the error's message.
func (s *Session) Fails(code int, method string, params ...any) string {
	m := s.Send(method, params...).Message()
	s.t.Check(m.Error.Get("code").Int() == int64(code), "%s: got %.400s, want error %d", method, m.Raw, code)
	return m.Error.Get("message").Str
}

// Refused asserts an intended difference: Chromium carries out the command, and the gateway
// refuses it in words that name the method and hold cause.
func (s *Session) Refused(cause, method string, params ...any) {
	s.t.NeedsOwnTarget()
	if !s.t.OnGateway() {
		s.Call(method, params...)
		return
	}
	message := s.Fails(ServerError, method, params...)
	s.t.Contains(message, method)
	s.t.Contains(message, cause)
	for _, swallowed := range []string{"wasn't found", "Not supported"} {
		s.t.Check(!strings.Contains(message, swallowed), "Puppeteer would swallow the refusal %q", message)
	}
}

// Raw sends text as one message and returns the next reply.
func (s *Session) Raw(text string) harness.Message {
	s.socket.unmarked = true
	from := s.socket.Mark()
	s.t.Must(s.socket.SendRaw(s.t.ctx, text))
	m, err := s.socket.Wait(s.t.ctx, from, func(m harness.Message) bool { return m.Method == "" })
	s.t.Check(err == nil, "no reply to %.200s: %v", text, err)
	return m
}

func (s *Session) matches(m harness.Message, method string, filter []any) bool {
	if m.Method != method || m.SessionID != s.ID {
		return false
	}
	for pair := range slices.Chunk(filter, 2) {
		if !Same(m.Params.Get(pair[0].(string)), pair[1]) {
			return false
		}
	}
	return true
}

// EventMessage waits for the first event, past or future, that passes the filter and that no earlier call has taken.
func (s *Session) EventMessage(method string, filter ...any) harness.Message {
	m, err := s.socket.Wait(s.t.ctx, s.socket.from, func(m harness.Message) bool {
		return !s.socket.taken[m.Index] && s.matches(m, method, filter)
	})
	s.t.Check(err == nil, "no %s event with %s: %v", method, encode(filter), err)
	s.socket.taken[m.Index] = true
	return m
}

// Event returns the parameters of EventMessage.
func (s *Session) Event(method string, filter ...any) Value {
	return s.EventMessage(method, filter...).Params
}

// Events returns the parameters of every such event so far, taken or not. Call it after a reply
// or an event that must come later than those looked for.
func (s *Session) Events(method string, filter ...any) []Value {
	var found []Value
	for _, m := range s.socket.Messages()[s.socket.from:] {
		if s.matches(m, method, filter) {
			found = append(found, m.Params)
		}
	}
	return found
}

// Forget hides the socket's events so far from Event and Events.
func (s *Session) Forget() { s.socket.from = s.socket.Mark() }

// Attach opens a flat CDP session on a target.
func (s *Session) Attach(targetID string) *Session {
	attached := s.On(s.Call("Target.attachToTarget", "targetId", targetID, "flatten", true).Get("sessionId").Str)
	attached.TargetID = targetID
	return attached
}

// Attached waits for Target.attachedToTarget and returns the new session.
func (s *Session) Attached(filter ...any) *Session {
	event := s.Event("Target.attachedToTarget", filter...)
	attached := s.On(event.Get("sessionId").Str)
	attached.TargetID = event.Get("targetInfo.targetId").Str
	return attached
}

// NewTarget opens a blank page, with further parameters for Target.createTarget, and returns its id.
func (s *Session) NewTarget(params ...any) string {
	return s.Call("Target.createTarget", append([]any{"url", "about:blank"}, params...)...).Get("targetId").Str
}

// NewContext makes a browser context and returns its id.
func (s *Session) NewContext(params ...any) string {
	return s.Call("Target.createBrowserContext", params...).Get("browserContextId").Str
}

// NewPage attaches to a NewTarget and, unless path is "", loads that path of the fixture site.
func (s *Session) NewPage(path string, params ...any) *Session {
	page := s.Attach(s.NewTarget(params...))
	if path != "" {
		page.Load(s.t.URL(path))
	}
	return page
}

// Load navigates to a new document and waits for its load event. It leaves the Page domain on.
func (s *Session) Load(url string) Value {
	s.Send("Page.enable")
	s.Call("Page.setLifecycleEventsEnabled", "enabled", true)
	started := s.Call("Page.navigate", "url", url)
	s.t.Check(!started.Get("errorText").Exists(), "navigate to %s: %s", url, started.Get("errorText"))
	s.Event("Page.lifecycleEvent", "name", "load", "loaderId", started.Get("loaderId"))
	return started
}

// Eval returns the awaited value of an expression, in which $1, $2 and so on stand for args.
func (s *Session) Eval(expression string, args ...any) Value {
	for i, arg := range args {
		expression = strings.ReplaceAll(expression, fmt.Sprint("$", i+1), string(encode(arg)))
	}
	result := s.Call("Runtime.evaluate", "expression", expression, "returnByValue", true, "awaitPromise", true, "userGesture", true)
	s.t.Check(!result.Get("exceptionDetails").Exists(), "%.200s threw %s", expression, result.Get("exceptionDetails.exception"))
	return result.Get("result.value")
}

// Node returns the id of the first element that matches selector. Ids from earlier calls go stale.
func (s *Session) Node(selector string) Value {
	id := s.Call("DOM.querySelector", "nodeId", s.Call("DOM.getDocument").Get("root.nodeId"), "selector", selector).Get("nodeId")
	s.t.Check(id.Int() != 0, "no element matches %s", selector)
	return id
}
