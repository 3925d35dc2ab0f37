package daemon_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

func TestPlaywrightDownloadsWorkUnconfiguredAndGoWithTheSession(t *testing.T) {
	r, web := start(t, "[files]\nquota = \"1MiB\""), newSite(t)
	r.node("playwrightDownload", r.token, web.URL)
	r.logged("download.canceled", "[files].quota")
	r.until("the session's files are gone", func() bool { return len(r.scratchFiles("/downloads")) == 0 })
}

func TestWithoutTheCapabilityPlaywrightConnectsAndDownloadsAreDenied(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	r.node("connectWithoutDownloads", r.mint("--deny", "file:download"), web.URL)

	denied, watcher := r.page("default", r.mint("--deny", "file:download"), web.URL), r.page("default", r.token, "")
	ht.Call(t, denied.Client, "", "Browser.setDownloadBehavior", P{"behavior": "allow", "downloadPath": "/x/playwright-artifacts-x", "eventsEnabled": true})
	must(watcher.Call(r.ctx, "Page.enable", nil))
	r.eval(watcher, "download.click()")
	end := must(watcher.Client.Wait(r.ctx, 0, func(m harness.Message) bool {
		return m.Method == "Page.downloadProgress" && m.Params.Get("state").Str != "inProgress"
	}))
	if end.Params.Get("state").Str != "canceled" {
		t.Errorf("the download ended as %s", end.Raw)
	}
}

func TestPuppeteerFilesStayInsideThePrincipalsRoots(t *testing.T) {
	root := t.TempDir()
	for _, principal := range []string{"ann", "bob"} {
		must(0, os.Mkdir(filepath.Join(root, principal), 0o700))
		must(0, os.WriteFile(filepath.Join(root, principal, "in.txt"), []byte("content"), 0o600))
	}
	must(0, os.Symlink("../bob/in.txt", root+"/ann/link"))
	// "." is the config's folder, and so the gateway's own state, which stays closed all the same.
	r := start(t, fmt.Sprintf("[files]\ndownload_roots = [%q]\nupload_roots = [%[1]q, \".\"]", root+"/{principal}"))
	r.node("puppeteerFiles", r.tenant("ann"), newSite(t).URL, root+"/ann",
		root+"/bob/in.txt", root+"/ann/link", root+"/ann/missing.txt", root+"/ann/../bob/in.txt", r.Home+"/signing-key.json")
}

func TestAPageCannotBeLedToAHostFile(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	secret := filepath.Join(t.TempDir(), "secret.txt")
	must(0, os.WriteFile(secret, []byte("SECRET"), 0o600))
	page := r.page("new", r.token, web.URL)
	drag := func(data P) P { return P{"type": "drop", "x": 1, "y": 1, "data": with(data, "dragOperationsMask", 1)} }
	for _, c := range []probe{
		{"Page.navigate", "http://", P{"url": "file://" + secret}},
		{"Input.dispatchDragEvent", "[files].upload_roots", drag(P{"items": []P{}, "files": []string{secret}})},
		{"Input.dispatchDragEvent", "http://", drag(P{"items": []P{{"mimeType": "text/uri-list", "data": "file://" + secret}}})},
		{"Page.setDownloadBehavior", "[files].download_roots", P{"behavior": "allow", "downloadPath": filepath.Dir(secret)}},
	} {
		_, err := page.Call(r.ctx, c.method, c.params)
		wantError(t, err, c.method, c.id)
	}
	// A world with universal access is the strongest that a script token can make.
	world := must(page.Call(r.ctx, "Page.createIsolatedWorld", P{"frameId": page.TargetID, "grantUniveralAccess": true})) //nolint:misspell // the protocol's spelling
	read := must(page.Call(r.ctx, "Runtime.evaluate", P{"contextId": world.Get("executionContextId").Int(), "awaitPromise": true, "expression": fmt.Sprintf(`(async (url) => {
		const request = new XMLHttpRequest(), ended = new Promise(done => request.onloadend = done);
		request.open("GET", url);
		request.send();
		await ended;
		return request.responseText + await fetch(url).then(response => response.text(), () => "");
	})("file://%s")`, secret)}))
	if got := read.Get("result.value"); !got.Exists() || got.Str != "" || r.navigationError(page, web.URL+"/redirect?to=file://"+secret) == "" {
		t.Errorf("a host file was read: %s", read.Raw)
	}
}
