package groups

import "cdpgateway/cmd/smoke/suite"

func clickAt(page *Session, x, y float64, button string, count int) {
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		page.Call("Input.dispatchMouseEvent", "type", kind, "x", x, "y", y, "button", button, "clickCount", count)
	}
}

// click scrolls to a node, named as DOM commands name one, and clicks its middle.
func click(page *Session, node ...any) {
	page.Call("DOM.scrollIntoViewIfNeeded", node...)
	quad := page.Call("DOM.getContentQuads", node...).Get("quads.0").Array()
	clickAt(page, (quad[0].Num+quad[4].Num)/2, (quad[1].Num+quad[5].Num)/2, "left", 1)
}

func press(page *Session, key string, code int, text string) {
	page.Call("Input.dispatchKeyEvent", "type", "keyDown", "key", key, "windowsVirtualKeyCode", code, "nativeVirtualKeyCode", code, "text", text)
	page.Call("Input.dispatchKeyEvent", "type", "keyUp", "key", key, "windowsVirtualKeyCode", code)
}

func input() *suite.Group {
	g := &suite.Group{Name: "input", About: "Mouse, keyboard, touch, drag, dialogs and file inputs"}
	const name = "document.querySelector('#name').value"
	typing := func(t *T) *Session {
		page := t.Page(formPage)
		page.Call("DOM.focus", "nodeId", page.Node("#name"))
		return page
	}
	g.Add("clicks of each kind reach the element under the pointer", func(t *T) {
		page := t.Page(formPage)
		clickAt(page, 50.5, 250.25, "left", 1)
		clickAt(page, 50.5, 250.25, "left", 2)
		page.Eval("addEventListener('contextmenu', e => e.preventDefault())")
		clickAt(page, 250, 250, "right", 1)
		t.Equal(page.Eval("seen"), []string{"click:box", "click:box", "dblclick:box", "contextmenu:drop"})
	})
	g.Add("an element below the fold can be clicked", func(t *T) {
		page := t.Page(formPage)
		click(page, "nodeId", page.Node("#far"))
		t.Equal(page.Eval("seen"), []string{"click:far"})
	})
	g.Add("the wheel scrolls", func(t *T) {
		page := t.Page(formPage)
		page.Call("Page.captureScreenshot") // the compositor takes wheel events only once it has a frame
		page.Call("Input.dispatchMouseEvent", "type", "mouseWheel", "x", 50, "y", 50, "deltaX", 0, "deltaY", 300)
		t.Eventually("the page has scrolled", func() bool { return page.Eval("scrollY").Int() == 300 })
	})
	g.Add("keys type, delete and move the focus", func(t *T) {
		page := typing(t)
		press(page, "a", 65, "a")
		press(page, "b", 66, "b")
		press(page, "Backspace", 8, "")
		press(page, "Tab", 9, "")
		t.Equal(page.Eval("["+name+", document.activeElement.id]"), []string{"a", "agree"})
	})
	g.Add("pipelined keys arrive in order", func(t *T) {
		page := typing(t)
		const text = "the quick brown fox jumps over the lazy dog"
		var sent []suite.Pending
		for _, letter := range text {
			sent = append(sent, page.Send("Input.dispatchKeyEvent", "type", "char", "text", string(letter)))
		}
		for _, pending := range sent {
			pending.Result()
		}
		t.Equal(page.Eval(name), text)
	})
	g.Add("an editing command selects all", func(t *T) {
		page := typing(t)
		page.Call("Input.insertText", "text", "old")
		page.Call("Input.dispatchKeyEvent", "type", "keyDown", "commands", []string{"selectAll"})
		page.Call("Input.insertText", "text", "né 😀")
		t.Equal(page.Eval(name), "né 😀")
	})
	g.Add("an input method composes and commits", func(t *T) {
		page := typing(t)
		page.Call("Input.imeSetComposition", "text", "にほ", "selectionStart", 2, "selectionEnd", 2)
		t.Equal(page.Eval(name), "にほ")
		page.Call("Input.insertText", "text", "日本")
		t.Equal(page.Eval(name), "日本")
	})
	g.Add("a touch starts and ends", func(t *T) {
		page := t.Page(formPage)
		page.Call("Emulation.setTouchEmulationEnabled", "enabled", true)
		page.Call("Page.captureScreenshot")
		page.Call("Input.dispatchTouchEvent", "type", "touchStart", "touchPoints", []P{{"x": 50, "y": 250}})
		page.Call("Input.dispatchTouchEvent", "type", "touchEnd", "touchPoints", []P{})
		t.Eventually("both events are seen", func() bool {
			return suite.Same(page.Eval("seen.slice(0, 2)"), []string{"touchstart:box", "touchend:box"})
		})
	})
	g.Add("ignored input reaches nothing", func(t *T) {
		page := t.Page(formPage)
		page.Call("Input.setIgnoreInputEvents", "ignore", true)
		clickAt(page, 50, 250, "left", 1)
		page.Call("Input.setIgnoreInputEvents", "ignore", false)
		clickAt(page, 250, 250, "left", 1)
		t.Equal(page.Eval("seen"), []string{"click:drop"})
	})
	drop := func(page *Session, data P) Value {
		data["dragOperationsMask"] = 1
		for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
			page.Call("Input.dispatchDragEvent", "type", kind, "x", 250, "y", 250, "data", data)
		}
		return page.Eval("new Promise(function check(done) { const text = document.querySelector('#drop').textContent; text ? done(text) : setTimeout(check, 5, done) })")
	}
	g.Add("dragged text is dropped", func(t *T) {
		t.Equal(drop(t.Page(formPage), P{"items": []P{{"mimeType": "text/plain", "data": "carried"}}}), "carried")
	})
	g.Add("a dragged file is dropped", func(t *T) {
		t.Equal(drop(t.Page(formPage), P{"items": []P{}, "files": []string{t.File(t.Folder(), "dragged.txt", "x")}}), "dragged.txt")
	})
	g.Add("a file chooser is intercepted and filled", func(t *T) {
		page := t.Page(formPage)
		dir := t.Folder()
		page.Call("Page.setInterceptFileChooserDialog", "enabled", true)
		click(page, "nodeId", page.Node("#file"))
		node := page.Event("Page.fileChooserOpened", "mode", "selectMultiple").Get("backendNodeId")
		page.Call("DOM.setFileInputFiles", "backendNodeId", node, "files", []string{t.File(dir, "a.txt", "alpha"), t.File(dir, "ü b.txt", "beta")})
		t.Equal(page.Eval("Promise.all([...document.querySelector('#file').files].map(async f => f.name + ':' + await f.text()))"), []string{"a.txt:alpha", "ü b.txt:beta"})
	})
	g.Add("a prompt holds the page until it is answered", func(t *T) {
		page := t.Page(pageOne)
		asking := page.Send("Runtime.evaluate", "expression", "prompt('Who?', 'nobody')")
		page.Event("Page.javascriptDialogOpening", "type", "prompt", "message", "Who?", "defaultPrompt", "nobody")
		page.Call("Page.handleJavaScriptDialog", "accept", true, "promptText", "me")
		t.Equal(asking.Result().Get("result.value"), "me")
	})
	g.Add("an unknown event type fails with -32602", func(t *T) {
		page := t.Page("")
		page.Fails(suite.BadParams, "Input.dispatchKeyEvent", "type", "keySideways")
		page.Fails(suite.BadParams, "Input.dispatchMouseEvent", "type", "mouseSqueaked", "x", 1, "y", 1)
	})
	return g
}
