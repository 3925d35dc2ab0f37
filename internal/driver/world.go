package driver

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"cdpgateway/internal/cdp"
)

//go:embed script/*.js
var scripts embed.FS

// installer joins the modules in script/ into one function. They share one scope, so dropping
// their import lines and export keywords is all the bundling they need.
var installer = sync.OnceValue(func() string {
	var source strings.Builder
	source.WriteString("function (prefix) {\n'use strict';\n")
	names, _ := fs.Glob(scripts, "script/*.js")
	for _, name := range names {
		module, _ := scripts.ReadFile(name)
		for line := range strings.Lines(string(module)) {
			if !strings.HasPrefix(line, "import ") {
				source.WriteString(strings.TrimPrefix(line, "export "))
			}
		}
	}
	source.WriteString("return install(prefix);\n}")
	return source.String()
})

// world is the driver's script, installed in one document.
type world struct {
	session session
	frameID string
	object  runtime.RemoteObjectID
	prefix  string // of its references
	parent  *world // nil in the main frame
	owner   string // the reference of the frame's element in parent
}

// errDocumentGone means that a navigation took the document away under a call.
var errDocumentGone = notReady{Errorf(Timeout, "the page is still navigating")}

func isDocumentGone(err error) bool {
	return refusedWith(err, "Cannot find context", "Could not find object", "Execution context was destroyed",
		"Inspected target navigated or closed", "Session with given id not found", "No frame for given id", "Promise was collected")
}

// install returns the frame's world, and makes it on first use. place says where the frame is.
func (p *Page) install(ctx context.Context, place world) (*world, error) {
	if err := p.worldTurn.take(ctx); err != nil {
		return nil, err
	}
	defer p.worldTurn.release()
	p.mu.Lock()
	known, document := p.worlds[place.frameID], p.load.current()
	p.mu.Unlock()
	if known != nil {
		return known, nil
	}

	w := &place
	w.prefix = fmt.Sprintf("d%de", p.browser.documents.Add(1))
	create := page.CreateIsolatedWorldParams{FrameID: protocol.FrameID(w.frameID), WorldName: "cdp-gateway"}
	created, err := call(ctx, w.session, page.CreateIsolatedWorld, create)
	if w.parent != nil && refusedWith(err, "No frame for given id") {
		// A cross-site frame is a target of its own.
		if w.session, err = p.frameSession(ctx, w.frameID); err == nil {
			created, err = call(ctx, w.session, page.CreateIsolatedWorld, create)
		}
	}
	var installed cdp.Value
	if err == nil {
		installed, err = callFunction(ctx, w.session, runtime.CallFunctionOnParams{
			FunctionDeclaration: installer(),
			ExecutionContextID:  runtime.ExecutionContextID(created.Get("executionContextId").Int()),
		}, w.prefix)
	}
	if err != nil {
		return nil, err
	}
	w.object = runtime.RemoteObjectID(installed.Get("objectId").Text())

	p.mu.Lock()
	defer p.mu.Unlock()
	// Context ids start again in a new process, where this one may be the page's own world.
	if p.load.current() != document {
		return nil, errDocumentGone
	}
	p.worlds[w.frameID] = w
	return w, nil
}

// frameSession returns the CDP session of a cross-site frame. It runs under worldTurn.
func (p *Page) frameSession(ctx context.Context, frameID string) (session, error) {
	p.mu.Lock()
	s, known := p.frameSessions[frameID]
	p.mu.Unlock()
	if known {
		return s, nil
	}
	s, err := p.browser.attach(ctx, p, frameID)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Code == PageNotFound {
		return s, errDocumentGone
	}
	if err == nil {
		p.update(func() { p.frameSessions[frameID] = s })
	}
	return s, err
}

