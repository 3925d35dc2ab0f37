package groups

import (
	"strings"

	"cdpgateway/cmd/smoke/suite"
)

func cookies() *suite.Group {
	g := &suite.Group{Name: "cookies-and-permissions", About: "Cookies, storage and permissions, in the default context and in others"}
	// The default context's cookies and permissions belong to the endpoint's owner, so these need our own target.
	defaultPage := func(t *T) *Session {
		t.NeedsOwnTarget()
		page := t.Page(pageOne)
		t.Cleanup(func() { page.Browser().Call("Storage.clearCookies") })
		return page
	}
	cookie := func(t *T, name string) []P { return []P{{"name": name, "value": "1", "url": t.URL("/")}} }
	for _, where := range []string{"browser", "page"} {
		g.Add("cookies without a context are the default context's, on a "+where+" session", func(t *T) {
			page := defaultPage(t)
			s := map[string]*Session{"browser": page.Browser(), "page": page}[where]
			s.Call("Storage.setCookies", "cookies", cookie(t, "a"))
			t.Equal(echoed(page).Get("headers.cookie"), "a=1")
			t.Equal(s.Call("Storage.getCookies").Get("cookies.#.name"), []string{"a"})
			s.Call("Storage.clearCookies")
			t.Equal(page.Eval("document.cookie"), "")
		})
	}
	g.Add("a context's cookies are its own", func(t *T) {
		outside := defaultPage(t)
		page, context := privatePage(t)
		b := page.Browser()
		b.Call("Storage.setCookies", "browserContextId", context, "cookies", cookie(t, "inner"))
		outside.Eval("document.cookie = 'outer=1'")
		t.Equal(b.Call("Storage.getCookies", "browserContextId", context).Get("cookies.#.name"), []string{"inner"})
		b.Call("Storage.clearCookies", "browserContextId", context)
		t.Equal([]Value{page.Eval("document.cookie"), outside.Eval("document.cookie")}, []string{"", "outer=1"})
	})
	g.Add("cookies without a context are the default context's, on a page of another context too", func(t *T) {
		defaultPage(t).Eval("document.cookie = 'outer=1'")
		page, _ := privatePage(t)
		page.Eval("document.cookie = 'inner=1'")
		t.Equal(page.Call("Storage.getCookies").Get("cookies.#.name"), []string{"outer"})
	})
	g.Add("the Network domain sets, lists and deletes cookies", func(t *T) {
		page, _ := privatePage(t)
		page.Call("Network.setCookie", "name", "a", "value", "1", "url", t.URL("/"), "httpOnly", true)
		page.Call("Network.setCookies", "cookies", cookie(t, "b"))
		page.Call("Network.deleteCookies", "name", "b", "url", t.URL("/"))
		t.Equal(page.Call("Network.getCookies").Get("cookies.#.[name,httpOnly]"), [][]any{{"a", true}})
		page.Call("Network.clearBrowserCookies")
		t.Equal(page.Call("Network.getAllCookies").Get("cookies"), []any{})
	})
	g.Add("cookies of an unknown context fail with -32602", func(t *T) {
		t.Contains(t.Connect().Fails(suite.BadParams, "Storage.getCookies", "browserContextId", missingID), "Failed to find browser context")
	})
	for _, c := range []struct {
		name  string
		flags []string
	}{{"show cookies", nil}, {"lose their cookies without storage:read", []string{"--deny", "storage:read"}}} {
		g.Add("network events "+c.name, func(t *T) {
			b := t.ConnectWith(c.flags...)
			page := b.NewPage("", "browserContextId", b.NewContext())
			page.Call("Network.enable")
			for _, path := range []string{"/wire/set-cookie?value=" + "%63rumb", pageOne} {
				id := page.Load(t.URL(path)).Get("loaderId")
				page.Event("Network.requestWillBeSentExtraInfo", "requestId", id)
				page.Event("Network.responseReceivedExtraInfo", "requestId", id)
			}
			seen := false
			for _, m := range b.Client().Messages() {
				seen = seen || strings.Contains(m.Raw, "crumb")
			}
			t.Equal(seen, c.flags == nil || !t.OnGateway())
		})
	}
	g.Add("local storage can be read, written and cleared", func(t *T) {
		page, _ := privatePage(t)
		id := P{"storageKey": page.Call("Storage.getStorageKey", "frameId", page.TargetID).Get("storageKey"), "isLocalStorage": true}
		page.Call("DOMStorage.enable")
		page.Call("DOMStorage.setDOMStorageItem", "storageId", id, "key", "k", "value", "v")
		t.Equal(page.Call("DOMStorage.getDOMStorageItems", "storageId", id).Get("entries"), [][]string{{"k", "v"}})
		page.Call("Storage.clearDataForOrigin", "origin", t.URL(""), "storageTypes", "local_storage")
		t.Eventually("the storage is empty", func() bool { return page.Eval("localStorage.length").Int() == 0 })
	})
	g.Add("IndexedDB and cache storage can be listed", func(t *T) {
		page, _ := privatePage(t)
		page.Eval("Promise.all([caches.open('shelf'), new Promise(done => indexedDB.open('ledger').onsuccess = done)]).then(() => 0)")
		t.Equal(page.Call("IndexedDB.requestDatabaseNames", "securityOrigin", t.URL("")).Get("databaseNames"), []string{"ledger"})
		t.Equal(page.Call("CacheStorage.requestCacheNames", "securityOrigin", t.URL("")).Get("caches.#.cacheName"), []string{"shelf"})
	})
	const geolocation = "navigator.permissions.query({name: 'geolocation'}).then(p => p.state)"
	g.Add("a permission without a context is the default context's", func(t *T) {
		page := defaultPage(t)
		other, _ := privatePage(t)
		before := page.Eval(geolocation)
		page.Browser().Call("Browser.grantPermissions", "permissions", []string{"geolocation"}, "origin", t.URL(""))
		t.Equal([]Value{page.Eval(geolocation), other.Eval(geolocation)}, []any{"granted", before})
		page.Browser().Call("Browser.resetPermissions")
		t.Equal(page.Eval(geolocation), before)
	})
	g.Add("a permission can be set in one context", func(t *T) {
		page, context := privatePage(t)
		for _, setting := range []string{"granted", "denied"} {
			page.Browser().Call("Browser.setPermission", "browserContextId", context, "permission", P{"name": "geolocation"}, "setting", setting)
			t.Equal(page.Eval(geolocation), setting)
		}
	})
	return g
}
