package groups

const (
	needsScript = "javascript:evaluate"
	hugeBitmap  = "a plain Chromium would try to allocate gigabytes"
	crashes     = "it crashes a plain Chromium"
	hostTrace   = "a plain Chromium would try to trace the host"
)

func with(params ...any) []any { return params }

func inContext(_ *T, page *Session) []any {
	return with("browserContextId", page.Call("Target.getTargetInfo").Get("targetInfo.browserContextId"))
}

func inWindow(_ *T, page *Session) []any {
	return with("windowId", page.Call("Browser.getWindowForTarget").Get("windowId"))
}

func onTarget(_ *T, page *Session) []any { return with("targetId", page.TargetID) }

func onDocument(_ *T, page *Session) []any {
	return with("objectId", page.Call("DOM.resolveNode", "nodeId", page.Node("body")).Get("object.objectId"))
}

// paused pauses a navigation, which takes no script.
func paused(stage string) func(*T, *Session) []any {
	return func(t *T, page *Session) []any {
		page.Call("Fetch.enable", "patterns", []P{{"urlPattern": "*/two.html", "requestStage": stage}})
		page.Send("Page.navigate", "url", t.URL(pageTwo))
		return with("requestId", page.Event("Fetch.requestPaused").Get("requestId"))
	}
}

func downloadsTo(folder func(*T) string) func(*T, *Session) []any {
	return func(t *T, page *Session) []any {
		return append(inContext(t, page), "behavior", "allow", "downloadPath", folder(t))
	}
}

func uploadFrom(folder func(*T) string) func(*T, *Session) []any {
	return func(t *T, page *Session) []any {
		return with("nodeId", page.Node("#file"), "files", []string{t.File(folder(t), "a.txt", "alpha")})
	}
}

func drag(data func(*T) P) func(*T, *Session) []any {
	return func(t *T, _ *Session) []any {
		carried := data(t)
		carried["dragOperationsMask"] = 1
		return with("type", "dragEnter", "x", 250, "y", 250, "data", carried)
	}
}

func dragItem(mimeType, data string) func(*T, *Session) []any {
	return drag(func(*T) P { return P{"items": []P{{"mimeType": mimeType, "data": data}}} })
}

func resource(address func(*T) string) func(*T, *Session) []any {
	return func(t *T, page *Session) []any {
		return with("frameId", page.TargetID, "url", address(t), "options", P{"disableCache": true, "includeCredentials": false})
	}
}

func webPage(t *T) string { return t.URL(pageTwo) }
func hostFile(t *T) string {
	return "file://" + t.File(t.OutsideFolder(), "secret.html", "<title>Secret</title>")
}

func at(key string, address func(*T) string) func(*T, *Session) []any {
	return func(t *T, _ *Session) []any { return with(key, address(t)) }
}

func header(name, value string) []P { return []P{{"name": name, "value": value}} }

func origin(t *T) string { return t.URL("") }

var (
	deviceMetrics = []trial{
		{name: "a 4K screen", params: with("width", 3840, "height", 2160, "deviceScaleFactor", 1, "mobile", false)},
		{name: "a size over the limit once scaled", params: with("width", 9000, "height", 9000, "deviceScaleFactor", 2, "mobile", false), cause: "pixels", risky: hugeBitmap},
	}
	downloadFolders = []trial{
		{name: "a folder inside the roots", more: downloadsTo((*T).Folder)},
		{name: "a folder outside the roots", more: downloadsTo((*T).OutsideFolder), cause: "download_roots"},
	}
)

