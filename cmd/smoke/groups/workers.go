package groups

import "cdpgateway/cmd/smoke/suite"

const (
	workerScript    = "/cases/worker.js"
	registerService = "navigator.serviceWorker.register('worker.js').then(() => new Promise(done => navigator.serviceWorker.controller ? done() : navigator.serviceWorker.oncontrollerchange = () => done()))"
	startShared     = "new Promise(done => { window.shared = new SharedWorker('worker.js'); shared.port.onmessage = e => done(e.data); shared.port.postMessage(21) })"
)

// privatePage opens a page in a context of its own, so that its workers end with the case.
func privatePage(t *T) (page *Session, context string) {
	b := t.Connect()
	context = b.NewContext()
	return b.NewPage(pageOne, "browserContextId", context), context
}

func workers() *suite.Group {
	g := &suite.Group{Name: "workers", About: "Dedicated, nested, shared and service workers"}
	g.Add("a dedicated worker waits for the debugger, then runs", func(t *T) {
		page := t.Page(pageOne)
		autoAttach(page, true)
		page.Eval("window.answer = new Promise(done => { window.w = new Worker('worker.js'); w.onmessage = e => done(e.data); w.postMessage(21) }); 0")
		worker := page.Attached("targetInfo.type", "worker", "waitingForDebugger", true)
		worker.Call("Runtime.runIfWaitingForDebugger")
		t.Equal(page.Eval("answer"), 42)
		t.Equal(worker.Eval("location.pathname"), workerScript)
	})
	g.Add("a terminated worker detaches", func(t *T) {
		page := t.Page(pageOne)
		autoAttach(page, false)
		page.Eval("window.w = new Worker('worker.js'); 0")
		worker := page.Attached("targetInfo.type", "worker")
		page.Eval("w.terminate()")
		page.Event("Target.detachedFromTarget", "sessionId", worker.ID)
		worker.Fails(suite.NoSuchSession, "Runtime.enable")
	})
	g.Add("a nested worker attaches through its parent", func(t *T) {
		page := t.Page(pageOne)
		autoAttach(page, false)
		page.Eval("new Promise(done => { window.w = new Worker('worker.js'); w.onmessage = () => done(); w.postMessage(1) })")
		outer := page.Attached("targetInfo.type", "worker")
		autoAttach(outer, false)
		outer.Eval("new Promise(done => { self.w = new Worker('worker.js', {name: 'inner'}); w.onmessage = () => done(); w.postMessage(1) })")
		t.Equal(outer.Attached("targetInfo.type", "worker").Eval("name"), "inner")
	})
	g.Add("a worker's console and requests arrive on its own session", func(t *T) {
		page := t.Page(pageOne)
		autoAttach(page, false)
		page.Eval("new Promise(done => { window.w = new Worker('worker.js'); w.onmessage = () => done(); w.postMessage(1) })")
		worker := page.Attached("targetInfo.type", "worker")
		worker.Call("Runtime.enable")
		worker.Call("Network.enable")
		worker.Eval("fetch('/wire/status/201').then(r => console.log(r.status))")
		worker.Event("Network.responseReceived", "response.status", 201)
		worker.Event("Runtime.consoleAPICalled", "args.0.value", 201)
	})
	g.Add("a shared worker is discovered in its page's context", func(t *T) {
		page, context := privatePage(t)
		b := page.Browser()
		b.Call("Target.setDiscoverTargets", "discover", true)
		t.Equal(page.Eval(startShared), 42)
		target := b.Event("Target.targetCreated", "targetInfo.type", "shared_worker", "targetInfo.browserContextId", context).Get("targetInfo.targetId")
		t.Equal(b.Attach(target.Str).Eval("started"), true)
	})
	g.Add("a shared worker is auto-attached on the browser session", func(t *T) {
		page, context := privatePage(t)
		autoAttach(page.Browser(), true)
		answer := page.Send("Runtime.evaluate", "expression", startShared, "awaitPromise", true)
		worker := page.Browser().Attached("targetInfo.type", "shared_worker", "targetInfo.browserContextId", context, "waitingForDebugger", true)
		worker.Call("Runtime.runIfWaitingForDebugger")
		t.Equal(answer.Result().Get("result.value"), 42)
	})
	g.Add("a service worker is auto-attached and serves its page", func(t *T) {
		page, context := privatePage(t)
		autoAttach(page.Browser(), true)
		ready := page.Send("Runtime.evaluate", "expression", registerService, "awaitPromise", true)
		worker := page.Browser().Attached("targetInfo.type", "service_worker", "targetInfo.browserContextId", context, "waitingForDebugger", true)
		worker.Call("Runtime.runIfWaitingForDebugger")
		ready.Result()
		page.Call("Network.enable")
		t.Equal(page.Eval("fetch('from-worker').then(r => r.text())"), "made by the worker")
		page.Event("Network.responseReceived", "response.fromServiceWorker", true)
	})
	g.Add("a service worker can be bypassed, stopped and unregistered", func(t *T) {
		page, _ := privatePage(t)
		page.Call("ServiceWorker.enable")
		page.Eval(registerService)
		page.Event("ServiceWorker.workerVersionUpdated", "versions.0.status", "activated")
		page.Call("Network.enable")
		page.Call("Network.setBypassServiceWorker", "bypass", true)
		t.Equal(page.Eval("fetch('from-worker').then(r => r.status)"), 404)
		page.Call("ServiceWorker.stopAllWorkers")
		page.Call("ServiceWorker.unregister", "scopeURL", t.URL("/cases/"))
		page.Event("ServiceWorker.workerRegistrationUpdated", "registrations.0.isDeleted", true)
	})
	g.Add("a later client is attached once to each live worker", func(t *T) {
		page, context := privatePage(t)
		page.Eval(startShared)
		page.Eval(registerService)
		later := t.Connect()
		autoAttach(later, true)
		for _, kind := range []string{"shared_worker", "service_worker"} {
			filter := []any{"targetInfo.type", kind, "targetInfo.browserContextId", context}
			t.Equal(later.Attached(filter...).Eval("started"), true)
			t.Equal(len(later.Events("Target.attachedToTarget", filter...)), 1)
		}
	})
	return g
}
