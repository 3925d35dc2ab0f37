package allowlist

import "cdpgateway/internal/cdp"

// check judges a command's parameters, and may change them.
type check func(g *Guard, m *cdp.Message) *Refusal

// rule is what applies to a method beyond its capability.
type rule struct {
	note           string // for docs/cdp-support.json
	check          check
	pinned         bool // without the capability, a pinned call is allowed
	acknowledged   bool // without the capability, it is answered {} and changes nothing
	revealsCookies bool // its result is cut as events are
}

func all(checks ...check) check {
	return func(g *Guard, m *cdp.Message) *Refusal {
		for _, check := range checks {
			if why := check(g, m); why != nil {
				return why
			}
		}
		return nil
	}
}

const (
	urlNote    = "url is http, https or about:blank; data:, blob: and javascript: need javascript:evaluate"
	headerNote = "no Host or Proxy-* header"
	replyNote  = "Location is relative, http or https; no binaryResponseHeaders"
	pixelsNote = "at most 2^28 device pixels"
	windowNote = "at most 16,384 pixels a side"
)

var (
	pinnedOnly = rule{pinned: true, note: "without javascript:evaluate, only the calls of pinned client releases"}
	metrics    = rule{check: checkDeviceMetrics, note: pixelsNote}
	downloads  = rule{acknowledged: true, note: "the folder is Playwright's temporary one or inside [files].download_roots; " +
		"without file:download it is answered {} and downloads stay denied, since Playwright cannot connect otherwise"}
)

var rules = map[string]rule{
	"Browser.grantPermissions":    {check: checkGrantedPermissions, note: "no host devices, local fonts, display capture or local network"},
	"Browser.setPermission":       {check: checkPermission, note: "grants no host devices, local fonts, display capture or local network"},
	"Browser.setContentsSize":     {check: checkWindow(""), note: windowNote},
	"Browser.setWindowBounds":     {check: checkWindow("bounds"), note: windowNote + "; windowState is one of the protocol's"},
	"Browser.setDownloadBehavior": downloads,

	"DOM.setFileInputFiles": {note: "each path is an upload of this session or inside [files].upload_roots"},

	"Emulation.setCPUThrottlingRate":       {check: atMost(100, "rate"), note: "rate is at most 100"},
	"Emulation.setDeviceMetricsOverride":   metrics,
	"Emulation.setDisplayFeaturesOverride": {check: checkDisplayFeatures, note: "features is not empty, which crashes Chromium"},
	"Emulation.setVisibleSize":             metrics,

	"Fetch.continueRequest": {
		check: all(needsScript("url", "method", "postData", "headers"), webURL("url"), checkRequestHeaders),
		note:  "any override needs javascript:evaluate; url is http or https; " + headerNote,
	},
	"Fetch.continueResponse": {
		check: all(needsScript("responseCode", "responsePhrase", "responseHeaders"), checkResponseHeaders),
		note:  "any override needs javascript:evaluate; " + replyNote,
	},
	"Fetch.fulfillRequest": {pinned: true, check: checkResponseHeaders, note: replyNote + "; without javascript:evaluate, only Playwright's empty page for storageState"},

	"Input.dispatchDragEvent": {check: checkDrag, note: "files need file:upload, as in DOM.setFileInputFiles; links are http or https; " +
		"markup that the page did not itself supply needs javascript:evaluate"},
	"Input.dispatchKeyEvent":     {check: drop("nativeVirtualKeyCode"), note: "nativeVirtualKeyCode is dropped, so that keys cannot run the browser's own shortcuts"},
	"Input.synthesizeTapGesture": {check: atMost(100, "tapCount"), note: "tapCount is at most 100, since Chromium queues every tap at once"},
	"Input.imeSetComposition": {
		check: notNegative("selectionStart", "selectionEnd", "replacementStart", "replacementEnd"),
		note:  "no negative offset, which crashes Chromium",
	},

	"IO.read": {check: clamp(64<<20, "size"), note: "at most 64 MiB a call"},

	"Network.enable": {
		check: all(never("enableDurableMessages", wholeBrowser), atMost(1<<30, "maxTotalBufferSize", "maxResourceBufferSize")),
		note:  "no enableDurableMessages; buffers of at most 1 GiB",
	},
	"Network.loadNetworkResource": {check: webURL("url"), revealsCookies: true, note: "url is http or https"},
	"Network.setExtraHTTPHeaders": {check: checkRequestHeaders, note: headerNote},

	"Page.addScriptToEvaluateOnNewDocument": pinnedOnly,
	"Page.captureScreenshot":                {check: checkScreenshot, note: "fromSurface is not false; a clip has " + pixelsNote},
	"Page.createIsolatedWorld":              {check: confineWorld, note: "without javascript:evaluate, grantUniveralAccess and contentSecurityPolicy are dropped"},
	"Page.navigate":                         {check: all(checkPageURL, webURL("referrer"), checkTransition), note: urlNote + "; referrer is http or https; no subframe transitionType"},
	"Page.printToPDF":                       {check: needsScript("headerTemplate", "footerTemplate"), note: "header and footer templates need javascript:evaluate"},
	"Page.reload":                           {check: needsScript("scriptToEvaluateOnLoad"), note: "scriptToEvaluateOnLoad needs javascript:evaluate"},
	"Page.setDeviceMetricsOverride":         metrics,
	"Page.setDownloadBehavior":              downloads,

	"Runtime.addBinding":     pinnedOnly,
	"Runtime.callFunctionOn": pinnedOnly,
	"Runtime.evaluate":       pinnedOnly,
	"Runtime.getProperties":  pinnedOnly,

	"Storage.overrideQuotaForOrigin": {check: all(notNegative("quotaSize"), atMost(1<<30, "quotaSize")), note: "quotaSize is from 0 to 1 GiB"},

	"Target.attachToTarget": {check: checkFlatten, note: "flatten is true"},
	"Target.setAutoAttach":  {check: checkFlatten, note: "flatten is true"},
	"Target.createBrowserContext": {
		check: all(never("originsWithUniversalNetworkAccess", hostFiles), checkContextProxy),
		note:  "proxyServer needs network:proxy; no originsWithUniversalNetworkAccess",
	},
	"Target.createTarget": {
		check: all(checkFirstPage, checkWindow(""), never("hidden", unreviewed), never("enableBeginFrameControl", unreviewed)),
		note:  urlNote + "; any but about:blank needs page:write; " + windowNote + "; not hidden, and no begin-frame control",
	},

	"Tracing.start": {check: checkTracing, note: "no system-wide tracing and no perfettoConfig; a trace covers the principal's whole browser process"},

	"WebAuthn.enable": {check: drop("enableUI"), note: "enableUI is dropped"},
}