// trials holds the rules whose other outcome is a refusal.
var trials = map[string][]trial{
	"Browser.grantPermissions": {
		{name: "geolocation", params: with("permissions", []string{"geolocation", "notifications"}), more: inContext, browser: true},
		{name: "the camera", params: with("permissions", []string{"geolocation", "videoCapture"}), more: inContext, browser: true, cause: "camera"},
	},
	"Browser.setPermission": {
		{name: "denying the camera", params: with("permission", P{"name": "camera"}, "setting", "denied"), more: inContext, browser: true},
		{name: "granting the camera", params: with("permission", P{"name": "camera"}, "setting", "granted"), more: inContext, browser: true, cause: "camera"},
	},
	"Browser.setContentsSize": {
		{name: "an ordinary size", params: with("width", 640, "height", 480), more: inWindow, browser: true},
		{name: "a huge size", params: with("width", 20000, "height", 20000), more: inWindow, browser: true, cause: "too large", risky: hugeBitmap},
	},
	"Browser.setWindowBounds": {
		{name: "a known state", params: with("bounds", P{"windowState": "maximized"}), more: inWindow, browser: true},
		{name: "an unknown state", params: with("bounds", P{"windowState": "sideways"}), more: inWindow, browser: true, cause: "windowState", risky: crashes},
		{name: "a huge size", params: with("bounds", P{"width": 20000, "height": 20000}), more: inWindow, browser: true, cause: "too large", risky: hugeBitmap},
	},
	"Browser.setDownloadBehavior": {
		{name: "a folder inside the roots", more: downloadsTo((*T).Folder), browser: true},
		{name: "a folder outside the roots", more: downloadsTo((*T).OutsideFolder), browser: true, cause: "download_roots"},
	},
	"DOM.setFileInputFiles": {
		{name: "a file inside the roots", more: uploadFrom((*T).Folder)},
		{name: "a file outside the roots", more: uploadFrom((*T).OutsideFolder), cause: "upload_roots"},
	},
	"Emulation.setCPUThrottlingRate": {
		{name: "a rate of 4", params: with("rate", 4)},
		{name: "a rate of 101", params: with("rate", 101), cause: "at most 100", risky: "it would keep a core busy"},
	},
	"Emulation.setDeviceMetricsOverride": deviceMetrics,
	"Emulation.setDisplayFeaturesOverride": {
		{name: "one fold", params: with("features", []P{{"orientation": "vertical", "offset": 100, "maskLength": 10}})},
		{name: "an empty list", params: with("features", []P{}), cause: "features", risky: crashes},
	},
	"Emulation.setVisibleSize": {
		{name: "an ordinary size", params: with("width", 640, "height", 480)},
		{name: "a huge size", params: with("width", 20000, "height", 20000), cause: "pixels", risky: hugeBitmap},
	},
	"Fetch.continueRequest": {
		{name: "no override on a default token", more: paused("Request"), token: defaultToken},
		{name: "an override on a default token", params: with("method", "POST"), more: paused("Request"), token: defaultToken, cause: needsScript},
		{name: "an address that is not http", params: with("url", "data:,x"), more: paused("Request"), cause: "http://"},
	},
	"Fetch.continueResponse": {
		{name: "no override on a default token", more: paused("Response"), token: defaultToken},
		{name: "an override on a default token", params: with("responseCode", 200, "responseHeaders", header("X", "1")), more: paused("Response"), token: defaultToken, cause: needsScript},
		{name: "binary headers", params: with("responseCode", 200, "binaryResponseHeaders", []byte("X: 1\x00")), more: paused("Response"), cause: "binaryResponseHeaders"},
	},
	"Fetch.fulfillRequest": {
		{name: "a relative redirect", params: with("responseCode", 302, "responseHeaders", header("Location", pageOne)), more: paused("Request")},
		{name: "a redirect to another scheme", params: with("responseCode", 302, "responseHeaders", header("Location", "data:,x")), more: paused("Request"), cause: "Location"},
		{name: "a body on a default token", params: with("responseCode", 200, "body", []byte("<p>")), more: paused("Request"), token: defaultToken, cause: needsScript},
	},
	"Input.dispatchDragEvent": {
		{name: "plain text on a default token", more: dragItem("text/plain", "words"), token: defaultToken},
		{name: "markup on a default token", more: dragItem("text/html", "<b>x</b>"), token: defaultToken, cause: needsScript},
		{name: "a link that is not http", more: dragItem("text/uri-list", "data:,x"), cause: "http://"},
		{name: "a file outside the roots", cause: "upload_roots", more: drag(func(t *T) P {
			return P{"items": []P{}, "files": []string{t.File(t.OutsideFolder(), "a.txt", "alpha")}}
		})},
	},
	"Input.imeSetComposition": {
		{name: "offsets in the text", params: with("text", "ab", "selectionStart", 0, "selectionEnd", 2)},
		{name: "a negative offset", params: with("text", "ab", "selectionStart", 0, "selectionEnd", 2, "replacementStart", -1, "replacementEnd", -1), cause: "replacementStart", risky: crashes},
	},
	"Input.synthesizeTapGesture": {
		{name: "a double tap", params: with("x", 50, "y", 250, "tapCount", 2, "gestureSourceType", "mouse")},
		{name: "101 taps", params: with("x", 50, "y", 250, "tapCount", 101), cause: "tapCount", risky: "a plain Chromium would play them all"},
	},
	"Network.enable": {
		{name: "a buffer of 100 MB", params: with("maxTotalBufferSize", 100_000_000)},
		{name: "a buffer over 1 GiB", params: with("maxTotalBufferSize", 1<<30+1), cause: "maxTotalBufferSize"},
		{name: "durable messages", params: with("maxTotalBufferSize", 1000, "enableDurableMessages", true), cause: "enableDurableMessages"},
	},
	"Network.loadNetworkResource": {
		{name: "a web address", more: resource(webPage)},
		{name: "a file: address", more: resource(hostFile), cause: "http://", risky: "a plain Chromium has an error of its own for it"},
	},
	"Network.setExtraHTTPHeaders": {
		{name: "an ordinary header", params: with("headers", P{"X-Trace": "1"})},
		{name: "a Host header", params: with("headers", P{"hOsT": "localhost"}), cause: "Host"},
		{name: "a proxy header", params: with("headers", P{"Proxy-Authorization": "x"}), cause: "Proxy-"},
	},
	"Page.addScriptToEvaluateOnNewDocument": {
		{name: "an empty script on a default token", params: with("source", "", "worldName", "side"), token: defaultToken},
		{name: "a script on a default token", params: with("source", "window.x = 1"), token: defaultToken, cause: needsScript},
	},
	"Page.captureScreenshot": {
		{name: "a capture from the surface", params: with("fromSurface", true)},
		{name: "a capture from the screen", params: with("fromSurface", false), cause: "fromSurface", risky: "a headless browser has no screen"},
		{name: "a huge clip", params: with("clip", P{"x": 0, "y": 0, "width": 1000, "height": 1000, "scale": 20}), cause: "pixels", risky: hugeBitmap},
	},
	"Page.navigate": {
		{name: "a web address", more: at("url", webPage)},
		{name: "a file: address", more: at("url", hostFile), cause: "http://"},
		{name: "a referrer that is not http", params: with("referrer", "data:,x"), more: at("url", webPage), cause: "referrer"},
		{name: "a subframe transition", params: with("transitionType", "auto_subframe"), more: at("url", webPage), cause: "transitionType", risky: crashes},
	},
	"Page.printToPDF": {
		{name: "empty templates on a default token", params: with("headerTemplate", "", "footerTemplate", ""), token: defaultToken},
		{name: "a template on a default token", params: with("displayHeaderFooter", true, "footerTemplate", "<i>x</i>"), token: defaultToken, cause: needsScript},
	},
	"Page.reload": {
		{name: "no script on a default token", params: with("ignoreCache", true), token: defaultToken},
		{name: "a script on a default token", params: with("scriptToEvaluateOnLoad", "1"), token: defaultToken, cause: needsScript},
	},
	"Page.setDeviceMetricsOverride": deviceMetrics,
	"Page.setDownloadBehavior":      downloadFolders,
	"Runtime.addBinding": {
		{name: "any name with script", params: with("name", "report")},
		{name: "any name on a default token", params: with("name", "report"), token: defaultToken, cause: needsScript},
	},
	"Runtime.callFunctionOn": {{name: "any function with script", params: with("functionDeclaration", "() => 1"), more: onDocument}},
	"Runtime.evaluate":       {{name: "any expression with script", params: with("expression", "1 + 1")}},
	"Runtime.getProperties": {
		{name: "any object with script", more: onDocument},
		{name: "a node on a default token", more: onDocument, token: defaultToken, cause: needsScript},
	},
	"Storage.overrideQuotaForOrigin": {
		{name: "a quota of 1 MB", params: with("quotaSize", 1_000_000), more: at("origin", origin)},
		{name: "a quota over 1 GiB", params: with("quotaSize", 1<<31), more: at("origin", origin), cause: "quotaSize"},
		{name: "a negative quota", params: with("quotaSize", -1), more: at("origin", origin), cause: "quotaSize", risky: crashes},
	},
	"Target.attachToTarget": {
		{name: "a flat session", params: with("flatten", true), more: onTarget, browser: true},
		{name: "a nested session", more: onTarget, browser: true, cause: "flatten"},
	},
	"Target.setAutoAttach": {
		{name: "flat sessions", params: with("autoAttach", true, "waitForDebuggerOnStart", false, "flatten", true)},
		{name: "nested sessions", params: with("autoAttach", true, "waitForDebuggerOnStart", false), cause: "flatten"},
	},
	"Target.createBrowserContext": {
		{name: "a proxy with network:proxy", more: at("proxyServer", origin), browser: true, token: []string{"--principal", "proxied", "--allow", "network:proxy,network:private"}},
		{name: "a proxy without it", more: at("proxyServer", origin), browser: true, cause: "network:proxy"},
		{name: "universal network access", browser: true, cause: "originsWithUniversalNetworkAccess",
			more: func(t *T, _ *Session) []any { return with("originsWithUniversalNetworkAccess", []string{origin(t)}) }},
	},
	"Target.createTarget": {
		{name: "a window of an ordinary size", params: with("newWindow", true, "width", 640, "height", 480), more: at("url", webPage), browser: true},
		{name: "a file: address", more: at("url", hostFile), browser: true, cause: "http://"},
		{name: "a hidden page", params: with("url", "about:blank", "hidden", true), browser: true, cause: "hidden"},
		{name: "a huge window", params: with("url", "about:blank", "newWindow", true, "width", 20000, "height", 20000), browser: true, cause: "too large", risky: hugeBitmap},
	},
	"Tracing.start": {
		{name: "categories", params: with("traceConfig", userTiming)},
		{name: "the system backend", params: with("traceConfig", userTiming, "tracingBackend", "system"), cause: "trace the host", risky: hostTrace},
		{name: "systrace", params: with("traceConfig", P{"enableSystrace": true}), cause: "trace the host", risky: hostTrace},
	},
}
