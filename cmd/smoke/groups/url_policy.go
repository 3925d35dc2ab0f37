package groups

import (
	"strings"

	"cdpgateway/cmd/smoke/suite"
)

func urlPolicy() *suite.Group {
	g := &suite.Group{Name: "url-policy", About: "Which addresses a client may open, and by which route"}
	g.Add("an address keeps its query, fragment and non-ASCII text", func(t *T) {
		page := t.Page(pageOne + "?q=é ü&x=%2F#frag ment")
		t.Equal(page.Eval("location.search + location.hash"), "?q=%C3%A9%20%C3%BC&x=%2F#frag%20ment")
	})
	g.Add("a scheme in capitals is the same scheme", func(t *T) {
		page := t.Page("")
		page.Load(strings.Replace(t.URL(pageOne), "http", "HTTP", 1))
		t.Equal(page.Eval("location.href"), t.URL(pageOne))
	})
	g.Add("credentials in an address answer a challenge", func(t *T) {
		page, _ := privatePage(t)
		page.Load(strings.Replace(t.URL("/wire/auth"), "://", "://user:secret@", 1))
		t.Equal(page.Eval("document.body.innerText"), "welcome")
	})
	g.Add("a referrer is sent", func(t *T) {
		page := t.Page(pageOne)
		page.Forget()
		page.Call("Page.navigate", "url", t.URL(pageTwo), "referrer", t.URL("/from"))
		page.Event("Page.loadEventFired")
		t.Equal(page.Eval("document.referrer"), t.URL("/from"))
	})
	g.Add("a default token opens web pages, about:blank and an empty address", func(t *T) {
		b := t.ConnectWith()
		page := b.NewPage(pageOne)
		page.Load("about:blank#part")
		page.Load("about:blank")
		for _, address := range []string{"", t.URL(pageTwo)} {
			t.Equal(targetInfo(b, b.Call("Target.createTarget", "url", address).Get("targetId").Str).Get("type"), "page")
		}
	})
	g.Add("a data: page opens with javascript:evaluate", func(t *T) {
		page := t.Page("")
		page.Load("data:text/html,<title>Inline</title>")
		t.Equal(page.Eval("document.title"), "Inline")
	})
	g.Add("text that is no address is an error", func(t *T) {
		page := t.Page(pageOne)
		for _, address := range []string{"not an address", "http://", ""} {
			page.Fails(suite.ServerError, "Page.navigate", "url", address)
		}
		t.Equal(page.Eval("document.title"), "Page one")
	})
	for _, c := range []struct {
		name, cause string
		url         func(*T) string
	}{
		{"a file: address", "http", hostFile},
		{"a file: address in capitals, after a space", "http", func(t *T) string { return " FILE" + hostFile(t)[len("file"):] }},
		{"a file: address with a tab in its scheme", "http", func(t *T) string { return "fi\tle" + hostFile(t)[len("file"):] }},
		{"a view-source: address", "http", func(t *T) string { return "view-source:" + t.URL(pageOne) }},
		{"a chrome: address", "http", func(*T) string { return "chrome://gpu" }},
	} {
		g.Add(c.name+" is refused", func(t *T) {
			page := t.Page(pageOne)
			page.Browser().Refused(c.cause, "Target.createTarget", "url", c.url(t))
			page.Refused(c.cause, "Page.navigate", "url", c.url(t))
			if t.OnGateway() {
				t.Equal(page.Eval("document.title"), "Page one")
			}
		})
	}
	for _, address := range []string{"data:text/html,<script>1</script>", "javascript:void(document.title='ran')"} {
		scheme, _, _ := strings.Cut(address, ":")
		g.Add("a "+scheme+": address is refused without javascript:evaluate", func(t *T) {
			page := t.ConnectWith().NewPage(pageOne)
			page.Browser().Refused(needsScript, "Target.createTarget", "url", address)
			page.Refused(needsScript, "Page.navigate", "url", address)
			if t.OnGateway() {
				t.Equal(page.Call("Target.getTargetInfo").Get("targetInfo.[url,title]"), []string{t.URL(pageOne), "Page one"})
			}
		})
	}
	g.Add("a server cannot redirect to a file", func(t *T) {
		t.Equal(t.Page("").Call("Page.navigate", "url", t.URL(redirect(302, hostFile(t)))).Get("errorText"), "net::ERR_UNSAFE_REDIRECT")
	})
	g.Add("a page cannot navigate itself to a file or fetch one", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Log.enable")
		t.Equal(page.Eval("location.href = $1; fetch($1).then(() => 'read', e => e.name)", hostFile(t)), "TypeError")
		t.Contains(page.Event("Log.entryAdded").Get("entry.text").Str, "Not allowed to load local resource")
		t.Equal(page.Eval("document.title"), "Page one")
	})
	g.Add("a token without network:private cannot load a loopback page", func(t *T) {
		page := t.ConnectWith("--principal", "guest").NewPage("")
		failure := page.Call("Page.navigate", "url", t.URL(pageOne)).Get("errorText")
		t.Check(failure.Exists() == t.OnGateway(), "errorText is %q", failure.Str)
	})
	return g
}
