package driver

import (
	"slices"

	protocol "github.com/chromedp/cdproto/cdp"

	"cdpgateway/internal/cdp"
)

const maxLoaders = 32

// loadState follows the main frame.
type loadState struct {
	url     string
	loaders []string // of the latest documents, oldest first
	jumps   int      // navigations within the document
	// requested: the page asked for a navigation that the browser has not begun.
	// navigating: the browser has begun one that has neither committed nor been dropped.
	requested, navigating bool
	parsed, loaded        bool
	failed                bool // it shows an error page
}

// current identifies the document that the frame shows.
func (l *loadState) current() string {
	if len(l.loaders) == 0 {
		return ""
	}
	return l.loaders[len(l.loaders)-1]
}

func frameURL(frame cdp.Value) string {
	if failed := frame.Get("unreachableUrl").Text(); failed != "" {
		return failed
	}
	return frame.Get("url").Text() + frame.Get("urlFragment").Text()
}

// pageEvents say what each event of the page's own CDP session changes. They run under p.mu.
var pageEvents = map[string]func(p *Page, params cdp.Value){
	"Page.frameRequestedNavigation": func(p *Page, params cdp.Value) {
		if params.Get("frameId").Is(p.id) && params.Get("disposition").Is("currentTab") {
			p.load.requested = true
		}
	},
	"Page.frameStartedNavigating": func(p *Page, params cdp.Value) {
		if params.Get("frameId").Is(p.id) {
			p.load.requested, p.load.navigating = false, true
		}
	},
	"Page.frameNavigated": func(p *Page, params cdp.Value) {
		frame := params.Get("frame")
		if !frame.Get("id").Is(p.id) {
			return
		}
		restored := params.Get("type").Is("BackForwardCacheRestore")
		loaders := append(p.load.loaders, frame.Get("loaderId").Text())
		loaders = slices.Delete(loaders, 0, max(0, len(loaders)-maxLoaders))
		p.load = loadState{url: frameURL(frame), loaders: loaders, parsed: restored, loaded: restored, failed: frame.Get("unreachableUrl") != nil}
		p.revive()
		clear(p.worlds)
	},
	"Page.navigatedWithinDocument": func(p *Page, params cdp.Value) {
		if params.Get("frameId").Is(p.id) {
			p.load.url, p.load.requested, p.load.navigating = params.Get("url").Text(), false, false
			p.load.jumps++
		}
	},
	"Page.frameStoppedLoading": func(p *Page, params cdp.Value) {
		if params.Get("frameId").Is(p.id) {
			p.load.navigating, p.load.parsed, p.load.loaded = false, true, true
		}
	},
	"Page.downloadWillBegin": func(p *Page, params cdp.Value) {
		if params.Get("frameId").Is(p.id) {
			p.load.requested, p.load.navigating = false, false
		}
	},
	"Page.frameDetached":        func(p *Page, params cdp.Value) { delete(p.worlds, params.Get("frameId").Text()) },
	"Page.domContentEventFired": func(p *Page, _ cdp.Value) { p.load.parsed = true },
	"Page.loadEventFired":       func(p *Page, _ cdp.Value) { p.load.parsed, p.load.loaded = true, true },
	"Page.javascriptDialogOpening": func(p *Page, params cdp.Value) {
		p.dialog = &Dialog{Type: params.Get("type").Text(), Message: params.Get("message").Text(), reply: params.Get("defaultPrompt").Text()}
	},
	"Page.javascriptDialogClosed": func(p *Page, _ cdp.Value) { p.dialog = nil },
	"Inspector.targetCrashed":     func(p *Page, _ cdp.Value) { p.crash() },
}

func (p *Page) onEvent(event *cdp.Message) {
	p.mu.Lock()
	w, main := p.watcher, p.mainSessionID
	p.mu.Unlock()
	switch handle, params := pageEvents[event.Method], event.Params; {
	case handle != nil && event.SessionID == main:
		p.update(func() { handle(p, params) })
	case event.Method == "Page.fileChooserOpened": // also from a cross-site frame's session
		opened := &chooser{protocol.BackendNodeID(params.Get("backendNodeId").Int()), params.Get("mode").Is("selectMultiple")}
		p.update(func() { p.chooser = opened })
	case w != nil:
		w.onEvent(event)
	}
}
