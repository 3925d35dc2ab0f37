package groups

import (
	"bytes"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/fixture"
)

func redirect(status int, to string) string {
	return fmt.Sprintf("/wire/redirect/%d?to=%s", status, url.QueryEscape(to))
}

// closedPort returns the URL of a loopback port that was ours a moment ago, and on which nothing listens.
func closedPort(t *T) string {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	t.Must(err)
	t.Must(listener.Close())
	return "http://" + listener.Addr().String() + "/"
}

func navigationOutcomes() *suite.Group {
	g := &suite.Group{Name: "navigation-outcomes", About: "Redirects, downloads, empty answers, dropped connections and error documents"}
	for _, status := range []int{301, 302, 303, 307, 308} {
		g.Add(fmt.Sprintf("a %d redirect is followed and reported", status), func(t *T) {
			page := t.Page("")
			page.Call("Network.enable")
			page.Load(t.URL(redirect(status, pageTwo)))
			page.Event("Network.requestWillBeSent", "redirectResponse.status", status, "request.url", t.URL(pageTwo))
			t.Equal(page.Eval("location.pathname"), pageTwo)
		})
	}
	g.Add("a redirect can cross sites, and the CDP session follows", func(t *T) {
		page := t.Page(pageOne)
		page.Load(t.URL(redirect(302, t.CrossSiteURL(pageTwo))))
		t.Equal(page.Eval("[location.hostname, document.title]"), []string{"localhost", "Page two"})
	})
	for _, status := range []int{404, 500} {
		g.Add(fmt.Sprintf("a %d with a body is a document", status), func(t *T) {
			page := t.Page("")
			page.Call("Network.enable")
			page.Load(t.URL(fmt.Sprint("/wire/status/", status)))
			page.Event("Network.responseReceived", "type", "Document", "response.status", status)
			t.Equal(page.Eval("document.title"), fmt.Sprint("Status ", status))
		})
	}
	for _, status := range []int{204, 205} {
		g.Add(fmt.Sprintf("a %d leaves the page where it was", status), func(t *T) {
			page := t.Page(pageOne)
			t.Equal(page.Call("Page.navigate", "url", t.URL(fmt.Sprint("/wire/status/", status, "?empty"))).Get("errorText"), "net::ERR_ABORTED")
			t.Equal(page.Eval("document.title"), "Page one")
		})
	}
	for _, c := range []struct {
		name, want string
		url        func(*T) string
	}{
		{"a redirect loop", "ERR_TOO_MANY_REDIRECTS", func(t *T) string { return t.URL("/wire/loop") }},
		{"a connection closed before any answer", "ERR_EMPTY_RESPONSE", func(t *T) string { return t.URL("/wire/drop") }},
		{"a connection reset", "ERR_CONNECTION_RESET", func(t *T) string { return t.URL("/wire/reset") }},
		{"a closed port", "ERR_CONNECTION_REFUSED", closedPort},
		{"an untrusted certificate", "ERR_CERT_AUTHORITY_INVALID", (*T).SelfSignedURL},
		{"TLS to a plain port", "ERR_SSL_PROTOCOL_ERROR", func(t *T) string { return "https" + t.URL("/")[len("http"):] }},
	} {
		g.Add(c.name+" gives "+c.want+" and an error document", func(t *T) {
			page := t.Page(pageOne)
			page.Call("Network.enable")
			address := c.url(t)
			t.Equal(page.Call("Page.navigate", "url", address).Get("errorText"), "net::"+c.want)
			t.Equal(page.Event("Network.loadingFailed", "type", "Document").Get("errorText"), "net::"+c.want)
			page.Event("Page.frameNavigated", "frame.url", "chrome-error://chromewebdata/", "frame.unreachableUrl", address)
			page.Load(t.URL(pageTwo))
		})
	}
	g.Add("a body cut short fails its request", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Network.enable")
		t.Equal(page.Eval("fetch('/wire/truncated').then(r => r.text()).catch(e => e.name)"), "TypeError")
		t.Equal(page.Event("Network.loadingFailed").Get("errorText"), "net::ERR_CONTENT_LENGTH_MISMATCH")
	})
	g.Add("stopLoading ends a navigation that hangs", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Network.enable")
		hanging := page.Send("Page.navigate", "url", t.URL("/wire/hang"))
		page.Event("Network.requestWillBeSent", "request.url", t.URL("/wire/hang"))
		page.Call("Page.stopLoading")
		t.Equal(hanging.Result().Get("errorText"), "net::ERR_ABORTED")
	})
	g.Add("a later navigation replaces one that hangs", func(t *T) {
		page := t.Page(pageOne)
		hanging := page.Send("Page.navigate", "url", t.URL("/wire/hang"))
		page.Call("Page.navigate", "url", t.URL(pageTwo))
		t.Equal(hanging.Result().Get("errorText"), "net::ERR_ABORTED")
		page.Event("Page.frameNavigated", "frame.url", t.URL(pageTwo))
	})
	g.Add("a fragment navigates within the document", func(t *T) {
		page := t.Page(pageOne)
		t.Equal(page.Call("Page.navigate", "url", t.URL(pageOne+"#part")).Get("loaderId"), nil)
		page.Event("Page.navigatedWithinDocument", "url", t.URL(pageOne+"#part"))
	})
	g.Add("history can be listed and walked, and a page reloaded", func(t *T) {
		page := t.Page(pageOne)
		page.Load(t.URL(pageTwo))
		entries := page.Call("Page.getNavigationHistory").Get("entries")
		t.Equal(entries.Get("#.url"), []string{"about:blank", t.URL(pageOne), t.URL(pageTwo)})
		page.Forget()
		page.Call("Page.navigateToHistoryEntry", "entryId", entries.Get("1.id"))
		page.Event("Page.frameStoppedLoading")
		page.Eval("window.stale = true")
		page.Forget()
		page.Call("Page.reload")
		page.Event("Page.loadEventFired")
		t.Equal(page.Eval("[document.title, 'stale' in window]"), []any{"Page one", false})
	})
	downloadCases(g)
	return g
}

