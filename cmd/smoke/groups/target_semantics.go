package groups

import (
	"strings"

	"cdpgateway/cmd/smoke/suite"
)

var (
	onlyTabs   = []P{{"type": "tab"}, {"exclude": true}}
	everything = []P{{}}
)

func targetSemantics() *suite.Group {
	g := &suite.Group{Name: "target-semantics", About: "Tab and page targets, auto-attach, waiting for the debugger, contexts"}
	discoveryCases(g)
	attachCases(g)
	contextCases(g)
	return g
}

func discoveryCases(g *suite.Group) {
	g.Add("a new target is announced before createTarget's reply", func(t *T) {
		b := t.Connect()
		b.Call("Target.setDiscoverTargets", "discover", true)
		reply := b.Send("Target.createTarget", "url", "about:blank").Message()
		event := b.EventMessage("Target.targetCreated", "targetInfo.targetId", reply.Result.Get("targetId"))
		t.Check(event.Index < reply.Index, "the reply came first")
		t.Equal(event.Params.Get("targetInfo.[type,attached,canAccessOpener]"), []any{"page", false, false})
		t.Check(event.Params.Get("targetInfo.browserContextId").Str != "", "no context in %s", event.Raw)
	})
	g.Add("discovery announces an existing page once, before its reply", func(t *T) {
		b := t.Connect()
		target := b.NewTarget()
		for range 2 {
			b.Call("Target.setDiscoverTargets", "discover", true)
			t.Equal(len(b.Events("Target.targetCreated", "targetInfo.targetId", target)), 1)
		}
	})
	g.Add("discovery follows a page's address and its end", func(t *T) {
		b := t.Connect()
		b.Call("Target.setDiscoverTargets", "discover", true)
		page := b.NewPage(pageOne)
		b.Event("Target.targetInfoChanged", "targetInfo.targetId", page.TargetID, "targetInfo.url", t.URL(pageOne))
		t.Equal(b.Call("Target.closeTarget", "targetId", page.TargetID), P{"success": true})
		b.Event("Target.targetDestroyed", "targetId", page.TargetID)
		t.Check(!targetInfo(b, page.TargetID).Exists(), "a closed page is still listed")
	})
	g.Add("getTargets and getTargetInfo give the live title", func(t *T) {
		page := t.Page(pageOne)
		page.Eval("document.title = 'Renamed'")
		t.Eventually("the title is listed", func() bool { return targetInfo(page.Browser(), page.TargetID).Get("title").Str == "Renamed" })
		t.Equal(page.Call("Target.getTargetInfo").Get("targetInfo"), targetInfo(page.Browser(), page.TargetID))
	})
	g.Add("a page is listed as attached only while a client is", func(t *T) {
		b := t.Connect()
		target := b.NewTarget()
		t.Equal(targetInfo(b, target).Get("attached"), false)
		page := b.Attach(target)
		t.Equal(targetInfo(b, target).Get("attached"), true)
		b.Call("Target.detachFromTarget", "sessionId", page.ID)
		t.Equal(targetInfo(b, target).Get("attached"), false)
	})
	g.Add("tab targets are listed only when the filter asks", func(t *T) {
		page := t.Page(pageOne + "?tab")
		b := page.Browser()
		types := `targetInfos.#(url=="` + t.URL(pageOne+"?tab") + `")#.type`
		t.Equal(b.Call("Target.getTargets").Get(types), []string{"page"})
		t.Equal(b.Call("Target.getTargets", "filter", onlyTabs).Get(types), []string{"tab"})
		t.Equal(len(b.Call("Target.getTargets", "filter", everything).Get(types).Array()), 2)
	})
	g.Add("discovery with an open filter announces the browser, the tab and the page", func(t *T) {
		b := t.Connect()
		b.Call("Target.setDiscoverTargets", "discover", true, "filter", everything)
		b.Event("Target.targetCreated", "targetInfo.type", "browser")
		b.Forget()
		b.Event("Target.targetCreated", "targetInfo.targetId", b.NewTarget())
		t.Equal(len(b.Events("Target.targetCreated", "targetInfo.type", "tab")), 1)
	})
	g.Add("the browser session describes itself as the browser", func(t *T) {
		t.Equal(t.Connect().Call("Target.getTargetInfo").Get("targetInfo.[type,attached]"), []any{"browser", true})
	})
	g.Add("a page session can list and open targets", func(t *T) {
		page := t.Page(pageOne)
		target := page.NewTarget()
		t.Equal(targetInfo(page, target).Get("browserContextId"), targetInfo(page, page.TargetID).Get("browserContextId"))
	})
	g.Add("a popup names its opener", func(t *T) {
		page := t.Page(pageOne)
		page.Browser().Call("Target.setDiscoverTargets", "discover", true)
		page.Eval("void open('two.html')")
		popup := page.Browser().Event("Target.targetCreated", "targetInfo.openerId", page.TargetID).Get("targetInfo")
		t.Equal(popup.Get("[canAccessOpener,openerFrameId]"), []any{true, page.TargetID})
	})
	g.Add("a crashed page is reported and can be closed", func(t *T) {
		b := t.Connect()
		page := b.NewPage(pageOne, "browserContextId", b.NewContext())
		b.Call("Target.setDiscoverTargets", "discover", true)
		page.Call("Inspector.enable")
		page.Send("Page.crash")
		page.Event("Inspector.targetCrashed")
		b.Event("Target.targetCrashed", "targetId", page.TargetID)
		b.Call("Target.closeTarget", "targetId", page.TargetID)
		b.Event("Target.targetDestroyed", "targetId", page.TargetID)
	})
	for _, method := range []string{"attachToTarget", "closeTarget", "activateTarget", "getTargetInfo"} {
		g.Add(method+" of an unknown target fails with -32602", func(t *T) {
			t.Contains(t.Connect().Fails(suite.BadParams, "Target."+method, "targetId", missingID, "flatten", true), "No target ")
		})
	}
}

