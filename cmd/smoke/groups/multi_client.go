package groups

import (
	"fmt"

	"cdpgateway/cmd/smoke/suite"
)

// sharePage attaches n fresh sockets to one page. All have sent the same commands, so their next ids collide.
func sharePage(t *T, n int) []*Session {
	target := t.Page(pageOne).TargetID
	pages := make([]*Session, n)
	for i := range pages {
		pages[i] = t.Connect().Attach(target)
	}
	return pages
}

func multiClient() *suite.Group {
	g := &suite.Group{Name: "multi-client", About: "Several sockets on one browser: ids, order, discovery and leaving"}
	for _, n := range []int{2, 3, 7} {
		g.Add(fmt.Sprintf("%d clients with the same ids each get their own replies, in order", n), func(t *T) {
			pages := sharePage(t, n)
			sent := make([][]suite.Pending, n)
			for round := range 50 {
				for i, page := range pages {
					sent[i] = append(sent[i], page.Send("Runtime.evaluate", "expression", fmt.Sprintf("'%d/%d'", i, round)))
					t.Equal(sent[i][round].ID, sent[0][round].ID)
				}
			}
			for i := range pages {
				last := -1
				for round, pending := range sent[i] {
					reply := pending.Message()
					t.Equal(reply.Result.Get("result.value"), fmt.Sprintf("%d/%d", i, round))
					t.Check(reply.Index > last, "client %d got reply %d out of order", i, round)
					last = reply.Index
				}
			}
		})
		g.Add(fmt.Sprintf("%d clients each get every console event once, in order", n), func(t *T) {
			pages := sharePage(t, n)
			for _, page := range pages {
				page.Call("Runtime.enable")
			}
			pages[0].Eval("for (let i = 0; i < 100; i++) console.log(i)")
			for _, page := range pages {
				for i := range 100 {
					t.Equal(page.Event("Runtime.consoleAPICalled").Get("args.0.value"), i)
				}
				page.Eval("0")
				t.Equal(len(page.Events("Runtime.consoleAPICalled")), 100)
			}
		})
		g.Add(fmt.Sprintf("one of %d clients leaving does not disturb the rest", n), func(t *T) {
			pages := sharePage(t, n)
			const wait = "new Promise(resolve => addEventListener('go', () => resolve('done')))"
			var waiting []suite.Pending
			for _, page := range pages {
				waiting = append(waiting, page.Send("Runtime.evaluate", "expression", wait, "awaitPromise", true))
				page.Eval("0")
			}
			pages[0].Client().Abort()
			pages[1].Eval("dispatchEvent(new Event('go'))")
			for i, pending := range waiting[1:] {
				t.Equal(pending.Result().Get("result.value"), "done")
				t.Equal(len(pages[i+1].Browser().Events("Target.detachedFromTarget")), 0)
			}
		})
	}
	g.Add("each client gets its own CDP session for one target", func(t *T) {
		pages := sharePage(t, 2)
		t.Check(pages[0].ID != pages[1].ID, "both got %s", pages[0].ID)
		pages[0].Eval("window.shared = 7")
		t.Equal(pages[1].Eval("shared"), 7)
	})
	g.Add("the attach event comes before its reply, and to that client alone", func(t *T) {
		a, b := t.Connect(), t.Connect()
		reply := a.Send("Target.attachToTarget", "targetId", a.NewTarget(), "flatten", true).Message()
		event := a.EventMessage("Target.attachedToTarget", "sessionId", reply.Result.Get("sessionId"))
		t.Check(event.Index < reply.Index, "the reply came first")
		b.Call("Target.getTargets")
		t.Equal(len(b.Events("Target.attachedToTarget")), 0)
	})
	g.Add("discovery does not leak to a client that did not ask", func(t *T) {
		a, b := t.Connect(), t.Connect()
		a.Call("Target.setDiscoverTargets", "discover", true)
		a.Event("Target.targetCreated", "targetInfo.targetId", b.NewTarget())
		b.Call("Target.getTargets")
		t.Equal(len(b.Events("Target.targetCreated")), 0)
	})
	g.Add("turning discovery off leaves another client's on", func(t *T) {
		a, b := t.Connect(), t.Connect()
		a.Call("Target.setDiscoverTargets", "discover", true)
		b.Call("Target.setDiscoverTargets", "discover", true)
		a.Call("Target.setDiscoverTargets", "discover", false)
		target := a.NewTarget()
		b.Event("Target.targetCreated", "targetInfo.targetId", target)
		t.Equal(len(a.Events("Target.targetCreated", "targetInfo.targetId", target)), 0)
	})
	g.Add("auto-attach does not leak to a client that did not ask", func(t *T) {
		a, b := t.Connect(), t.Connect()
		autoAttach(a, false)
		a.Attached("targetInfo.targetId", b.NewTarget())
		b.Call("Target.getTargets")
		t.Equal(len(b.Events("Target.attachedToTarget")), 0)
	})
	g.Add("a domain's events go only to the client that enabled it", func(t *T) {
		pages := sharePage(t, 2)
		pages[0].Call("Runtime.enable")
		pages[1].Eval("console.log('hello')")
		pages[0].Event("Runtime.consoleAPICalled", "args.0.value", "hello")
		t.Equal(len(pages[1].Events("Runtime.consoleAPICalled")), 0)
	})
	g.Add("a command on another client's CDP session fails with -32001", func(t *T) {
		pages := sharePage(t, 2)
		message := pages[1].On(pages[0].ID).Fails(suite.NoSuchSession, "Runtime.evaluate", "expression", "window.touched = true")
		t.Equal(message, "Session with given id not found.")
		t.Equal(pages[0].Eval("'touched' in window"), false)
	})
	g.Add("detaching another client's CDP session fails with -32602", func(t *T) {
		pages := sharePage(t, 2)
		t.Equal(pages[1].Browser().Fails(suite.BadParams, "Target.detachFromTarget", "sessionId", pages[0].ID), "No session with given id")
		t.Equal(pages[0].Eval("1 + 1"), 2)
	})
	g.Add("closing a page detaches every client", func(t *T) {
		pages := sharePage(t, 3)
		pages[0].Browser().Call("Target.closeTarget", "targetId", pages[0].TargetID)
		for _, page := range pages {
			page.Browser().Event("Target.detachedFromTarget", "sessionId", page.ID, "targetId", page.TargetID)
		}
	})
	g.Add("a page outlives the client that opened it", func(t *T) {
		page := t.Page(pageOne)
		page.Eval("window.kept = 'yes'")
		page.Client().Close()
		t.Equal(t.Connect().Attach(page.TargetID).Eval("kept"), "yes")
	})
	g.Add("a leaving client's overrides go with it", func(t *T) {
		pages := sharePage(t, 2)
		pages[0].Call("Emulation.setUserAgentOverride", "userAgent", "visitor")
		t.Equal(pages[1].Eval("navigator.userAgent"), "visitor")
		pages[0].Client().Abort()
		t.Eventually("the override is gone", func() bool { return pages[1].Eval("navigator.userAgent").Str != "visitor" })
	})
	g.Add("a page that waits for a leaving client runs on", func(t *T) {
		a, b := t.Connect(), t.Connect()
		autoAttach(a, true)
		target := b.Call("Target.createTarget", "url", t.URL(pageOne)).Get("targetId").Str
		a.Attached("targetInfo.targetId", target, "waitingForDebugger", true)
		a.Client().Abort()
		t.Eventually("the page loads", func() bool { return targetInfo(b, target).Get("title").Str == "Page one" })
	})
	g.Add("another client sees and can use a new context", func(t *T) {
		a, b := t.Connect(), t.Connect()
		context := a.NewContext()
		t.Contains(b.Call("Target.getBrowserContexts").Get("browserContextIds").Raw, context)
		t.Equal(targetInfo(a, b.NewTarget("browserContextId", context)).Get("browserContextId"), context)
	})
	return g
}
