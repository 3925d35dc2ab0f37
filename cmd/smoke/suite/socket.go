package suite

import (
	"fmt"
	"io"

	"cdpgateway/internal/harness"
)

// A socket is one connection of a case, and what the case has sent on it and taken from it.
type socket struct {
	*harness.Client
	sent     map[int]string // the CDP session of each command, by id
	taken    map[int]bool   // the indexes of the events that Event has returned
	from     int            // events before this index are forgotten
	unmarked bool           // raw text was sent, whose replies are the case's to judge
}

// Connect opens a socket, with a bearer that may run script, and returns its browser session.
func (t *T) Connect() *Session { return t.ConnectTo(t.env.Endpoint, t.env.Token) }

// ConnectWith opens a socket whose bearer is minted with the flags of `gateway token`.
// With no flags it has the default capabilities. Chromium takes no bearer.
func (t *T) ConnectWith(flags ...string) *Session {
	t.NeedsOwnTarget()
	token, err := t.env.token(t.ctx, flags...)
	t.Must(err)
	return t.ConnectTo(t.env.Endpoint, token)
}

// ConnectOracle opens a socket to a plain Chromium other than the target.
func (t *T) ConnectOracle() *Session {
	if t.env.oracle == nil {
		var err error
		t.env.oracle, err = harness.StartChromium(t.ctx)
		t.Must(err)
	}
	return t.ConnectTo(t.env.oracle.CDP, "")
}

// ConnectTo opens a socket to any endpoint.
func (t *T) ConnectTo(endpoint, token string) *Session {
	client, err := harness.Dial(t.ctx, endpoint, token)
	t.Must(err)
	s := &socket{Client: client, sent: map[int]string{}, taken: map[int]bool{}}
	t.sockets = append(t.sockets, s)
	return &Session{t: t, socket: s}
}

// Page opens a socket and a page, and loads a path of the fixture site.
func (t *T) Page(path string) *Session { return t.Connect().NewPage(path) }

// checkReplies holds every case to the rule that clients assert: at most one reply for each
// command, on the command's own CDP session, and none that was not asked for.
func (s *socket) checkReplies(t *T) {
	answered := map[int]bool{}
	for _, m := range s.Messages() {
		if m.Method != "" || s.unmarked {
			continue
		}
		session, asked := s.sent[m.ID]
		t.Check(asked && !answered[m.ID], "a reply that no command awaits: %.300s", m.Raw)
		answered[m.ID] = true
		if m.Error.Get("code").Int() != NoSuchSession {
			t.Check(m.SessionID == session, "a command on session %q got the reply %.300s", session, m.Raw)
		}
	}
}

func (s *socket) logTail(log io.Writer) {
	messages := s.Messages()
	fmt.Fprintln(log, "--- the last messages on a socket")
	for _, m := range messages[max(0, len(messages)-40):] {
		fmt.Fprintf(log, "%.400s\n", m.Raw)
	}
}
