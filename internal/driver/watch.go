package driver

import (
	"context"
	"slices"
	"strings"
	"sync"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"golang.org/x/sync/errgroup"

	"cdpgateway/internal/cdp"
)

// maxOpenRequests bounds the URLs kept for requests that have not ended.
const maxOpenRequests = 50_000

// The kinds of Trouble.
const (
	ConsoleMessage = "console"
	PageError      = "page-error"
	RequestFailed  = "request-failed"
)

// Trouble is a console warning or error, an uncaught exception or a failed request.
type Trouble struct{ Kind, Level, Text, URL string }

type watcher struct {
	page   *Page
	report func(Trouble)

	mu       sync.Mutex
	requests map[string]string // URL by request id
}

// Watch reports the trouble of the page and its frames and workers for the rest of its life, and
// answers its dialogs. report must not block.
func (p *Page) Watch(ctx context.Context, report func(Trouble)) error {
	w := &watcher{page: p, report: report, requests: map[string]string{}}
	return p.do(ctx, Limit{}, func(ctx context.Context) error {
		p.update(func() {
			p.watcher = w
			p.answering++
		})
		return w.enable(ctx, p.session)
	})
}

// Flush returns once the page's trouble so far has been reported. An unhandled rejection is reported
// by a later task than the one that caused it.
func (p *Page) Flush(ctx context.Context) error {
	return p.inMainFrame(ctx, "runQueuedTasks", nil, nil)
}

func (w *watcher) enable(ctx context.Context, s session) error {
	var all errgroup.Group
	all.Go(step(ctx, s, runtime.Enable, protocol.Empty{}))
	all.Go(step(ctx, s, log.Enable, protocol.Empty{}))
	// Bodies are never read, so the browser need keep none.
	all.Go(step(ctx, s, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1)), MaxPostDataSize: new(int64(1))}))
	all.Go(step(ctx, s, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true),
		Filter: target.Filter{{Type: "iframe"}, {Type: "worker"}},
	}))
	return all.Wait()
}

func (w *watcher) onEvent(event *cdp.Message) {
	params := event.Params
	switch event.Method {
	case "Target.attachedToTarget":
		child := w.page.browser.listen(w.page, params.Get("sessionId").Text())
		w.page.browser.react(func() {
			// A frame or worker may end at any time, and then has nothing to report.
			_ = w.enable(w.page.life, child)
			_ = send(w.page.life, child, runtime.RunIfWaitingForDebugger, protocol.Empty{})
		})
	case "Runtime.consoleAPICalled":
		var words []string
		for argument := range params.Get("args").Items() {
			words = append(words, objectText(argument))
		}
		w.console(params.Get("type").Text(), strings.Join(words, " "), "")
	case "Log.entryAdded":
		// A worker's messages also come from its own session.
		if entry := params.Get("entry"); !entry.Get("source").Is("worker") {
			w.console(entry.Get("level").Text(), entry.Get("text").Text(), entry.Get("url").Text())
		}
	case "Runtime.exceptionThrown":
		details := params.Get("exceptionDetails")
		w.report(Trouble{Kind: PageError, Text: thrownMessage(details), URL: details.Get("url").Text()})
	case "Network.requestWillBeSent":
		w.mu.Lock()
		if url := params.Get("request").Get("url").Text(); len(w.requests) < maxOpenRequests {
			w.requests[params.Get("requestId").Text()] = strings.Clone(url[:min(len(url), 2048)])
		}
		w.mu.Unlock()
	case "Network.loadingFinished", "Network.loadingFailed":
		id := params.Get("requestId").Text()
		w.mu.Lock()
		url := w.requests[id]
		delete(w.requests, id)
		w.mu.Unlock()
		if event.Method == "Network.loadingFailed" && !isFavicon(url) {
			w.report(Trouble{Kind: RequestFailed, Text: params.Get("errorText").Text(), URL: url})
		}
	}
}

func (w *watcher) console(level, text, url string) {
	if slices.Contains([]string{"warning", "error"}, level) && !isFavicon(url) {
		w.report(Trouble{Kind: ConsoleMessage, Level: level, Text: text, URL: url})
	}
}

// isFavicon spots the request that a browser with a window makes on its own.
func isFavicon(url string) bool { return strings.HasSuffix(url, "/favicon.ico") }

// thrownMessage is an Error's message, without the name of its class.
func thrownMessage(details cdp.Value) string {
	text := exceptionText(details)
	if name, message, found := strings.Cut(text, ": "); found && details.Get("exception").Get("subtype").Is("error") && !strings.Contains(name, " ") {
		return message
	}
	return text
}
