package groups

import "cdpgateway/cmd/smoke/suite"

// pauseInSum stops in sum(2, 3) at a breakpoint, and returns the pause and the evaluate that it holds up.
func pauseInSum(t *T) (page *Session, paused Value, running suite.Pending) {
	page = t.Page(scriptPage)
	page.Call("Debugger.enable")
	page.Call("Debugger.setBreakpointByUrl", "url", t.URL("/cases/sum.js"), "lineNumber", 1)
	running = page.Send("Runtime.evaluate", "expression", "sum(2, 3)")
	return page, page.Event("Debugger.paused"), running
}

// spin starts a loop that ends only when window.stopped is set, and waits until it runs.
func spin(page *Session) suite.Pending {
	page.Call("Runtime.enable")
	running := page.Send("Runtime.evaluate", "expression", "console.log('spinning'); while (!window.stopped) {} 'stopped'")
	page.Event("Runtime.consoleAPICalled", "args.0.value", "spinning")
	return running
}

func debugger() *suite.Group {
	g := &suite.Group{Name: "debugger", About: "Pausing, stepping, interrupting a busy page, and profiles"}
	g.Add("a breakpoint holds an evaluate until resume", func(t *T) {
		page, paused, running := pauseInSum(t)
		t.Equal(paused.Get("callFrames.0.[functionName,location.lineNumber]"), []any{"sum", 1})
		frame := paused.Get("callFrames.0.callFrameId")
		t.Equal(page.Call("Debugger.evaluateOnCallFrame", "callFrameId", frame, "expression", "a * b").Get("result.value"), 6)
		page.Call("Debugger.resume")
		page.Event("Debugger.resumed")
		t.Equal(running.Result().Get("result.value"), 5)
	})
	g.Add("stepping and changing a variable change the result", func(t *T) {
		page, paused, running := pauseInSum(t)
		page.Call("Debugger.setVariableValue", "callFrameId", paused.Get("callFrames.0.callFrameId"), "scopeNumber", 0, "variableName", "a", "newValue", P{"value": 40})
		page.Call("Debugger.stepOver")
		t.Equal(page.Event("Debugger.paused").Get("callFrames.0.location.lineNumber"), 2)
		page.Call("Debugger.resume")
		t.Equal(running.Result().Get("result.value"), 43)
	})
	g.Add("other pages and the browser answer while one is paused", func(t *T) {
		page, _, running := pauseInSum(t)
		b := page.Browser()
		t.Equal(b.NewPage(pageOne, "browserContextId", b.NewContext()).Eval("document.title"), "Page one")
		page.Call("Debugger.disable")
		t.Equal(running.Result().Get("result.value"), 5)
	})
	g.Add("a paused page runs on when its debugger disconnects", func(t *T) {
		page, _, _ := pauseInSum(t)
		other := t.Connect().Attach(page.TargetID)
		page.Client().Abort()
		t.Equal(other.Eval("new Promise(resolve => setTimeout(resolve, 0, sum(1, 1)))"), 2)
	})
	g.Add("Debugger.pause interrupts a running evaluate", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Debugger.enable")
		running := spin(page)
		page.Call("Debugger.pause")
		frame := page.Event("Debugger.paused").Get("callFrames.0.callFrameId")
		page.Call("Debugger.evaluateOnCallFrame", "callFrameId", frame, "expression", "window.stopped = true")
		page.Call("Debugger.resume")
		t.Equal(running.Result().Get("result.value"), "stopped")
	})
	g.Add("terminateExecution overtakes a busy page and the commands queued for it", func(t *T) {
		page := t.Page(pageOne)
		running := spin(page)
		queued := page.Send("Page.getFrameTree")
		page.Call("Runtime.terminateExecution")
		t.Equal(running.Message().Error.Get("message"), "Execution was terminated")
		queued.Result()
		t.Equal(page.Eval("1 + 1"), 2)
	})
	g.Add("an evaluate's timeout ends an endless loop", func(t *T) {
		page := t.Page("")
		reply := page.Send("Runtime.evaluate", "expression", "for (;;) {}", "timeout", 50).Message()
		t.Check(reply.Err() != nil, "got %s", reply.Raw)
		t.Equal(page.Eval("1 + 1"), 2)
	})
	g.Add("a busy page can be closed", func(t *T) {
		b := t.Connect()
		page := b.NewPage(pageOne, "browserContextId", b.NewContext())
		spin(page)
		b.Call("Target.closeTarget", "targetId", page.TargetID)
		b.Event("Target.detachedFromTarget", "sessionId", page.ID)
	})
	g.Add("an exception pauses when asked to", func(t *T) {
		page := t.Page("")
		page.Call("Debugger.enable")
		page.Call("Debugger.setPauseOnExceptions", "state", "all")
		running := page.Send("Runtime.evaluate", "expression", "try { null.x } catch { 'caught' }")
		t.Equal(page.Event("Debugger.paused").Get("[reason,data.className]"), []string{"exception", "TypeError"})
		page.Call("Debugger.resume")
		t.Equal(running.Result().Get("result.value"), "caught")
	})
	g.Add("a script's source can be read and searched", func(t *T) {
		page := t.Page(scriptPage)
		page.Call("Debugger.enable")
		script := page.Event("Debugger.scriptParsed", "url", t.URL("/cases/sum.js")).Get("scriptId")
		t.Contains(page.Call("Debugger.getScriptSource", "scriptId", script).Get("scriptSource").Str, "const total = a + b;")
		t.Equal(page.Call("Debugger.searchInContent", "scriptId", script, "query", "return").Get("result.#.lineNumber"), []int{2})
	})
	g.Add("a compiled script runs later", func(t *T) {
		page := t.Page("")
		page.Call("Runtime.enable")
		script := page.Call("Runtime.compileScript", "expression", "6 * 7", "sourceURL", "answer.js", "persistScript", true).Get("scriptId")
		t.Equal(page.Call("Runtime.runScript", "scriptId", script).Get("result.value"), 42)
	})
	g.Add("precise coverage counts calls", func(t *T) {
		page := t.Page("")
		page.Call("Profiler.enable")
		page.Call("Profiler.startPreciseCoverage", "callCount", true)
		page.Load(t.URL(scriptPage))
		page.Eval("sum(1, 2) + sum(3, 4)")
		count := `result.#(url=="` + t.URL("/cases/sum.js") + `").functions.#(functionName=="sum").ranges.0.count`
		t.Equal(page.Call("Profiler.takePreciseCoverage").Get(count), 2)
		page.Call("Profiler.stopPreciseCoverage")
	})
	g.Add("a CPU profile names the busy function", func(t *T) {
		page := t.Page("")
		page.Call("Profiler.enable")
		page.Call("Profiler.start")
		page.Eval("(function burn() { let x = 0; for (let i = 0; i < 5e7; i++) x ^= i; return x })()")
		t.Contains(page.Call("Profiler.stop").Get("profile.nodes.#.callFrame.functionName").Raw, "burn")
	})
	return g
}
