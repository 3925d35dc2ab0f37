package allowlist

import (
	"os"
	"strings"
	"testing"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

func guardFor(t *testing.T, granted capability.Set, policy bool) *Guard {
	t.Helper()
	store, err := pins.Open("")
	if err != nil {
		t.Fatal(err)
	}
	return NewGuard(granted, store, func() bool { return policy })
}

func message(t *testing.T, method, params string) *cdp.Message {
	t.Helper()
	value, err := cdp.ParseJSON([]byte(params))
	if err != nil {
		t.Fatal(params, err)
	}
	return &cdp.Message{ID: 1, Method: method, Params: value}
}

func TestSupportFileIsCurrent(t *testing.T) {
	want, err := SupportJSON()
	if got, _ := os.ReadFile("../docs/cdp-support.json"); err != nil || string(got) != string(want) {
		t.Errorf("docs/cdp-support.json is stale (%v); run `go generate ./allowlist`", err)
	}
}

func TestEveryRuleBelongsToAnAllowedMethod(t *testing.T) {
	for name, rule := range rules {
		if methods[name].needs == 0 || rule.note == "" {
			t.Errorf("%s has a rule, but is not allowed or has no note", name)
		}
	}
}

func TestEveryMethodNeedsItsCapability(t *testing.T) {
	guards := map[capability.Set]*Guard{}
	for name, entry := range methods {
		if guards[entry.needs] == nil {
			guards[entry.needs] = guardFor(t, capability.All&^entry.needs, true)
		}
		verdict := guards[entry.needs].Command(message(t, name, `{"source":"alert(1)"}`))
		if verdict.Reply == nil {
			t.Errorf("%s passed without %q", name, entry.needs)
		} else if text := string(verdict.Reply.AppendJSON(nil)); !entry.acknowledged && (!strings.Contains(text, name) || !strings.Contains(text, entry.needs.String())) {
			t.Errorf("the refusal does not name the method and the capability: %s", text)
		}
	}
}

func TestWhatIsNotListedIsRefused(t *testing.T) {
	g := guardFor(t, capability.All, true)
	for name, code := range map[string]int{"Page.brandNew": cdp.CodeNoSuchMethod, "page.enable": cdp.CodeNoSuchMethod, "Extensions.brandNew": cdp.CodeServer} {
		if reply := g.Command(message(t, name, `{}`)).Reply; reply == nil || reply.Error.Get("code").Int() != code {
			t.Errorf("%s gave %+v", name, reply)
		}
		if g.Event(message(t, name, `{}`)) {
			t.Errorf("the event %s passed", name)
		}
	}
	if guardFor(t, capability.Default&^storage, true).Event(message(t, "DOMStorage.domStorageItemAdded", `{}`)) {
		t.Error("a storage event passed without storage:read")
	}
}

func TestParameterRules(t *testing.T) {
	const anyone, withScript, nobody = "anyone", "script", "nobody"
	plain, scripted, byPolicy := guardFor(t, capability.Default, true), guardFor(t, capability.Default|script, true), guardFor(t, capability.Default|script, false)
	for _, c := range [][3]string{
		{anyone, "Page.navigate", `{"url":"HTTPS://a.test/"}`},
		{anyone, "Page.navigate", `{"url":"about:blank#x"}`},
		{withScript, "Page.navigate", `{"url":"data:text/html,x"}`},
		{withScript, "Target.createTarget", `{"url":"JavaScript:1"}`},
		{nobody, "Page.navigate", `{"url":"file:///etc/passwd"}`},
		{nobody, "Page.navigate", `{"url":" http://a.test"}`},
		{nobody, "Page.navigate", `{"url":"view-source:http://a.test"}`},
		{nobody, "Page.navigate", `{"url":"about:blank/../crash"}`},
		{nobody, "Page.navigate", `{"url":"blob:file:///x"}`},
		{nobody, "Page.navigate", `{"url":"http://a.test","referrer":"file:///"}`},
		{nobody, "Page.navigate", `{"url":"http://a.test","transitionType":"manual_subframe"}`},
		{nobody, "Target.createTarget", `{"url":"chrome://crash"}`},
		{nobody, "Target.createTarget", `{"url":"","hidden":true}`},
		{nobody, "Target.createTarget", `{"url":"","windowState":"x"}`},
		{nobody, "Target.attachToTarget", `{"targetId":"x"}`},
		{nobody, "Target.setAutoAttach", `{"autoAttach":true,"flatten":"true"}`},
		{nobody, "Target.createBrowserContext", `{"proxyServer":"direct://"}`},
		{nobody, "Target.createBrowserContext", `{"originsWithUniversalNetworkAccess":["x"]}`},
		{anyone, "Page.reload", `{"scriptToEvaluateOnLoad":""}`},
		{withScript, "Page.reload", `{"scriptToEvaluateOnLoad":"1"}`},
		{withScript, "Page.printToPDF", `{"footerTemplate":"<b>"}`},
		{anyone, "Fetch.continueRequest", `{"requestId":"1"}`},
		{withScript, "Fetch.continueRequest", `{"url":"http://a.test"}`},
		{nobody, "Fetch.continueRequest", `{"url":"file:///"}`},
		{nobody, "Fetch.continueRequest", `{"headers":[{"name":" HOST","value":"x"}]}`},
		{withScript, "Fetch.continueResponse", `{"responseHeaders":[]}`},
		{withScript, "Fetch.fulfillRequest", `{"responseHeaders":[{"name":"Location","value":"/a:b"}]}`},
		{nobody, "Fetch.fulfillRequest", `{"responseHeaders":[{"name":"location","value":"\u0001fi\tle:///"}]}`},
		{nobody, "Fetch.fulfillRequest", `{"binaryResponseHeaders":""}`},
		{nobody, "Fetch.fulfillRequest", `{"responsePhrase":"OK\r\nLocation: file:///"}`},
		{nobody, "Network.setExtraHTTPHeaders", `{"headers":{"Proxy-Authorization":"x"}}`},
		{nobody, "Network.enable", `{"enableDurableMessages":true}`},
		{nobody, "Network.loadNetworkResource", `{"url":"file:///"}`},
		{anyone, "Browser.grantPermissions", `{"permissions":["geolocation"]}`},
		{nobody, "Browser.grantPermissions", `{"permissions":["geolocation","videoCapture"]}`},
		{anyone, "Browser.setPermission", `{"permission":{"name":"camera"},"setting":"denied"}`},
		{nobody, "Browser.setPermission", `{"permission":{"name":"camera"},"setting":"granted"}`},
		{nobody, "Browser.setWindowBounds", `{"bounds":{"windowState":"Normal"}}`},
		{anyone, "Emulation.setDeviceMetricsOverride", `{"width":3840,"height":2160,"deviceScaleFactor":3}`},
		{nobody, "Emulation.setDeviceMetricsOverride", `{"width":10000,"height":10000,"deviceScaleFactor":3}`},
		{nobody, "Emulation.setDeviceMetricsOverride", `{"width":0,"height":0,"deviceScaleFactor":1000}`},
		{nobody, "Page.captureScreenshot", `{"fromSurface":false}`},
		{nobody, "Page.captureScreenshot", `{"clip":{"width":100,"height":100,"scale":1000}}`},
		{nobody, "Emulation.setDisplayFeaturesOverride", `{"features":[]}`},
		{nobody, "Input.imeSetComposition", `{"text":"","selectionStart":0,"selectionEnd":0,"replacementStart":-1}`},
		{nobody, "Storage.overrideQuotaForOrigin", `{"quotaSize":-1}`},
		{nobody, "Input.synthesizeTapGesture", `{"tapCount":2147483647}`},
		{nobody, "Tracing.start", `{"tracingBackend":"system"}`},
		{withScript, "Input.dispatchDragEvent", `{"data":{"items":[{"mimeType":"text/html","data":"<b>"}]}}`},
		{nobody, "Input.dispatchDragEvent", `{"data":{"items":[{"mimeType":"text/uri-list","data":"http://a.test\nfile:///"}]}}`},
	} {
		for g, allowed := range map[*Guard]bool{plain: c[0] == anyone, byPolicy: c[0] == anyone, scripted: c[0] != nobody} {
			if verdict := g.Command(message(t, c[1], c[2])); (verdict.Refusal == nil) != allowed {
				t.Errorf("%v with %s gave %v", c, g.held(), verdict.Refusal)
			}
		}
	}
}

func TestUnsafeParametersAreDropped(t *testing.T) {
	g := guardFor(t, capability.Default, true)
	for _, c := range [][3]string{
		{"Target.createBrowserContext", `{"proxyServer":"","proxyBypassList":"*"}`, `{}`},
		{"Page.createIsolatedWorld", `{"frameId":"f","grantUniveralAccess":true}`, `{"frameId":"f"}`}, //nolint:misspell // the protocol's spelling
		{"Input.dispatchKeyEvent", `{"key":"a","nativeVirtualKeyCode":1}`, `{"key":"a"}`},
	} {
		if m := message(t, c[0], c[1]); g.Command(m).Reply != nil || m.Params.String() != c[2] {
			t.Errorf("%s became %s", c[0], m.Params)
		}
	}
}

func TestAPagesOwnDragDataMayBeDroppedButNotItsFileLinks(t *testing.T) {
	g := guardFor(t, capability.Default, true)
	markup := `{"mimeType":"text/html","data":"<a>"}`
	params := `{"data":{"items":[` + markup + `,{"mimeType":"text/uri-list","data":"file:///x"}]}}`
	g.Event(message(t, "Input.dragIntercepted", params))
	if m := message(t, "Input.dispatchDragEvent", params); g.Command(m).Reply != nil || m.Params.String() != `{"data":{"items":[`+markup+`]}}` {
		t.Errorf("the drop became %s", m.Params)
	}
}

func TestARefusedOverrideFailsItsRequest(t *testing.T) {
	instead := guardFor(t, capability.Default, true).Command(message(t, "Fetch.continueRequest", `{"requestId":"7","method":"POST"}`)).Instead
	if instead == nil || instead.Method != "Fetch.failRequest" || !instead.Params.Get("requestId").Is("7") {
		t.Errorf("%+v", instead)
	}
}

func TestCredentialsAreCutFromEvents(t *testing.T) {
	const params = `{"request":{"headers":{"Cookie":"SECRET","Accept":"kept"}},"responseHeaders":[{"name":"Set-Cookie","value":"SECRET"}],` +
		`"associatedCookies":[{"value":"SECRET"}],"headersText":"SECRET","issue":[{"rawCookieLine":"SECRET"}]}`
	for granted, want := range map[capability.Set]string{
		capability.Default:            params,
		capability.Default &^ storage: `{"request":{"headers":{"Accept":"kept"}},"responseHeaders":[],"associatedCookies":[],"issue":[{}]}`,
	} {
		for _, event := range []string{"Network.requestWillBeSentExtraInfo", "Fetch.requestPaused", "Audits.issueAdded"} {
			if m := message(t, event, params); !guardFor(t, granted, true).Event(m) || m.Params.String() != want {
				t.Errorf("%s became %s", event, m.Params)
			}
		}
	}
}
