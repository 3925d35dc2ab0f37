package groups

import (
	"fmt"
	"slices"
	"strings"
)

// page picks a CDP session: mostly a live one, and now and then one that has gone.
func (p *player) page() *Session {
	live := slices.DeleteFunc(slices.Clone(p.pages), func(s *Session) bool { return p.closed[s.ID] })
	if len(live) == 0 || p.IntN(12) == 0 {
		return pick(p, p.pages)
	}
	return pick(p, live)
}

func (p *player) open(context string) {
	params := []any{"url", "about:blank"}
	if context != "" {
		params = append(params, "browserContextId", context)
	}
	if id := p.do(p.browser, "Target.createTarget", params...).Result.Get("targetId").Str; id != "" {
		p.targets, p.owner[id] = append(p.targets, id), "context "+context
		p.t.Eventually("the blank document is there", func() bool {
			return p.quietly(p.browser, "Target.getTargetInfo", "targetId", id).Result.Get("targetInfo.title").Str != ""
		})
	}
}

func (p *player) attach(target string) {
	if id := p.do(p.browser, "Target.attachToTarget", "targetId", target, "flatten", true).Result.Get("sessionId").Str; id != "" {
		page := p.browser.On(id)
		page.TargetID = target
		p.pages = append(p.pages, page)
		p.do(page, "Page.enable")
		p.load(page, pageOne)
	}
}

// load waits for the load on every CDP session of the page. Chromium's reply to Page.navigate
// races the new document's events, so it is noted apart from them.
func (p *player) load(page *Session, path string) {
	page.Forget()
	navigation := p.quietly(page, "Page.navigate", "url", p.t.URL(path))
	p.lines = append(p.lines, p.normalise(fmt.Sprint("→ load ", path, " ", canonical(navigation.Result, navigation.Error))))
	for _, other := range p.pages {
		if navigation.Err() == nil && other.TargetID == page.TargetID && !p.closed[other.ID] {
			other.Event("Page.frameStoppedLoading", "frameId", page.TargetID)
		}
	}
}

// gone waits until a target that was told to close has done so.
func (p *player) gone(target string) {
	if p.closed[target] {
		return
	}
	p.closed[target] = true
	p.browser.Event("Target.targetDestroyed", "targetId", target)
	for _, page := range p.pages {
		if page.TargetID == target && !p.closed[page.ID] {
			p.closed[page.ID] = true
			p.browser.Event("Target.detachedFromTarget", "sessionId", page.ID)
		}
	}
}

func (p *player) closeTarget(target string) {
	p.do(p.browser, "Target.closeTarget", "targetId", target)
	p.gone(target)
}