func attachCases(g *suite.Group) {
	g.Add("repeated auto-attach attaches to a page once, before the reply", func(t *T) {
		b := t.Connect()
		target := b.NewTarget()
		for range 3 {
			autoAttach(b, true)
			t.Equal(len(b.Events("Target.attachedToTarget", "targetInfo.targetId", target, "waitingForDebugger", false)), 1)
		}
	})
	g.Add("auto-attach comes before createTarget's reply", func(t *T) {
		b := t.Connect()
		autoAttach(b, true)
		reply := b.Send("Target.createTarget", "url", "about:blank").Message()
		event := b.EventMessage("Target.attachedToTarget", "targetInfo.targetId", reply.Result.Get("targetId"), "waitingForDebugger", true)
		t.Check(event.Index < reply.Index, "the reply came first")
	})
	g.Add("turning auto-attach off detaches, and on again attaches afresh", func(t *T) {
		b := t.Connect()
		target := b.NewTarget()
		autoAttach(b, false)
		first := b.Attached("targetInfo.targetId", target)
		b.Call("Target.setAutoAttach", "autoAttach", false, "waitForDebuggerOnStart", false, "flatten", true)
		b.Event("Target.detachedFromTarget", "sessionId", first.ID)
		first.Fails(suite.NoSuchSession, "Runtime.enable")
		autoAttach(b, false)
		t.Equal(b.Attached("targetInfo.targetId", target).Eval("1 + 1"), 2)
	})
	g.Add("repeated auto-attach attaches again to a page that was detached", func(t *T) {
		b := t.Connect()
		target := b.NewTarget()
		autoAttach(b, false)
		b.Call("Target.detachFromTarget", "sessionId", b.Attached("targetInfo.targetId", target).ID)
		autoAttach(b, false)
		t.Equal(len(b.Events("Target.attachedToTarget", "targetInfo.targetId", target)), 2)
	})
	g.Add("a narrower auto-attach filter keeps what is attached", func(t *T) {
		b := t.Connect()
		target := b.NewTarget()
		autoAttach(b, false)
		page := b.Attached("targetInfo.targetId", target)
		autoAttach(b, false, "filter", onlyTabs)
		t.Equal(page.Eval("1 + 1"), 2)
	})
	g.Add("a filter of the wrong shape fails with -32602", func(t *T) {
		b := t.Connect()
		for _, filter := range []any{"page", nil, []any{"page"}, []P{{"type": 5}}, []P{{"exclude": "yes"}}} {
			b.Fails(suite.BadParams, "Target.getTargets", "filter", filter)
			b.Fails(suite.BadParams, "Target.setDiscoverTargets", "discover", true, "filter", filter)
			b.Fails(suite.BadParams, "Target.setAutoAttach", "autoAttach", true, "waitForDebuggerOnStart", false, "flatten", true, "filter", filter)
		}
	})
	g.Add("a page is reached through its tab", func(t *T) {
		b := t.Connect()
		autoAttach(b, true, "filter", onlyTabs)
		b.Forget()
		target := b.NewTarget()
		tab := b.Attached("targetInfo.type", "tab")
		autoAttach(tab, true)
		page := tab.Attached("targetInfo.targetId", target)
		page.Call("Runtime.runIfWaitingForDebugger")
		tab.Call("Runtime.runIfWaitingForDebugger")
		t.Equal(page.Eval("1 + 1"), 2)
		b.Call("Target.detachFromTarget", "sessionId", tab.ID)
		page.Fails(suite.NoSuchSession, "Runtime.enable")
	})
	g.Add("auto-attach to both tabs and pages is an error", func(t *T) {
		message := t.Connect().Fails(suite.BadParams, "Target.setAutoAttach", "autoAttach", true, "waitForDebuggerOnStart", false, "flatten", true, "filter", everything)
		t.Contains(message, `"tab" and "page"`)
	})
	g.Add("a popup waits for the debugger before its first script", func(t *T) {
		opener := t.Page(pageOne)
		b := opener.Browser()
		autoAttach(b, true)
		opener.Send("Runtime.evaluate", "expression", "void open('script.html')", "userGesture", true)
		popup := b.Attached("targetInfo.openerId", opener.TargetID, "waitingForDebugger", true)
		popup.Send("Page.enable")
		popup.Send("Page.addScriptToEvaluateOnNewDocument", "source", "window.before = typeof sum")
		popup.Call("Runtime.runIfWaitingForDebugger")
		popup.Event("Page.frameNavigated", "frame.url", t.URL(scriptPage))
		t.Eventually("its script has run", func() bool { return popup.Eval("typeof sum").Str == "function" })
		t.Equal(popup.Eval("before"), "undefined")
	})
	g.Add("a cross-site frame can be driven", func(t *T) {
		page := t.Page(framesPage)
		autoAttach(page, true)
		if tree := page.Call("Page.getFrameTree").Get("frameTree.childFrames"); len(tree.Array()) == 2 {
			// This browser keeps other sites in the page's own process.
			world := page.Call("Page.createIsolatedWorld", "frameId", tree.Get(`#(frame.name=="cross").frame.id`))
			t.Equal(page.Call("Runtime.evaluate", "expression", "document.title", "contextId", world.Get("executionContextId")).Get("result.value"), "Form")
			return
		}
		frame := page.Attached("targetInfo.type", "iframe")
		t.Equal(frame.Eval("location.href"), t.CrossSiteURL(formPage))
		page.Eval("document.querySelector('#cross').remove()")
		page.Event("Target.detachedFromTarget", "sessionId", frame.ID)
	})
	g.Add("two CDP sessions on one page are independent", func(t *T) {
		first := t.Page(pageOne)
		b := first.Browser()
		second := b.Attach(first.TargetID)
		b.Call("Target.detachFromTarget", "sessionId", first.ID)
		t.Equal(len(b.Events("Target.detachedFromTarget", "sessionId", first.ID)), 1)
		first.Fails(suite.NoSuchSession, "Runtime.enable")
		t.Equal(second.Eval("document.title"), "Page one")
	})
	g.Add("detaching by target id works for one session and is ambiguous for two", func(t *T) {
		first := t.Page("")
		b := first.Browser()
		b.Call("Target.detachFromTarget", "targetId", first.TargetID)
		b.Event("Target.detachedFromTarget", "sessionId", first.ID)
		b.Attach(first.TargetID)
		b.Attach(first.TargetID)
		t.Contains(b.Fails(suite.ServerError, "Target.detachFromTarget", "targetId", first.TargetID), "Multiple sessions")
	})
	g.Add("a second browser session has its own children", func(t *T) {
		b := t.Connect()
		second := b.On(b.Call("Target.attachToBrowserTarget").Get("sessionId").Str)
		b.Event("Target.attachedToTarget", "sessionId", second.ID, "targetInfo.type", "browser")
		page := second.NewPage(pageOne)
		second.Event("Target.attachedToTarget", "sessionId", page.ID)
		t.Equal(targetInfo(second, page.TargetID).Get("url"), t.URL(pageOne))
		b.Call("Target.detachFromTarget", "sessionId", second.ID)
		page.Fails(suite.NoSuchSession, "Runtime.enable")
		second.Fails(suite.NoSuchSession, "Browser.getVersion")
	})
}

