package record

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

// recording gathers what the sockets of one catalogue run send, and what the pages compile.
type recording struct {
	mu       sync.Mutex
	drafts   map[string]*draft // by the texts of a call
	expected map[string]bool   // digests of the sources that those texts account for
	texts    []string
	compiled int
	problems map[string]bool
}

func newRecording() *recording {
	return &recording{drafts: map[string]*draft{}, expected: map[string]bool{}, problems: map[string]bool{}}
}

// tap follows one socket. Its operations all need the same capabilities.
type tap struct {
	*recording
	needs   capability.Set
	handles pins.Handles
	pending map[int]pins.OnReply // under the recording's lock
}

func (r *recording) tap(needs capability.Set) *tap {
	return &tap{recording: r, needs: needs, pending: map[int]pins.OnReply{}}
}

// command takes a client's message before the browser can see it.
func (t *tap) command(m *cdp.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var onReply pins.OnReply
	switch {
	case pins.CarriesScript(m.Method):
		onReply = t.call(m)
	case m.Method == "Runtime.getProperties":
		owner, _ := t.handles.Kind(m.SessionID, m.Params.Get("objectId").Text())
		onReply = t.handles.ExpectProperties(m.SessionID, owner)
	default:
		onReply = t.handles.Observe(m)
	}
	if onReply != nil {
		t.pending[m.ID] = onReply
	}
}

// answer takes a reply or an event before the client can see it.
func (t *tap) answer(m *cdp.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch m.Method {
	case "":
		if onReply := t.pending[m.ID]; onReply != nil {
			delete(t.pending, m.ID)
			onReply(m.Result)
		}
	case "Debugger.scriptParsed", "Debugger.scriptFailedToParse":
		t.sawCompiled(m.Params)
	default:
		t.handles.Observe(m)
	}
}

func (t *tap) call(m *cdp.Message) pins.OnReply {
	for _, key := range []string{"expression", "functionDeclaration", "source"} {
		if sent := m.Params.Get(key); sent != nil {
			t.expect(sent.Bytes())
		}
	}
	call, err := pins.Decode(m.Method, m.Params)
	t.expect(call.Text)
	var yields pins.Kind
	if err == nil {
		yields, err = t.sight(call, t.needs, func(objectID string) (pins.Kind, error) { return t.handles.Kind(m.SessionID, objectID) })
	}
	// A handle that has gone with its document is no fault of the client's.
	if _, gone := errors.AsType[*cdp.Error](err); err != nil && !gone {
		t.problems[fmt.Sprintf("cannot decode %s of %s: %v", m.Method, excerpt(call.Text), err)] = true
	}
	if err != nil {
		return nil
	}
	return t.handles.Expect(m.SessionID, yields)
}

// expect notes the ways in which Chromium and the clients compile a text.
func (r *recording) expect(text []byte) {
	for _, around := range [][2]string{{"", ""}, {"(", ")"}, {"(function anonymous(\n) {\nreturn ", "\n})"}} {
		hash := sha256.New()
		hash.Write([]byte(around[0]))
		hash.Write(text)
		hash.Write([]byte(around[1]))
		r.expected[pins.Digest(hash.Sum(nil)).String()] = true
	}
}

// sawCompiled holds every script that is not the site's own against the texts
// being pinned. Any data string that a client compiles is thus caught, whatever it says.
func (r *recording) sawCompiled(script cdp.Value) {
	if strings.HasPrefix(script.Get("url").Text(), "http://") {
		return
	}
	r.compiled++
	if !r.expected[script.Get("hash").Text()] {
		r.problems[fmt.Sprintf("the page compiled %d characters that are none of the recorded texts (SHA-256 %s), so the client runs data as code",
			script.Get("length").Int(), script.Get("hash").Text())] = true
	}
}

func excerpt(text []byte) string {
	return fmt.Sprintf("%.100q", strings.Join(strings.Fields(string(text[:min(len(text), 400)])), " "))
}
