package daemon_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

// occupant is a client with one of everything that an id can name.
type occupant struct {
	harness.Page
	secret string
	apart  bool           // in a process of its own
	ids    map[string]any // by parameter name
}

func (r *rig) occupy(token, secret string, web *site) *occupant {
	t, c := r.t, r.dial("new", token)
	ht.Call(t, c, "", "Target.setDiscoverTargets", P{"discover": true, "filter": []P{{}}})
	ht.Call(t, c, "", "Browser.setDownloadBehavior", P{"behavior": "allowAndName", "downloadPath": "/elsewhere/playwright-artifacts-x", "eventsEnabled": true})
	page := ht.Page(t, c, web.URL+"/?"+secret)
	r.eval(page, fmt.Sprintf(`document.cookie = "c=%s"; localStorage.s = document.title = "%[1]s"; download.click()`, secret))
	return &occupant{Page: page, secret: secret, apart: token != r.token, ids: map[string]any{
		"targetId":         page.TargetID,
		"sessionId":        page.SessionID,
		"browserContextId": ht.Call(t, c, "", "Target.getTargetInfo", P{"targetId": page.TargetID}).Get("targetInfo.browserContextId").Str,
		"extraContext":     ht.Call(t, c, "", "Target.createBrowserContext", nil).Get("browserContextId").Str,
		"windowId":         ht.Call(t, c, page.SessionID, "Browser.getWindowForTarget", nil).Get("windowId").Int(),
		"guid":             must(c.WaitEvent(r.ctx, 0, "", "Browser.downloadWillBegin")).Params.Get("guid").Str,
		"handle":           "blob:" + ht.Call(t, c, page.SessionID, "IO.resolveBlob", P{"objectId": must(page.Call(r.ctx, "Runtime.evaluate", P{"expression": `window.blob = new Blob([document.title])`})).Get("result.objectId").Str}).Get("uuid").Str,
	}}
}

type probe struct {
	method, id string
	params     P
}

// aimed each take an id, which is another client's or a made-up one.
var aimed = []probe{
	{"Target.attachToTarget", "targetId", P{"flatten": true}}, {"Target.closeTarget", "targetId", nil},
	{"Target.activateTarget", "targetId", nil}, {"Target.getTargetInfo", "targetId", nil}, {"Target.detachFromTarget", "targetId", nil},
	{"Target.detachFromTarget", "sessionId", nil}, {"Browser.getWindowForTarget", "targetId", nil},
	{"Browser.getWindowBounds", "windowId", nil}, {"Browser.setWindowBounds", "windowId", P{"bounds": P{"width": 555}}},
	{"Browser.setContentsSize", "windowId", P{"width": 555}}, {"Browser.cancelDownload", "guid", nil},
	{"IO.read", "handle", nil}, {"IO.close", "handle", nil},
	{"Target.createTarget", "browserContextId", P{"url": "about:blank"}}, {"Target.disposeBrowserContext", "browserContextId", nil},
	{"Storage.getCookies", "browserContextId", nil}, {"Storage.clearCookies", "browserContextId", nil},
	{"Storage.setCookies", "browserContextId", P{"cookies": []P{{"name": "c", "value": "planted", "domain": "127.0.0.1"}}}},
	{"Browser.grantPermissions", "browserContextId", P{"permissions": []string{"geolocation"}}}, {"Browser.resetPermissions", "browserContextId", nil},
	{"Browser.setPermission", "browserContextId", P{"permission": P{"name": "geolocation"}, "setting": "granted"}},
	{"Browser.setDownloadBehavior", "browserContextId", P{"behavior": "deny", "eventsEnabled": true}},
}

