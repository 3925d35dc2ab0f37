package driver

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"golang.org/x/sync/errgroup"
)

const (
	elementTimeout = 10 * time.Second
	pageTimeout    = 30 * time.Second
	maxDialogs     = 20
)

// Page is one tab. Its commands may run concurrently; those that give input take turns.
type Page struct {
	browser *Browser
	id      string
	life    context.Context
	end     context.CancelCauseFunc

	attachTurn, worldTurn, inputTurn, captureTurn turn

	session session // set under attachTurn, then constant
	ready   bool    // under attachTurn

	held []key // under inputTurn, in the order pressed

	stableWaits atomic.Int64 // numbers the calls of WaitForStable

	mu      sync.Mutex
	changed chan struct{} // closed and replaced whenever an event is handled
	load    loadState
	// renderer ends when the page crashes or closes. Chromium answers nothing for a crashed page.
	renderer context.Context
	crash    context.CancelFunc
	// mainSessionID repeats session.id for the goroutine that delivers events.
	mainSessionID string
	worlds        map[string]*world  // by frame id
	frameSessions map[string]session // of cross-site frames, by frame id
	// answering counts the commands and watchers that a dialog would block. While there are none,
	// dialogs are left to the page's CDP clients.
	answering     int
	accepting     int     // those of them that would accept one
	acceptDialogs bool    // the command that is giving input would
	dialog        *Dialog // open and unanswered
	promptAnswer  *string // from the latest running command that has one
	answered      []Dialog
	chooser       *chooser // the latest
	watcher       *watcher
}

// Dialog is an alert, confirm, prompt or beforeunload dialog that the driver answered.
type Dialog struct {
	Type     string `json:"type"`
	Message  string `json:"message"`
	Accepted bool   `json:"accepted"`

	reply string // to a prompt
}

func newPage(b *Browser, id string) *Page {
	p := &Page{
		browser: b, id: id, changed: make(chan struct{}), worlds: map[string]*world{}, frameSessions: map[string]session{},
		attachTurn: make(turn, 1), worldTurn: make(turn, 1), inputTurn: make(turn, 1), captureTurn: make(turn, 1),
	}
	p.life, p.end = context.WithCancelCause(b.life)
	p.renderer, p.crash = context.WithCancel(p.life)
	return p
}

// revive lets commands through to a crashed page, which is getting a new renderer. It runs under p.mu.
func (p *Page) revive() {
	if p.renderer.Err() != nil {
		p.renderer, p.crash = context.WithCancel(p.life)
	}
}

// ID returns the page's target id.
func (p *Page) ID() string { return p.id }

func (p *Page) discard(cause error) {
	p.browser.mu.Lock()
	if p.browser.pages[p.id] == p {
		delete(p.browser.pages, p.id)
	}
	p.browser.mu.Unlock()
	p.end(cause)
}

// onDetached handles the end of a CDP session on the page, or on one of its frames or workers.
func (p *Page) onDetached(targetID string) {
	if targetID == p.id {
		p.discard(Errorf(PageNotFound, "the page was closed"))
		return
	}
	p.update(func() {
		delete(p.frameSessions, targetID)
		delete(p.worlds, targetID)
	})
}

// turn is a mutex that a context can give up on.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

// Limit bounds how long a command may take.
type Limit struct {
	TimeoutMs int `json:"timeoutMs,omitzero" jsonschema:"How long to wait, in milliseconds. Default: 10000 for commands on an element, else 30000"`

	accepting    int     // 1 for a command that accepts the dialogs that it meets
	promptAnswer *string // what it answers a prompt
}

