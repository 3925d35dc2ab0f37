package groups

import (
	"fmt"
	"strings"

	"cdpgateway/cmd/smoke/suite"
)

// An agent drives a page by its accessibility tree alone, with no script.
type agent struct {
	t    *T
	page *Session
}

func newAgent(t *T) agent {
	if t.OnGateway() {
		return agent{t, t.ConnectWith().NewPage(formPage)}
	}
	return agent{t, t.Page(formPage)}
}

func (a agent) observe(role, name string) Value {
	for _, node := range a.page.Call("Accessibility.getFullAXTree").Get("nodes").Array() {
		if node.Get("role.value").Str == role && strings.TrimSpace(node.Get("name.value").Str) == name {
			return node
		}
	}
	a.t.Fatalf("the page has no %s named %q", role, name)
	return Value{}
}

func (a agent) click(role, name string) {
	click(a.page, "backendNodeId", a.observe(role, name).Get("backendDOMNodeId"))
}

func (a agent) fill(name, text string) {
	a.click("textbox", name)
	a.page.Call("Input.insertText", "text", text)
	a.t.Equal(a.observe("textbox", name).Get("value.value"), text)
}

// navigating does something that loads a new document, and waits for that.
func (a agent) navigating(act func()) {
	a.page.Forget()
	act()
	a.page.Event("Page.lifecycleEvent", "name", "load", "loaderId", a.page.Event("Page.frameNavigated").Get("frame.loaderId"))
}

func agentEpisode() *suite.Group {
	g := &suite.Group{Name: "agent-episode", About: "Observe, fill and click across navigations, on a default token"}
	g.Add("a form is filled and sent, five times over", func(t *T) {
		a := newAgent(t)
		for round := range 5 {
			name := fmt.Sprint("Zoë ", round)
			a.fill("Name", name)
			a.click("checkbox", "Agree")
			a.navigating(func() { a.click("button", "Send") })
			a.observe("heading", "Thanks, "+name)
			t.Contains(a.page.Call("Target.getTargetInfo").Get("targetInfo.url").Str, "agree=on")
			a.navigating(func() { a.click("link", "Again") })
		}
	})
	g.Add("Enter sends the form, and the result is seen in a screenshot", func(t *T) {
		a := newAgent(t)
		t.Equal(pixel(screenshot(t, a.page), 50, 250), red)
		a.fill("Name", "Ada")
		a.navigating(func() { press(a.page, "Enter", 13, "\r") })
		a.observe("heading", "Thanks, Ada")
		t.Equal(pixel(screenshot(t, a.page), 50, 250), []int{255, 255, 255, 255})
	})
	g.Add("a link opens a tab, which is read and closed", func(t *T) {
		a := newAgent(t)
		b := a.page.Browser()
		b.Call("Target.setDiscoverTargets", "discover", true)
		a.click("link", "Popup")
		target := b.Event("Target.targetCreated", "targetInfo.openerId", a.page.TargetID).Get("targetInfo.targetId").Str
		t.Eventually("the tab has loaded", func() bool { return targetInfo(b, target).Get("title").Str == "Page two" })
		popup := b.Attach(target)
		t.Contains(popup.Call("DOM.getDocument", "depth", -1).Raw, "Page two")
		b.Call("Target.closeTarget", "targetId", target)
		b.Call("Target.activateTarget", "targetId", a.page.TargetID)
		a.fill("Name", "back again")
	})
	g.Add("an episode goes on after a reconnect", func(t *T) {
		first := newAgent(t)
		first.fill("Name", "Grace")
		first.page.Client().Abort()
		a := agent{t, t.Connect().Attach(first.page.TargetID)}
		a.page.Call("Page.enable")
		a.page.Call("Page.setLifecycleEventsEnabled", "enabled", true)
		a.navigating(func() { a.click("button", "Send") })
		a.observe("heading", "Thanks, Grace")
	})
	g.Add("an element seen before a navigation cannot be clicked after it", func(t *T) {
		a := newAgent(t)
		stale := a.observe("button", "Send").Get("backendDOMNodeId")
		a.navigating(func() { a.click("link", "Next") })
		a.observe("heading", "Page two")
		reply := a.page.Send("DOM.getContentQuads", "backendNodeId", stale).Message()
		t.Check(!reply.Result.Get("quads.0").Exists(), "a node of the old document has a box: %s", reply.Raw)
	})
	return g
}