// sweeping take no id, and on a plain Chromium would reach everyone.
var sweeping = []probe{
	{"Target.getTargets", "", P{"filter": []P{{}}}}, {"Target.getBrowserContexts", "", nil}, {"Target.setDiscoverTargets", "", P{"discover": true, "filter": []P{{}}}},
	{"Target.setAutoAttach", "", P{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}},
	{"Target.setAutoAttach", "", P{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": []P{{"type": "tab"}}}},
	{"Storage.getCookies", "", nil}, {"Network.getAllCookies", "", nil}, {"Network.enable", "", nil}, {"ServiceWorker.enable", "", nil},
	{"Target.createTarget", "", P{"url": "about:blank"}}, {"Target.createBrowserContext", "", nil},
}

func with(params P, key string, value any) P {
	all := P{key: value}
	for name, given := range params {
		all[name] = given
	}
	return all
}

// misbehave checks that a foreign id is answered exactly as one that does not exist.
func (o *occupant) misbehave(r *rig, random *rand.Rand, others []*occupant) {
	vantages := []string{"", o.SessionID, must(o.Client.Call(r.ctx, "", "Target.attachToBrowserTarget", nil)).Get("sessionId").Str}
	for range 150 {
		from, victim := vantages[random.IntN(len(vantages))], others[random.IntN(len(others))]
		switch random.IntN(10) {
		case 0:
			p := sweeping[random.IntN(len(sweeping))]
			_, _ = o.Client.Call(r.ctx, from, p.method, p.params)
		case 1:
			_, err := o.Client.Call(r.ctx, victim.SessionID, "Runtime.evaluate", P{"expression": "localStorage.clear()"})
			wantError(r.t, err, "Session with given id not found")
		default:
			p := aimed[random.IntN(len(aimed))]
			foreign, madeUp := victim.ids[p.id], any("MADE-UP")
			if p.id == "browserContextId" && random.IntN(2) == 0 {
				foreign = victim.ids["extraContext"]
			} else if p.id == "windowId" {
				if madeUp = 12345; victim.apart != o.apart {
					continue // each process counts its windows from 1
				}
			}
			_, got := o.Client.Call(r.ctx, from, p.method, with(p.params, p.id, foreign))
			_, want := o.Client.Call(r.ctx, from, p.method, with(p.params, p.id, madeUp))
			if got == nil || want == nil || got.Error() != strings.ReplaceAll(want.Error(), "MADE-UP", fmt.Sprint(foreign)) {
				r.t.Errorf("%s with a foreign %s gave %v, and with a missing one %v", p.method, p.id, got, want)
			}
		}
	}
}

func TestSessionsCannotSeeOrTouchEachOther(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	// Three share one process, where only the broker keeps them apart.
	var all []*occupant
	for i, token := range []string{r.token, r.token, r.token, r.tenant("other")} {
		all = append(all, r.occupy(token, fmt.Sprintf("SECRET%d", i), web))
	}
	const state = `Promise.all([document.cookie, localStorage.s, outerWidth, blob.text(), navigator.permissions.query({name: "geolocation"}).then(p => p.state)]).then(String)`
	var before []string
	for _, o := range all {
		before = append(before, r.eval(o.Page, state))
	}
	var clients sync.WaitGroup
	for i, o := range all {
		clients.Go(func() { o.misbehave(r, rand.New(rand.NewPCG(7, uint64(i))), slices.Delete(slices.Clone(all), i, i+1)) })
	}
	clients.Wait()

	for i, o := range all {
		if after := r.eval(o.Page, state); after != before[i] {
			t.Errorf("%s was changed from %s to %s", o.secret, before[i], after)
		}
		ht.Call(t, o.Client, "", "Target.disposeBrowserContext", P{"browserContextId": o.ids["extraContext"]})
		for _, other := range slices.Delete(slices.Clone(all), i, i+1) {
			for _, m := range other.Client.Messages() {
				for _, private := range []any{o.secret, o.TargetID, o.SessionID, o.ids["browserContextId"], o.ids["extraContext"], o.ids["guid"]} {
					if !m.Error.Exists() && strings.Contains(m.Raw, private.(string)) {
						t.Fatalf("%s saw %s's %s: %s", other.secret, o.secret, private, m.Raw)
					}
				}
			}
		}
	}
}

func TestABlockedSessionDelaysNoOther(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	spinning := r.page("new", r.token, web.URL)
	spin := spinning.Client.Send(r.ctx, spinning.SessionID, "Runtime.evaluate", P{"expression": "for (;;);"})
	// This one asks to have every new target paused, and then never reads or resumes.
	stopped := r.rawSocket("new")
	stopped.frame(finalFrame|textFrame, `{"id":1,"method":"Target.setAutoAttach","params":{"autoAttach":true,"waitForDebuggerOnStart":true,"flatten":true}}`)
	r.flood(stopped, 40)

	c := r.dial("new", r.token)
	for range 3 {
		must(0, must(c.NewPage(r.ctx)).Navigate(r.ctx, web.URL))
	}
	if strings.Contains(r.Log(), "cdp.close") {
		t.Error("the work was done only once the stopped client had been closed")
	}
	ht.Call(t, spinning.Client, spinning.SessionID, "Runtime.terminateExecution", nil)
	must(spin.Reply(r.ctx))
}

func TestEachSiteHasARendererOfItsOwn(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	page := r.page("new", r.token, web.URL+"/?html=<iframe src="+web.byName()+"></iframe>")
	// Only a frame in another process is a target.
	if targets := ht.Call(t, page.Client, "", "Target.getTargets", nil); !targets.Get(`targetInfos.#(type=="iframe")`).Exists() {
		t.Errorf("the other site's frame shares the page's process: %s", targets.Raw)
	}
}