// worldOf returns the world that a reference came from, or without one the main frame's.
func (p *Page) worldOf(ctx context.Context, ref string) (*world, error) {
	if ref == "" {
		return p.install(ctx, world{session: p.session, frameID: p.id})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.worlds {
		if strings.HasPrefix(ref, w.prefix) {
			return w, nil
		}
	}
	return nil, Errorf(StaleReference, "%q is not a reference into the page as it is now; take a new snapshot", ref)
}

// frameWorld returns the world of the frame that an element of parent holds.
func (p *Page) frameWorld(ctx context.Context, parent *world, owner string) (*world, error) {
	var frameID string
	err := p.withElement(ctx, parent, owner, func(element runtime.RemoteObjectID) error {
		described, err := call(ctx, parent.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element})
		frameID = described.Get("node").Get("frameId").Text()
		return err
	})
	if err != nil {
		return nil, err
	}
	if frameID == "" {
		return nil, errDocumentGone
	}
	return p.install(ctx, world{session: parent.session, frameID: frameID, parent: parent, owner: owner})
}

// withElement lends use a handle on an element, for the CDP commands that take one.
func (p *Page) withElement(ctx context.Context, w *world, ref string, use func(runtime.RemoteObjectID) error) error {
	handle, err := p.callIn(ctx, w, runtime.CallFunctionOnParams{FunctionDeclaration: "function (ref) { return this.element(ref); }"}, ref)
	if err != nil {
		return err
	}
	element := runtime.RemoteObjectID(handle.Get("objectId").Text())
	err = use(element)
	// The handle also goes with its document.
	_ = send(ctx, w.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: element})
	return err
}

// invoke calls a function of script/main.js and decodes its value into result, unless that is nil.
func (p *Page) invoke(ctx context.Context, w *world, name string, argument, result any) error {
	returned, err := p.callIn(ctx, w, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function (request) { return this.call(...request); }",
		ReturnByValue:       new(true),
		AwaitPromise:        new(true),
	}, []any{name, argument})
	if err != nil {
		return err
	}
	if problem := returned.Get("value").Get("problem"); problem != nil {
		failure := new(Error)
		if err := decode(problem, failure); err != nil {
			return err
		}
		if problem.Get("retry").True() {
			return notReady{failure}
		}
		return failure
	}
	if result == nil {
		return nil
	}
	return decode(returned.Get("value").Get("value"), result)
}

// invokeOn is invoke in the document that holds the target.
func (p *Page) invokeOn(ctx context.Context, target Target, name string, argument, result any) (*world, error) {
	w, err := p.worldOf(ctx, target.Ref)
	if err != nil {
		return nil, err
	}
	return w, p.invoke(ctx, w, name, argument, result)
}

func (p *Page) callIn(ctx context.Context, w *world, params runtime.CallFunctionOnParams, argument any) (cdp.Value, error) {
	params.ObjectID = w.object
	result, err := callFunction(ctx, w.session, params, argument)
	if isDocumentGone(err) {
		p.mu.Lock()
		if p.worlds[w.frameID] == w {
			delete(p.worlds, w.frameID)
		}
		p.mu.Unlock()
	}
	return result, err
}

// callFunction passes one argument, which must not be empty: cdproto would leave it out.
func callFunction(ctx context.Context, s session, params runtime.CallFunctionOnParams, argument any) (cdp.Value, error) {
	text, err := encode(argument)
	if err != nil {
		return nil, err
	}
	params.Arguments = []*runtime.CallArgument{{Value: text}}
	reply, err := call(ctx, s, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, err
	}
	if thrown := reply.Get("exceptionDetails"); thrown != nil {
		return nil, Errorf(EvaluationFailed, "reading the page failed: %s", exceptionText(thrown))
	}
	return reply.Get("result"), nil
}

// fields is the argument of a script function.
type fields = map[string]any

// retry repeats attempt for as long as it fails in a way that time may cure.
func retry(ctx context.Context, attempt func(count int) error) error {
	var waiting error
	for count := 0; ; count++ {
		began := time.Now()
		err := attempt(count)
		switch {
		case errors.As(err, new(notReady)):
			waiting = err
		case isDocumentGone(err):
			waiting = errDocumentGone
		case err != nil && ctx.Err() != nil && waiting != nil:
			return waiting
		default:
			return err
		}
		// Looking never takes more than half of a large page's time.
		pause := max(min(time.Duration(count)*5*time.Millisecond, 50*time.Millisecond), min(time.Since(began), 250*time.Millisecond))
		if Sleep(ctx, pause) != nil {
			return waiting
		}
	}
}

// Sleep pauses until the time has passed or the context ends.
func Sleep(ctx context.Context, pause time.Duration) error {
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