func contextCases(g *suite.Group) {
	g.Add("only created contexts are listed, and the default one is named", func(t *T) {
		b := t.Connect()
		context := b.NewContext()
		own := targetInfo(b, b.NewTarget()).Get("browserContextId").Str
		listed := b.Call("Target.getBrowserContexts")
		t.Contains(listed.Get("browserContextIds").Raw, context)
		t.Check(!strings.Contains(listed.Get("browserContextIds").Raw, own), "the default context is listed")
		t.Equal(listed.Get("defaultBrowserContextId"), own)
	})
	g.Add("disposing of a context closes its pages and no others", func(t *T) {
		b := t.Connect()
		b.Call("Target.setDiscoverTargets", "discover", true)
		context := b.NewContext()
		inside, outside := b.NewPage(pageOne, "browserContextId", context), b.NewPage(pageTwo)
		b.Call("Target.disposeBrowserContext", "browserContextId", context)
		b.Event("Target.detachedFromTarget", "sessionId", inside.ID)
		b.Event("Target.targetDestroyed", "targetId", inside.TargetID)
		t.Equal(outside.Eval("document.title"), "Page two")
		t.Contains(b.Fails(suite.ServerError, "Target.disposeBrowserContext", "browserContextId", context), "Failed to find context")
	})
	g.Add("a page cannot open in an unknown context", func(t *T) {
		reply := t.Connect().Send("Target.createTarget", "url", "about:blank", "browserContextId", missingID).Message()
		t.Contains(strings.ToLower(reply.Error.Get("message").Str), "context") // the code differs between Chromium's builds
	})
	g.Add("the default context cannot be disposed of", func(t *T) {
		page := t.Page(pageOne)
		b := page.Browser()
		t.Contains(b.Fails(suite.ServerError, "Target.disposeBrowserContext", "browserContextId", targetInfo(b, page.TargetID).Get("browserContextId")), "Cannot dispose default")
		t.Equal(page.Eval("document.title"), "Page one")
	})
	g.Add("disposeOnDetach ends a context with its socket, and only then", func(t *T) {
		owner, b := t.Connect(), t.Connect()
		brief, lasting := owner.NewContext("disposeOnDetach", true), owner.NewContext()
		page := b.NewPage("", "browserContextId", brief)
		owner.Client().Close()
		b.Event("Target.detachedFromTarget", "sessionId", page.ID)
		listed := func() string { return b.Call("Target.getBrowserContexts").Get("browserContextIds").Raw }
		t.Eventually("the context is gone", func() bool { return !strings.Contains(listed(), brief) })
		t.Contains(listed(), lasting)
	})
	g.Add("contexts do not share storage", func(t *T) {
		b := t.Connect()
		first, second := b.NewPage(pageOne, "browserContextId", b.NewContext()), b.NewPage(pageOne, "browserContextId", b.NewContext())
		first.Eval("localStorage.key1 = 'a'; document.cookie = 'c=1'")
		t.Equal(second.Eval("[localStorage.length, document.cookie]"), []any{0, ""})
	})
	g.Add("a window's bounds can be read and set", func(t *T) {
		page := t.Connect().NewPage("", "newWindow", true)
		b := page.Browser()
		window := page.Call("Browser.getWindowForTarget").Get("windowId")
		t.Equal(b.Call("Browser.getWindowForTarget", "targetId", page.TargetID).Get("windowId"), window)
		b.Call("Browser.setWindowBounds", "windowId", window, "bounds", P{"width": 700, "height": 500})
		t.Equal(b.Call("Browser.getWindowBounds", "windowId", window).Get("bounds.[width,height]"), []int{700, 500})
		t.Equal(b.Fails(suite.ServerError, "Browser.getWindowBounds", "windowId", 123456), "Browser window not found")
	})
}
