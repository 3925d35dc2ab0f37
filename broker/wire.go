package broker

import (
	"cmp"
	"context"

	"math"
	"slices"

	"cdpgateway/internal/cdp"
)

// hook sees a reply on the reader's goroutine, under process.mu, and may change it.
// Hooks run in the order of the pipe, so they see the browser as the command left it.
type hook func(reply *cdp.Message)

// pending is a command that the browser has not answered.
type pending struct {
	from *channel // where the reply goes; nil for the broker's own commands
	id   int      // the client's id
	tag  any
	via  string // the CDP session that it was sent on
	hook hook
}

var errNoSuchSession = &cdp.Error{Code: cdp.CodeNoSuchSession, Message: "Session with given id not found."}

// register gives a command an id of the process's own, since clients' ids collide.
func (p *process) register(entry pending) int {
	for {
		p.lastID = p.lastID%math.MaxInt32 + 1
		if _, taken := p.pending[p.lastID]; !taken {
			p.pending[p.lastID] = entry
			return p.lastID
		}
	}
}

// send issues a command under process.mu. A failed write needs no handling: the
// process is then ending, which answers everything pending.
func (p *process) send(entry pending, method string, params cdp.Value) {
	if p.ended != nil {
		p.settle(entry, (&cdp.Message{}).Fail(p.ended))
		return
	}
	_ = p.browser.Send(&cdp.Message{ID: p.register(entry), SessionID: entry.via, Method: method, Params: params})
}

// tell sends one of the broker's own commands, whose answer does not matter.
func (p *process) tell(via, method string, params cdp.Value) {
	p.send(pending{via: via}, method, params)
}

// call sends one of the broker's own commands and waits for its result.
func (p *process) call(ctx context.Context, via, method string, params cdp.Value) (cdp.Value, error) {
	return p.callWith(ctx, via, method, params, nil)
}

// callWith also runs onResult as a hook, even if the caller has stopped waiting.
func (p *process) callWith(ctx context.Context, via, method string, params cdp.Value, onResult func(cdp.Value)) (cdp.Value, error) {
	var result cdp.Value
	var err error
	done := make(chan struct{})
	p.mu.Lock()
	p.send(pending{via: via, hook: func(reply *cdp.Message) {
		if result, err = reply.Result.Clone(), reply.Err(); err == nil && onResult != nil {
			onResult(result)
		}
		close(done)
	}}, method, params)
	p.mu.Unlock()
	select {
	case <-done:
	case <-p.life.Done():
	case <-ctx.Done():
	}
	if cause := cmp.Or(context.Cause(p.life), context.Cause(ctx)); cause != nil {
		return nil, cause
	}
	return result, err
}

// read routes the browser's messages until its pipe closes. It never waits for a client.
func (p *process) read() {
	var m cdp.Message
	var unflushed []*Client
	for p.browser.Receive(&m) == nil {
		p.received.Add(1)
		p.mu.Lock()
		client, tag := p.route(&m)
		p.mu.Unlock()
		if client != nil {
			client.sink.Deliver(&m, tag)
			if !slices.Contains(unflushed, client) {
				unflushed = append(unflushed, client)
			}
		}
		if !p.browser.Ready() {
			for _, client := range unflushed {
				client.sink.Flush()
			}
			unflushed = slices.Delete(unflushed, 0, len(unflushed))
		}
	}
	p.stop(ErrBrowserExited)
}

// route readdresses m and returns the client that is to get it, if any.
func (p *process) route(m *cdp.Message) (*Client, any) {
	if m.Method == "" {
		entry, known := p.pending[m.ID]
		if !known {
			return nil, nil
		}
		delete(p.pending, m.ID)
		return entry.complete(m), entry.tag
	}
	if m.SessionID == "" || m.SessionID == p.tabCatcher {
		if handle := ownEvents[m.Method]; handle != nil {
			handle(p, m)
		}
		return nil, nil
	}
	ch := p.channels[m.SessionID]
	if ch == nil {
		return nil, nil
	}
	m.SessionID = ch.publicID
	if handle := channelEvents[m.Method]; handle != nil && !handle(ch, m) {
		return nil, nil
	}
	return ch.client, nil
}

// complete runs the hook, and addresses the reply to its client. A hook keeps the
// reply back by clearing it.
func (entry pending) complete(reply *cdp.Message) *Client {
	if entry.hook != nil {
		entry.hook(reply)
	}
	if entry.from == nil || entry.from.client.closed || reply.Result == nil && reply.Error == nil {
		return nil
	}
	reply.ID, reply.SessionID = entry.id, entry.from.publicID
	return entry.from.client
}

// settle answers a command in the browser's place.
func (p *process) settle(entry pending, reply *cdp.Message) {
	if client := entry.complete(reply); client != nil {
		client.deliver(reply, entry.tag)
	}
}

// abandon answers the pending commands that match. Chromium leaves those of a
// detached CDP session unanswered.
func (p *process) abandon(err error, matches func(pending) bool) {
	var ids []int
	for id, entry := range p.pending {
		if matches(entry) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range ids {
		if entry, open := p.pending[id]; open {
			delete(p.pending, id)
			p.settle(entry, (&cdp.Message{}).Fail(err))
		}
	}
}

func (p *process) failPending(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = cause
	p.abandon(cause, func(pending) bool { return true })
}

// ownEvents are those that the broker's own CDP sessions hear.
var ownEvents = map[string]func(*process, *cdp.Message){
	"Target.targetCreated":      (*process).onTargetInfo,
	"Target.targetInfoChanged":  (*process).onTargetInfo,
	"Target.targetDestroyed":    (*process).onTargetDestroyed,
	"Target.targetCrashed":      (*process).onTargetCrashed,
	"Target.attachedToTarget":   (*process).onCaught,
	"Target.detachedFromTarget": (*process).onHoldDetached,
	"Browser.downloadWillBegin": (*process).onDownloadBegins,
	"Browser.downloadProgress":  (*process).onDownloadProgress,
}

// channelEvents are the events of a client's CDP session that the broker must see.
// Each reports whether the client is still to get it.
var channelEvents = map[string]func(*channel, *cdp.Message) bool{
	"Target.attachedToTarget":            (*channel).onAttached,
	"Target.detachedFromTarget":          (*channel).onDetached,
	"Inspector.targetReloadedAfterCrash": (*channel).onWorkerRestarted,
	"Tracing.tracingComplete":            (*channel).onTraceComplete,
	"Page.downloadWillBegin":             (*channel).onPageDownload,
	"Page.downloadProgress":              (*channel).onPageDownloadProgress,
	"Network.requestWillBeSent":          (*channel).onRequest,
	"Network.responseReceived":           (*channel).onResponse,
	"Network.loadingFinished":            (*channel).onRequestFinished,
	"Network.loadingFailed":              (*channel).onRequestFailed,
}