// run gives body an attached page and a context that ends with the limit or the page, and turns
// that end into an error that says which it was.
func run[R any](ctx context.Context, p *Page, limit Limit, fallback time.Duration, body func(context.Context) (R, error)) (result R, err error) {
	timeout := fallback
	if limit.TimeoutMs > 0 {
		timeout = time.Duration(limit.TimeoutMs) * time.Millisecond
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var renderer context.Context
	p.update(func() {
		p.answering, p.accepting, renderer = p.answering+1, p.accepting+limit.accepting, p.renderer
		p.promptAnswer = cmp.Or(limit.promptAnswer, p.promptAnswer)
	})
	defer context.AfterFunc(renderer, cancel)()
	defer p.update(func() {
		p.answering, p.accepting = p.answering-1, p.accepting-limit.accepting
		if p.promptAnswer == limit.promptAnswer {
			p.promptAnswer = nil
		}
	})

	if err = p.attach(limited); err == nil {
		if result, err = body(limited); err == nil {
			return result, nil
		}
	}
	p.mu.Lock()
	navigating := p.load.navigating
	p.mu.Unlock()
	waiting, wasWaiting := errors.AsType[notReady](err)
	switch {
	case p.life.Err() != nil:
		err = context.Cause(p.life)
	case ctx.Err() != nil && wasWaiting:
		err = waiting.after(Interrupted, context.Cause(ctx).Error())
	case ctx.Err() != nil:
		err = Errorf(Interrupted, "%v", context.Cause(ctx))
	case renderer.Err() != nil:
		err = Errorf(PageCrashed, "the page crashed; navigate it again or close it")
	case wasWaiting:
		err = waiting.after(waiting.reason.Code, "gave up after "+timeout.String())
	case limited.Err() != nil && navigating:
		err = Errorf(Timeout, "a navigation had no response within %s; give it a larger timeoutMs, or close the page if it is hung", timeout)
	case limited.Err() != nil:
		err = Errorf(Timeout, "the page did not finish within %s; give it a larger timeoutMs, or close it if it is hung", timeout)
	}
	return result, err
}

func (p *Page) attach(ctx context.Context) (err error) {
	if err := p.attachTurn.take(ctx); err != nil {
		return err
	}
	defer p.attachTurn.release()
	if p.ready {
		return nil
	}
	if p.session.id == "" {
		if p.session, err = p.browser.attach(ctx, p, p.id); err != nil {
			if ctx.Err() == nil {
				p.discard(err)
			}
			return err
		}
		p.update(func() { p.mainSessionID = p.session.id })
	}
	var setUp errgroup.Group
	setUp.Go(step(ctx, p.session, page.Enable, page.EnableParams{}))
	// A tab in the background draws no frames and takes no focus.
	setUp.Go(step(ctx, p.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	setUp.Go(func() error {
		tree, err := call(ctx, p.session, page.GetFrameTree, protocol.Empty{})
		p.update(func() {
			if p.load.url == "" {
				p.load.url = frameURL(tree.Get("frameTree").Get("frame"))
			}
		})
		return err
	})
	err = setUp.Wait()
	p.ready = err == nil
	return err
}

// update changes the page's state and wakes those who wait on it.
func (p *Page) update(change func()) {
	p.mu.Lock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
	dialog := p.dialog
	if p.answering == 0 {
		dialog = nil
	}
	if dialog != nil {
		p.dialog = nil
		dialog.Accepted = p.acceptDialogs || p.accepting == p.answering || dialog.Type == "beforeunload"
		if p.promptAnswer != nil {
			dialog.reply = *p.promptAnswer
		}
		if len(p.answered) < maxDialogs {
			p.answered = append(p.answered, *dialog)
		}
	}
	p.mu.Unlock()
	if dialog != nil {
		// This fails if a CDP client answered first, which is as good.
		p.browser.react(func() {
			_ = send(p.life, p.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: dialog.Accepted, PromptText: dialog.reply})
		})
	}
}

// await blocks until the main frame's state meets the condition.
func (p *Page) await(ctx context.Context, condition func(*loadState) bool) error {
	for {
		p.mu.Lock()
		met, changed := condition(&p.load), p.changed
		p.mu.Unlock()
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// do is run for a body with no result.
func (p *Page) do(ctx context.Context, limit Limit, body func(context.Context) error) error {
	_, err := run(ctx, p, limit, pageTimeout, func(ctx context.Context) (struct{}, error) { return struct{}{}, body(ctx) })
	return err
}
