package groups

import (
	"os"
)

// rewritingRules holds the rules whose other outcome is no error reply: the gateway drops or caps
// a parameter, answers in the browser's place, or refuses in the form of a thrown exception.
func rewritingRules() []ruleCase {
	return []ruleCase{
		{"Input.dispatchKeyEvent", "a key is typed", true, func(t *T) { typesKey(t) }},
		{"Input.dispatchKeyEvent", "a key with a native code is still typed", false, func(t *T) { typesKey(t, "nativeVirtualKeyCode", 38) }},
		{"IO.read", "a size within the limit is honoured", true, func(t *T) { t.Equal(firstRead(t, 5000, 1234), 1234) }},
		{"IO.read", "a larger size is capped at 64 MiB", false, func(t *T) {
			t.NeedsGateway("a plain Chromium has no cap")
			t.Equal(firstRead(t, 64<<20+10, 1<<30), 64<<20)
		}},
		{"Page.createIsolatedWorld", "a world's own policy applies with script", true, func(t *T) { t.Equal(worldHasPolicy(t, t.Connect()), true) }},
		{"Page.createIsolatedWorld", "a world's own policy is dropped on a default token", false, func(t *T) {
			t.Equal(worldHasPolicy(t, t.ConnectWith()), !t.OnGateway())
		}},
		{"WebAuthn.enable", "a virtual authenticator makes a credential", true, func(t *T) { makesCredential(t, false) }},
		{"WebAuthn.enable", "it does so with no dialog even if one is asked for", false, func(t *T) {
			t.NeedsGateway("a plain Chromium would wait for a person")
			makesCredential(t, true)
		}},
		{"Runtime.evaluate", "an expression on a default token throws the refusal", false, func(t *T) {
			throwsRefusal(t, t.ConnectWith().NewPage(pageOne).Call("Runtime.evaluate", "expression", "1 + 1"))
		}},
		{"Runtime.callFunctionOn", "a function on a default token throws the refusal", false, func(t *T) {
			page := t.ConnectWith().NewPage(pageOne)
			throwsRefusal(t, page.Call("Runtime.callFunctionOn", append(onDocument(t, page), "functionDeclaration", "() => 1 + 1")...))
		}},
		{"Browser.setDownloadBehavior", "without file:download it is answered and nothing is saved", false, downloadsStayDenied},
	}
}

func typesKey(t *T, params ...any) {
	page := t.Page(formPage)
	page.Call("DOM.focus", "nodeId", page.Node("#name"))
	page.Call("Input.dispatchKeyEvent", append(with("type", "keyDown", "key", "a", "text", "a", "windowsVirtualKeyCode", 65), params...)...)
	t.Equal(page.Eval("[document.querySelector('#name').value, ...seen]"), []string{"a", "keydown:a"})
}

// firstRead returns how much of a blob one IO.read gives.
func firstRead(t *T, blobSize, asked int) int {
	page := t.Page(pageOne)
	page.Eval("window.blob = new Blob(['x'.repeat($1)], {type: 'text/plain'}); 0", blobSize)
	return len(page.Call("IO.read", "handle", blobStream(page, "blob"), "size", asked).Get("data").Str)
}

// worldHasPolicy has b ask for a world whose own policy forbids requests, and reports whether it does.
func worldHasPolicy(t *T, b *Session) bool {
	page := t.Page(pageOne)
	world := b.Attach(page.TargetID).Call("Page.createIsolatedWorld", "frameId", page.TargetID, "contentSecurityPolicy", "connect-src 'none'")
	return page.Call("Runtime.evaluate", "expression", "fetch('/wire/echo').then(() => false, () => true)", "awaitPromise", true,
		"contextId", world.Get("executionContextId")).Get("result.value").Bool()
}

func makesCredential(t *T, enableUI bool) {
	page := t.Page("")
	page.Load(t.CrossSiteURL(pageOne)) // a relying party needs a name, not an address
	page.Call("WebAuthn.enable", "enableUI", enableUI)
	page.Call("WebAuthn.addVirtualAuthenticator", "options", P{"protocol": "ctap2", "transport": "usb"})
	t.Equal(page.Eval(`navigator.credentials.create({publicKey: {challenge: new Uint8Array(16), rp: {name: 'site'},
		user: {id: new Uint8Array(1), name: 'a', displayName: 'a'}, pubKeyCredParams: [{type: 'public-key', alg: -7}]}}).then(c => c.type)`), "public-key")
	page.Event("WebAuthn.credentialAdded")
}

func throwsRefusal(t *T, result Value) {
	if !t.OnGateway() {
		t.Equal(result.Get("result.value"), 2)
		return
	}
	t.Contains(result.Get("exceptionDetails.exception.description").Str, "unrecognized bounded runtime bootstrap")
}

func downloadsStayDenied(t *T) {
	t.NeedsGateway("a plain Chromium has no capabilities")
	dir := t.Folder()
	b := t.ConnectWith("--deny", "file:download")
	context := b.NewContext()
	page := b.NewPage(pageOne, "browserContextId", context)
	watcher := t.Connect()
	watcher.Call("Browser.setDownloadBehavior", "behavior", "default", "browserContextId", context, "eventsEnabled", true)
	b.Call("Browser.setDownloadBehavior", "behavior", "allow", "downloadPath", dir, "browserContextId", context)
	page.Call("Page.navigate", "url", t.URL("/wire/bytes/10?attachment=a.bin"))
	watcher.Event("Browser.downloadProgress", "state", "canceled")
	saved, err := os.ReadDir(dir)
	t.Must(err)
	t.Equal(len(saved), 0)
}