// startDownload sets the download behaviour of a new context, and navigates a page of it to path.
func startDownload(t *T, path string, behaviour ...any) (b *Session, context string, begun Value) {
	page, context := privatePage(t)
	b = page.Browser()
	b.Call("Browser.setDownloadBehavior", append([]any{"browserContextId", context, "eventsEnabled", true}, behaviour...)...)
	t.Equal(page.Call("Page.navigate", "url", t.URL(path)).Get("[errorText,isDownload]"), []any{"net::ERR_ABORTED", true})
	return b, context, b.Event("Browser.downloadWillBegin", "frameId", page.TargetID, "url", t.URL(path))
}

func downloadCases(g *suite.Group) {
	const report = "/wire/bytes/70000?attachment=report.bin"
	for _, behaviour := range []string{"allow", "allowAndName"} {
		g.Add("with "+behaviour+" a download is whole on disk when it is reported complete", func(t *T) {
			dir := t.Folder()
			b, _, begun := startDownload(t, report, "behavior", behaviour, "downloadPath", dir)
			t.Equal(begun.Get("suggestedFilename"), "report.bin")
			done := b.Event("Browser.downloadProgress", "guid", begun.Get("guid"), "state", "completed")
			path := filepath.Join(dir, map[string]string{"allow": "report.bin", "allowAndName": begun.Get("guid").Str}[behaviour])
			content, err := os.ReadFile(path)
			t.Must(err)
			t.Check(bytes.Equal(content, fixture.Bytes(70000)), "the file changed: %d bytes", len(content))
			t.Equal(done.Get("[receivedBytes,filePath]"), []any{70000, path})
		})
	}
	g.Add("a download is on disk when the Page domain reports it complete", func(t *T) {
		page, _ := privatePage(t)
		dir := t.Folder()
		page.Call("Page.setDownloadBehavior", "behavior", "allow", "downloadPath", dir)
		page.Call("Page.navigate", "url", t.URL("/wire/bytes/20000000?attachment=large.bin"))
		page.Event("Page.downloadProgress", "guid", page.Event("Page.downloadWillBegin").Get("guid"), "state", "completed")
		info, err := os.Stat(filepath.Join(dir, "large.bin"))
		t.Must(err)
		t.Equal(info.Size(), 20_000_000)
	})
	g.Add("a frame's download is reported with the Page domain off", func(t *T) {
		page, context := privatePage(t)
		b := page.Browser()
		b.Call("Browser.setDownloadBehavior", "behavior", "allow", "downloadPath", t.Folder(), "browserContextId", context, "eventsEnabled", true)
		page.Call("Page.disable")
		page.Eval("document.body.append(Object.assign(document.createElement('iframe'), {src: $1}))", report)
		b.Event("Browser.downloadProgress", "guid", b.Event("Browser.downloadWillBegin", "suggestedFilename", "report.bin").Get("guid"), "state", "completed")
	})
	g.Add("a denied download is cancelled", func(t *T) {
		b, _, begun := startDownload(t, report, "behavior", "deny")
		b.Event("Browser.downloadProgress", "guid", begun.Get("guid"), "state", "canceled")
	})
	g.Add("a running download can be cancelled", func(t *T) {
		b, context, begun := startDownload(t, "/wire/endless-download", "behavior", "allowAndName", "downloadPath", t.Folder())
		b.Call("Browser.cancelDownload", "guid", begun.Get("guid"), "browserContextId", context)
		b.Event("Browser.downloadProgress", "guid", begun.Get("guid"), "state", "canceled")
		t.Equal(b.Fails(suite.BadParams, "Browser.cancelDownload", "guid", "no-such-download", "browserContextId", context), "No download item found for the given GUID")
	})
	g.Add("download events go only to the client that asked for them", func(t *T) {
		other := t.Connect()
		b, _, begun := startDownload(t, report, "behavior", "allowAndName", "downloadPath", t.Folder())
		b.Event("Browser.downloadProgress", "guid", begun.Get("guid"), "state", "completed")
		other.Call("Target.getTargets")
		t.Equal(len(other.Events("Browser.downloadWillBegin"))+len(other.Events("Browser.downloadProgress")), 0)
	})
}
