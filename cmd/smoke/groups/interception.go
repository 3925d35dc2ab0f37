package groups

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/fixture"
)

// pausedFetch starts a request for path with Fetch on at a stage, and returns the pause.
// The page's `answer` settles to the status and the body, or to the error's name.
func pausedFetch(page *Session, stage, path string) Value {
	page.Call("Fetch.enable", "patterns", []P{{"urlPattern": "*/wire/*", "requestStage": stage}}, "handleAuthRequests", true)
	page.Eval("window.answer = fetch($1).then(async r => [r.status, await r.text()], e => e.name); 0", path)
	return page.Event("Fetch.requestPaused")
}

// echoed returns what the server saw of a request that the page makes.
func echoed(page *Session) Value { return page.Eval("fetch('/wire/echo').then(r => r.json())") }

func interception() *suite.Group {
	g := &suite.Group{Name: "interception", About: "The Network and Fetch domains: events, bodies, overrides and challenges"}
	watching := func(t *T) *Session {
		page := t.Page(pageOne)
		page.Call("Network.enable")
		return page
	}
	g.Add("a request's events come in order, with its body and the answer's", func(t *T) {
		page := watching(t)
		page.Eval("fetch('/wire/echo', {method: 'POST', body: 'é=1'}).then(r => r.text())")
		sent := page.EventMessage("Network.requestWillBeSent", "request.method", "POST")
		id := sent.Params.Get("requestId")
		received := page.EventMessage("Network.responseReceived", "requestId", id, "response.status", 200)
		finished := page.EventMessage("Network.loadingFinished", "requestId", id)
		t.Check(sent.Index < received.Index && received.Index < finished.Index, "the events are out of order")
		page.Event("Network.requestWillBeSentExtraInfo", "requestId", id)
		page.Event("Network.responseReceivedExtraInfo", "requestId", id, "statusCode", 200)
		t.Equal(page.Call("Network.getRequestPostData", "requestId", id).Get("postData"), "é=1")
		t.Equal(gjson.Get(page.Call("Network.getResponseBody", "requestId", id).Get("body").Str, "body"), "é=1")
	})
	g.Add("a response and a redirect name their servers' addresses", func(t *T) {
		listener, err := net.Listen("tcp6", "[::1]:0")
		if err != nil {
			t.NotApplicable("this machine has no IPv6 loopback")
		}
		server := &http.Server{Handler: http.RedirectHandler(t.CrossSiteURL(pageOne), http.StatusFound), ReadHeaderTimeout: time.Minute}
		go func() { _ = server.Serve(listener) }() // until Close
		t.Cleanup(func() { t.Must(server.Close()) })
		page := watching(t)
		page.Load("http://" + listener.Addr().String() + "/" + strings.Repeat("%20", 200))
		address := func(response Value) string {
			return fmt.Sprint(response.Get("remoteIPAddress").Str, ":", response.Get("remotePort").Int())
		}
		t.Equal(address(page.Event("Network.requestWillBeSent", "redirectResponse.status", 302).Get("redirectResponse")), listener.Addr().String())
		t.Equal("http://"+address(page.Event("Network.responseReceived", "type", "Document").Get("response")), t.URL(""))
	})
	g.Add("certificate errors can be ignored from the browser session", func(t *T) {
		t.NeedsOwnTarget()
		page, _ := privatePage(t)
		page.Browser().Call("Security.setIgnoreCertificateErrors", "ignore", true)
		page.Load(t.SelfSignedURL())
		t.Equal(page.Eval("document.title"), "Self-signed")
	})
	g.Add("a binary body is unchanged", func(t *T) {
		page := watching(t)
		page.Eval("new Promise(done => { const x = new XMLHttpRequest; x.open('GET', '/wire/bytes/200001'); x.responseType = 'arraybuffer'; x.onload = () => done(); x.send() })")
		body := page.Call("Network.getResponseBody", "requestId", page.Event("Network.loadingFinished").Get("requestId"))
		t.Check(bytes.Equal(decode(t, body.Get("body")), fixture.Bytes(200001)), "the body changed")
	})
	g.Add("the server sees extra headers and no sign of a proxy", func(t *T) {
		page := watching(t)
		page.Call("Network.setExtraHTTPHeaders", "headers", P{"X-Trace": "abc"})
		page.Call("Network.setUserAgentOverride", "userAgent", "Tester/1", "acceptLanguage", "fr")
		headers := echoed(page).Get("headers")
		t.Equal(headers.Get("[x-trace,user-agent,accept-language]"), []string{"abc", "Tester/1", "fr"})
		t.Equal(headers.Get("[via,forwarded,x-forwarded-for,proxy-connection,proxy-authorization,authorization]"), []string{})
	})
	g.Add("blocked addresses and offline mode fail requests", func(t *T) {
		page := watching(t)
		const attempt = "fetch($1).then(r => r.status, e => e.name)"
		page.Call("Network.setBlockedURLs", "urls", []string{"*/status/*"})
		t.Equal(page.Eval(attempt, "/wire/status/200"), "TypeError")
		page.Event("Network.loadingFailed", "blockedReason", "inspector")
		page.Call("Network.emulateNetworkConditions", "offline", true, "latency", 0, "downloadThroughput", -1, "uploadThroughput", -1)
		t.Equal(page.Eval(attempt, "/wire/echo"), "TypeError")
		page.Event("Network.loadingFailed", "errorText", "net::ERR_INTERNET_DISCONNECTED")
	})
	g.Add("WebSocket frames are reported", func(t *T) {
		page := watching(t)
		t.Equal(page.Eval("new Promise(done => { const s = new WebSocket('/wire/socket'); s.onopen = () => s.send('ping'); s.onmessage = e => done(e.data) })"), "ping")
		page.Event("Network.webSocketHandshakeResponseReceived", "response.status", 101)
		page.Event("Network.webSocketFrameReceived", "response.payloadData", "ping")
	})
	g.Add("a server-sent event arrives while its response is still open", func(t *T) {
		page := watching(t)
		t.Equal(page.Eval("new Promise(done => new EventSource('/wire/events').onmessage = e => done(e.data))"), "first")
		page.Event("Network.eventSourceMessageReceived", "data", "first")
	})
	g.Add("a paused request can be rewritten", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Fetch.continueRequest", "requestId", pausedFetch(page, "Request", "/wire/status/500").Get("requestId"),
			"url", t.URL("/wire/echo?new"), "method", "PUT", "postData", []byte("sent"), "headers", []P{{"name": "X-New", "value": "1"}})
		t.Equal(gjson.Get(page.Eval("answer").Get("1").Str, "[method,query,body,headers.x-new]"), []string{"PUT", "new", "sent", "1"})
	})
	g.Add("a paused request can be fulfilled or failed", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Fetch.fulfillRequest", "requestId", pausedFetch(page, "Request", "/wire/hang").Get("requestId"), "responseCode", 418, "body", []byte("teapot"))
		t.Equal(page.Eval("answer"), []any{418, "teapot"})
		page.Call("Fetch.failRequest", "requestId", pausedFetch(page, "Request", "/wire/hang").Get("requestId"), "errorReason", "AccessDenied")
		t.Equal(page.Eval("answer"), "TypeError")
	})
	g.Add("a paused response can be read and changed", func(t *T) {
		page := t.Page(pageOne)
		paused := pausedFetch(page, "Response", "/wire/status/404")
		t.Equal(paused.Get("responseStatusCode"), 404)
		t.Equal(string(decode(t, page.Call("Fetch.getResponseBody", "requestId", paused.Get("requestId")).Get("body"))), "<title>Status 404</title>")
		page.Call("Fetch.continueResponse", "requestId", paused.Get("requestId"), "responseCode", 202, "responseHeaders", paused.Get("responseHeaders"))
		t.Equal(page.Eval("answer"), []any{202, "<title>Status 404</title>"})
	})
	g.Add("a challenge can be answered", func(t *T) {
		page, _ := privatePage(t)
		page.Call("Fetch.continueRequest", "requestId", pausedFetch(page, "Request", "/wire/auth").Get("requestId"))
		challenge := page.Event("Fetch.authRequired", "authChallenge.source", "Server", "authChallenge.realm", "fixture")
		page.Call("Fetch.continueWithAuth", "requestId", challenge.Get("requestId"),
			"authChallengeResponse", P{"response": "ProvideCredentials", "username": "user", "password": "secret"})
		t.Equal(page.Eval("answer"), []any{200, "welcome"})
	})
	g.Add("a paused request goes on when its client leaves", func(t *T) {
		page := t.Page(pageOne)
		pausedFetch(page, "Request", "/wire/status/200")
		other := t.Connect().Attach(page.TargetID)
		page.Client().Abort()
		t.Equal(other.Eval("answer").Get("0"), 200)
	})
	g.Add("an unknown paused request fails with -32602", func(t *T) {
		page := t.Page("")
		page.Call("Fetch.enable")
		page.Fails(suite.BadParams, "Fetch.continueRequest", "requestId", "interception-job-999.0")
	})
	g.Add("a page can ignore certificate errors, and others still do not", func(t *T) {
		page, _ := privatePage(t)
		page.Call("Security.setIgnoreCertificateErrors", "ignore", true)
		page.Load(t.SelfSignedURL())
		t.Equal(page.Eval("document.title"), "Self-signed")
		t.Equal(t.Page("").Call("Page.navigate", "url", t.SelfSignedURL()).Get("errorText"), "net::ERR_CERT_AUTHORITY_INVALID")
	})
	return g
}