func (p *player) text() string {
	var text strings.Builder
	for range p.IntN(6) {
		text.WriteString(pick(p, []string{"a", "Z9", " ", `"`, `\`, "\n", "\x00", "é", "漢", "😀", "\u2028", "</script>", strings.Repeat("x", 300)}))
	}
	return text.String()
}

func (p *player) value(depth int) any {
	switch kind := p.IntN(7); {
	case kind == 0:
		return p.text()
	case kind == 1:
		return p.Int64N(1<<(1+p.IntN(52))) - 100
	case kind == 2:
		return p.NormFloat64() * 1e6
	case kind == 3 || depth == 0:
		return pick(p, []any{nil, true, false})
	case kind == 4:
		return P{p.text(): p.value(depth - 1), "k": p.value(depth - 1)}
	default:
		return []any{p.value(depth - 1), p.value(depth - 1)}
	}
}

var (
	selectors   = []string{"h1", "li", "#name", "#box", "#absent", "!!"}
	expressions = []string{
		"document.title", "[innerWidth > 0, location.pathname]", "window.count = (window.count ?? 0) + 1", "null.x", "(", "2n ** 70n", "Symbol('s')",
		"console.log('one', 2, [3]); console.error('four')", "new Map([[1, {a: 2}]])", "Promise.reject(7)", "document.body.append(document.createElement('hr'))",
		"history.replaceState(null, '', '?replaced')", "localStorage.length", "document.cookie", "window.report?.('called')", "'\\ud800'.length",
	}
)

// onNode runs a DOM command on the element that a random selector finds, or fails to.
func onNode(method string, params ...any) func(*player) {
	return func(p *player) {
		page := p.page()
		root := p.do(page, "DOM.getDocument").Result.Get("root.nodeId").Int()
		node := p.do(page, "DOM.querySelector", "nodeId", root, "selector", pick(p, selectors)).Result.Get("nodeId").Int()
		p.do(page, method, append([]any{"nodeId", node}, params...)...)
	}
}

func evaluate(p *player) {
	p.do(p.page(), "Runtime.evaluate", "expression", pick(p, expressions), "returnByValue", p.IntN(2) == 0, "awaitPromise", true, "generatePreview", true)
}

// steps are what a sequence is drawn from. Each waits for whatever it starts.
var steps = []func(*player){
	func(p *player) {
		p.contexts = append(p.contexts, p.do(p.browser, "Target.createBrowserContext", "disposeOnDetach", true).Result.Get("browserContextId").Str)
	},
	func(p *player) {
		context := pick(p, append([]string{missingID}, p.contexts[1:]...))
		var inside []string
		for _, target := range p.targets {
			if p.owner[target] == "context "+context && !p.closed[target] {
				inside = append(inside, target)
			}
		}
		// Chromium closes a context's pages in no fixed order, so at most one is left to it.
		for len(inside) > 1 {
			p.closeTarget(inside[0])
			inside = inside[1:]
		}
		p.do(p.browser, "Target.disposeBrowserContext", "browserContextId", context)
		for _, target := range inside {
			p.gone(target)
		}
	},
	func(p *player) { p.open(pick(p, append([]string{""}, p.contexts...))) },
	func(p *player) { p.attach(pick(p, p.targets)) },
	func(p *player) { p.attach(p.targets[len(p.targets)-1]) },
	func(p *player) { p.closeTarget(pick(p, p.targets)) },
	func(p *player) {
		page := pick(p, p.pages)
		p.do(p.browser, "Target.detachFromTarget", "sessionId", page.ID)
		p.closed[page.ID] = true
	},
	func(p *player) { p.do(p.page(), "Target.getTargetInfo") },
	func(p *player) {
		p.load(p.page(), pick(p, []string{pageTwo, formPage, scriptPage, redirect(302, formPage), "/wire/status/404"}))
	},
	func(p *player) {
		p.do(p.page(), pick(p, []string{"Runtime.enable", "Runtime.enable", "Runtime.disable", "DOM.disable"}))
	},
	evaluate, evaluate, evaluate,
	func(p *player) {
		page := p.page()
		global := p.do(page, "Runtime.evaluate", "expression", "({})").Result.Get("result.objectId").Str
		p.do(page, "Runtime.callFunctionOn", "objectId", global, "functionDeclaration", "function (x) { return this.x = x }", "arguments", []P{{"value": p.value(3)}}, "returnByValue", true)
		p.do(page, pick(p, []string{"Runtime.getProperties", "Runtime.releaseObject"}), "objectId", global, "ownProperties", true)
	},
	func(p *player) { p.do(p.page(), "Runtime.addBinding", "name", "report") },
	func(p *player) {
		p.do(p.page(), "Page.addScriptToEvaluateOnNewDocument", "source", pick(p, []string{"window.count = 100", "console.log('early')"}))
	},
	func(p *player) {
		p.do(p.page(), pick(p, []string{"Page.getFrameTree", "Page.getNavigationHistory", "Schema.getDomains"}))
	},
	onNode("DOM.getOuterHTML"), onNode("DOM.describeNode", "depth", 2), onNode("DOM.focus"), onNode("DOM.removeNode"), onNode("DOM.resolveNode"),
	onNode("DOM.setAttributeValue", "name", "title", "value", "é\n"),
	func(p *player) { p.do(p.page(), "Input.insertText", "text", p.text()) },
	func(p *player) {
		page := p.page()
		p.do(page, "Emulation.setDeviceMetricsOverride", "width", pick(p, []int{-1, 320, 1024}), "height", 500, "deviceScaleFactor", 1+p.IntN(2), "mobile", false)
		p.do(page, "Emulation.setUserAgentOverride", "userAgent", pick(p, []string{"Tester/1", "bad\nagent"}))
	},
	func(p *player) {
		context := pick(p, p.contexts)
		p.do(p.browser, "Storage.setCookies", "browserContextId", context, "cookies", []P{{"name": "c", "value": fmt.Sprint(p.IntN(100)), "url": pick(p, []string{p.t.URL("/"), "nowhere"})}})
		p.do(p.browser, pick(p, []string{"Storage.getCookies", "Storage.getCookies", "Storage.clearCookies"}), "browserContextId", context)
	},
	func(p *player) { p.do(p.page(), "Runtime.evaluate", "expression", pick(p, []any{nil, 5, P{}})) },
}
