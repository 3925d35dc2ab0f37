// Package driver owns the page commands that HTTP, MCP and play share: finding elements, waiting
// until they can take an action, and giving real input.
//
// It speaks CDP through a Transport and knows nothing of tokens or sessions. Each command declares
// its capability in Commands; checking it is the caller's job. The driver's own scripts run in an
// isolated world and receive caller text only as arguments.
package driver

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cdpgateway/internal/cdp"
)

// Transport sends one CDP command and waits for its result. It is called concurrently.
type Transport interface {
	Call(ctx context.Context, sessionID, method string, params cdp.Value) (cdp.Value, error)
}

// Browser drives the pages behind one transport. It is safe for concurrent use.
type Browser struct {
	transport Transport
	// documents numbers the documents that references belong to.
	documents *atomic.Int64
	life      context.Context
	end       context.CancelCauseFunc
	reactions sync.WaitGroup

	mu        sync.Mutex
	pages     map[string]*Page // by target id
	listeners map[string]*Page // by CDP session id, frames and workers included
}

// Open connects a Browser. connect must deliver every event to onEvent, which does not block.
// Browsers on the same pages share documents, so that one never mistakes another's reference for its own.
func Open(documents *atomic.Int64, connect func(onEvent func(*cdp.Message)) (Transport, error)) (*Browser, error) {
	b := &Browser{documents: documents, pages: map[string]*Page{}, listeners: map[string]*Page{}}
	b.life, b.end = context.WithCancelCause(context.Background())
	var err error
	if b.transport, err = connect(b.onEvent); err != nil {
		b.end(err)
		return nil, err
	}
	return b, nil
}

// Close fails the commands in flight. It leaves the pages open, and the transport to its owner.
func (b *Browser) Close() {
	b.mu.Lock()
	b.end(Errorf(PageNotFound, "the page's session has ended"))
	b.mu.Unlock()
	b.reactions.Wait()
}

// react answers an event off the goroutine that delivered it.
func (b *Browser) react(reaction func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() == nil {
		b.reactions.Go(reaction)
	}
}

// NewPage opens a blank page.
func (b *Browser) NewPage(ctx context.Context) (*Page, error) {
	created, err := call(ctx, b.root(), target.CreateTarget, target.CreateTargetParams{URL: blankURL})
	if err != nil {
		return nil, err
	}
	return b.Page(created.Get("targetId").Text()), nil
}

// Page returns the page with this target id. Its first command attaches to it.
func (b *Browser) Page(id string) *Page {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pages[id] == nil {
		b.pages[id] = newPage(b, id)
	}
	return b.pages[id]
}

// ClosePage closes a page without running its beforeunload handlers, and waits until it is gone.
func (b *Browser) ClosePage(ctx context.Context, id string) error {
	// The reply comes before the page is gone; the end of a CDP session on it comes after.
	p := b.Page(id)
	if _, err := b.attach(ctx, p, id); err != nil {
		p.discard(err)
		return err
	}
	if _, err := call(ctx, b.root(), target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(id)}); err != nil {
		return err
	}
	select {
	case <-p.life.Done():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// attach opens a CDP session on a page or one of its frames, and routes its events to the page.
func (b *Browser) attach(ctx context.Context, p *Page, targetID string) (session, error) {
	attached, err := call(ctx, b.root(), target.AttachToTarget, target.AttachToTargetParams{TargetID: target.ID(targetID), Flatten: new(true)})
	if refusedWith(err, "No target with given id") {
		err = Errorf(PageNotFound, "there is no page %q", targetID)
	}
	if err != nil {
		return session{}, err
	}
	return b.listen(p, attached.Get("sessionId").Text()), nil
}

func (b *Browser) listen(p *Page, sessionID string) session {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners[sessionID] = p
	return session{b.transport, sessionID}
}

func (b *Browser) onEvent(event *cdp.Message) {
	sessionID, detached := event.SessionID, event.Method == "Target.detachedFromTarget"
	if detached {
		sessionID = event.Params.Get("sessionId").Text()
	}
	b.mu.Lock()
	p := b.listeners[sessionID]
	if detached {
		delete(b.listeners, sessionID)
	}
	b.mu.Unlock()
	switch {
	case p == nil:
	case !detached:
		p.onEvent(event)
	default:
		p.onDetached(event.Params.Get("targetId").Text())
	}
}

// session is one CDP session; the browser's own has no id.
type session struct {
	transport Transport
	id        string
}

func (b *Browser) root() session { return session{transport: b.transport} }

// call sends a typed command. The result stays a Value, so that large ones are not decoded twice.
func call[P, R any](ctx context.Context, s session, command protocol.Command[P, R], params P) (cdp.Value, error) {
	text, err := encode(params)
	if err != nil {
		return nil, err
	}
	value, err := cdp.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	return s.transport.Call(ctx, s.id, command.Method, value)
}

// step is call for errgroup, where only the error matters.
func step[P, R any](ctx context.Context, s session, command protocol.Command[P, R], params P) func() error {
	return func() error { return send(ctx, s, command, params) }
}

func send[P, R any](ctx context.Context, s session, command protocol.Command[P, R], params P) error {
	_, err := call(ctx, s, command, params)
	return err
}

// Page text may hold half a surrogate pair, which becomes U+FFFD.
var lenientText = jsontext.AllowInvalidUTF8(true)

func encode(value any) ([]byte, error) { return json.Marshal(value, lenientText) }

func decode(value cdp.Value, into any) error {
	return json.Unmarshal(value.AppendJSON(nil), into, lenientText)
}

// refusedWith reports whether err is a CDP error that has one of the phrases.
func refusedWith(err error, phrases ...string) bool {
	if refusal, ok := errors.AsType[*cdp.Error](err); ok {
		for _, phrase := range phrases {
			if strings.Contains(refusal.Message, phrase) {
				return true
			}
		}
	}
	return false
}
