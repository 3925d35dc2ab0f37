package api

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"cdpgateway/internal/driver"
	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

func TestEveryOperationAnswersAsSpecified(t *testing.T) {
	c := start(t, harness.Options{}).with("--allow", "javascript:evaluate,authority:admin")
	session, id := c.open(scriptOn, "/portal/login")
	page, files := "/v1/pages/"+id, "/v1/sessions/"+session
	equal(t, "socket", c.ok("GET "+files, nil).get("webSocketDebuggerUrl").Str, c.gateway.Socket(session))
	equal(t, "pages", c.ok("GET /v1/sessions", nil).get("sessions.0.pages").Int(), 1)
	c.ok("POST "+page+"/activate", nil)
	contains(t, c.ok("POST "+page+"/snapshot", nil).get("snapshot").Str, `- textbox "User" [ref=`)
	c.ok("POST "+page+"/fill", P{"label": "User", "text": "ada"})
	c.ok("POST "+page+"/fill", P{"label": "Password", "text": "lovelace"})
	equal(t, "url", c.ok("POST "+page+"/press", P{"key": "Enter"}).get("url").Str, c.site.URL+"/portal/claim")
	c.ok("POST "+page+"/wait-for", P{"text": "new claim"})
	equal(t, "title", c.ok("GET "+page, nil).get("title").Str, "New claim")
	equal(t, "chosen", c.ok("POST "+page+"/select", P{"label": "Currency", "value": "Euros"}).get("values.0").Str, "eur")
	c.ok("POST "+page+"/click", P{"role": "checkbox"})
	path := c.ok("PUT "+files+"/uploads/50%25%20%C3%A9.txt", strings.NewReader("tea")).get("path").Str
	c.ok("POST "+page+"/upload", P{"label": "Invoice", "paths": []string{path}})
	equal(t, "file", c.ok("POST "+page+"/text", P{"label": "Invoice"}).get("text").Str, "50% é.txt")
	equal(t, "value", c.ok("POST "+page+"/evaluate", P{"expression": "[document.forms[0].urgent.checked]"}).get("value").Raw, "[true]")
	contains(t, string(c.ok("POST "+page+"/screenshot", nil).body[:4]), "PNG")
	contains(t, string(c.ok("POST "+page+"/pdf", P{"paper": "a4"}).body[:5]), "%PDF-")

	equal(t, "download", c.ok("POST "+page+"/navigate", P{"url": c.site.URL + "/wire/bytes/3000000?attachment=a.html"}).get("download").Bool(), true)
	file := files + "/downloads/" + c.ok("GET "+files+"/downloads?wait=1", nil).get("downloads.0.guid").Str
	whole := c.ok("GET "+file, nil)
	equal(t, "whole file", bytes.Equal(whole.body, fixture.Bytes(3000000)), true)
	equal(t, "disposition", whole.header.Get("Content-Disposition"), "attachment; filename=a.html")
	equal(t, "part", string(c.ok("GET "+file, nil, "Range", "bytes=65-67").body), "ABC")

	c.ok("DELETE "+page, nil)
	equal(t, "pages left", c.ok("GET /v1/pages?sessionId="+session, nil).get("pages").Raw, "[]")
	c.ok("DELETE "+files, nil)
	c.ok("POST /v1/tokens/revoke", P{"token": c.ok("POST /v1/tokens", P{"principal": "ci"}).get("token").Str})
	c.ok("GET /metrics", nil)
	c.token = ""
	c.ok("GET /healthz", nil)
	c.ok("GET /readyz", nil)

	document, _ := specification()
	for _, item := range document.Paths.Map() {
		for _, operation := range item.Operations() {
			if _, tried := c.succeeded.Load(operation.OperationID); !tried {
				t.Errorf("%s was not tried", operation.OperationID)
			}
		}
	}
}

func TestSpecificationHasEveryParameter(t *testing.T) {
	document, _ := specification()
	var properties func(*openapi3.Schema) []string
	properties = func(schema *openapi3.Schema) []string {
		names := slices.Collect(maps.Keys(schema.Properties))
		for _, part := range schema.AllOf {
			names = append(names, properties(part.Value)...)
		}
		return names
	}
	for _, command := range driver.Commands {
		var fields []string
		for _, field := range reflect.VisibleFields(command.Params) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				fields = append(fields, name)
			}
		}
		operation := document.Paths.Value("/v1/pages/{id}/" + command.Name).Post
		documented := properties(operation.RequestBody.Value.Content.Get("application/json").Schema.Value)
		slices.Sort(fields)
		slices.Sort(documented)
		equal(t, command.Name, strings.Join(documented, " "), strings.Join(fields, " "))
		contains(t, operation.Description, command.Capability.Names()...)
	}
}

func TestRefusals(t *testing.T) {
	owner := start(t, harness.Options{Config: "[files]\nquota = \"1MiB\"\n[limits]\nmessage_size = \"1MiB\"\npages_per_session = 2\n"})
	session, id := owner.open(nil, "/portal/rows/2")
	page, files := "/v1/pages/"+id, "/v1/sessions/"+session
	requests := map[string][]string{
		"session:read":        {"GET /v1/sessions", "GET " + files},
		"session:write":       {"POST /v1/sessions", "DELETE " + files, "POST /v1/pages", "DELETE " + page},
		"page:read":           {"GET /v1/pages", "GET " + page, "POST " + page + "/snapshot", "POST " + page + "/text", "POST " + page + "/wait-for"},
		"page:write":          {"POST " + page + "/navigate", "POST " + page + "/activate", "POST " + page + "/click", "POST " + page + "/fill", "POST " + page + "/select", "POST " + page + "/press"},
		"artifact:capture":    {"POST " + page + "/screenshot", "POST " + page + "/pdf"},
		"file:upload":         {"PUT " + files + "/uploads/a", "POST " + page + "/upload"},
		"file:download":       {"GET " + files + "/downloads", "GET " + files + "/downloads/a"},
		"javascript:evaluate": {"POST " + page + "/evaluate"},
		"authority:admin":     {"GET /metrics", "POST /v1/tokens", "POST /v1/tokens/revoke"},
	}

	t.Run("each request needs a bearer and its capability", func(t *testing.T) {
		stranger := owner.in(t)
		stranger.token = ""
		stranger.fails("GET /v1/sessions?access_token="+owner.token, nil, 401, "unauthorized", "never accepted")
		stranger.fails("POST /v1/mcp", nil, 401, "unauthorized", "Authorization")
		for needed, list := range requests {
			lacking := owner.in(t).with("--deny", needed)
			for _, request := range list {
				stranger.fails(request, nil, 401, "unauthorized", "Authorization")
				refusal := lacking.fails(request, nil, 403, "missing_capability", needed)
				equal(t, request, refusal.get("error.capabilities").Raw, `["`+needed+`"]`)
			}
		}
	})

	t.Run("reading needs no more than page:read", func(t *testing.T) {
		reader := owner.in(t).with("--deny", "session:read,session:write,page:write,browser:mutate,artifact:capture,file:upload,file:download,storage:read")
		contains(t, reader.ok("POST "+page+"/snapshot", nil).get("snapshot").Str, `button "Add 1"`)
	})

	t.Run("script needs the token and the session", func(t *testing.T) {
		scripter := owner.in(t).with("--allow", "javascript:evaluate")
		scripter.fails("POST "+page+"/evaluate", P{"expression": "1"}, 403, "script_disabled", "javascriptEvaluation")
		_, allowed := scripter.open(scriptOn, "/")
		scripter.ok("POST /v1/pages/"+allowed+"/evaluate", P{"expression": "1"})
		c := owner.in(t)
		c.fails("POST /v1/pages/"+allowed+"/evaluate", P{"expression": "1"}, 403, "missing_capability", "javascript:evaluate")
		for _, url := range []string{"data:text/html,<script>1</script>", "javascript:1"} {
			c.fails("POST "+page+"/navigate", P{"url": url}, 400, "invalid_argument", "http://")
			c.fails("POST /v1/pages", P{"sessionId": session, "url": url}, 400, "invalid_argument", "http://")
		}
	})

	t.Run("what is another's does not exist", func(t *testing.T) {
		other := owner.in(t).with("--principal", "other", "--allow", "network:private")
		equal(t, "sessions", other.ok("GET /v1/sessions", nil).get("sessions").Raw, "[]")
		equal(t, "pages", other.ok("GET /v1/pages", nil).get("pages").Raw, "[]")
		for _, request := range []string{"GET " + files, "DELETE " + files, "GET " + files + "/downloads", "PUT " + files + "/uploads/a", "GET /v1/pages?sessionId=" + session} {
			other.fails(request, nil, 404, "session_not_found", "no such session")
		}
		// An administrator oversees sessions, but reads nobody's pages.
		for _, c := range []client{other, other.with("--principal", "root", "--allow", "authority:admin,network:private")} {
			for _, request := range []string{"GET " + page, "DELETE " + page, "POST " + page + "/snapshot"} {
				c.fails(request, nil, 404, "page_not_found", "no such page")
			}
		}
	})

	t.Run("the egress policy applies", func(t *testing.T) {
		public := owner.in(t).with("--deny", "network:private")
		public.fails("POST "+page+"/snapshot", nil, 404, "page_not_found", "")
		own := public.ok("POST /v1/sessions", nil).get("id").Str
		public.fails("POST /v1/pages", P{"sessionId": own, "url": owner.site.URL}, 422, "navigation_failed", "egress")
		equal(t, "pages left by a failed open", public.ok("GET /v1/pages", nil).get("pages").Raw, "[]")
	})

	t.Run("files stay in the session and under its quota", func(t *testing.T) {
		c := owner.in(t)
		large := make([]byte, 2<<20)
		c.fails("PUT "+files+"/uploads/large", bytes.NewReader(large), 413, "too_large", "[files].quota")
		c.fails("PUT "+files+"/uploads/chunked", io.LimitReader(bytes.NewReader(large), 1<<20+1), 413, "too_large", "[files].quota")
		c.fails("PUT "+files+"/uploads/..%2Fout", strings.NewReader("x"), 400, "invalid_argument", "no slash")
		c.fails("GET "+files+"/downloads/..", nil, 404, "download_not_found", "")
		private := filepath.Join(t.TempDir(), "private.txt")
		if err := os.WriteFile(private, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		form := "/v1/pages/" + c.ok("POST /v1/pages", P{"sessionId": session, "url": c.site.URL + "/portal/login"}).get("id").Str
		c.ok("POST "+form+"/fill", P{"label": "User", "text": "ada"})
		c.ok("POST "+form+"/fill", P{"label": "Password", "text": "lovelace", "submit": true})
		c.fails("POST "+form+"/upload", P{"label": "Invoice", "paths": []string{private}}, 403, "refused", "upload_roots")
		c.fails("POST /v1/pages", P{"sessionId": session}, 403, "refused", "pages_per_session")
	})

	t.Run("mistakes are named", func(t *testing.T) {
		c := owner.in(t)
		c.fails("GET /v1/session", nil, 404, "not_found", "/v1/sessions")
		equal(t, "Allow", c.fails("GET "+page+"/snapshot", nil, 405, "method_not_allowed", "POST").header.Get("Allow"), "POST")
		c.fails("POST "+page+"/waitFor", nil, 404, "not_found", `"wait-for"`)
		c.fails("POST /v1/sessions", P{"executionPolicy": P{"javascriptEvalution": true}}, 400, "invalid_argument", `"javascriptEvaluation"`)
		c.fails("POST /v1/pages", strings.NewReader("{url: 1}"), 400, "invalid_argument", "not valid JSON")
		c.fails("POST /v1/pages", nil, 400, "invalid_argument", "sessionId is required")
		c.fails("POST "+page+"/fill", P{"text": strings.Repeat("x", 1<<20)}, 413, "too_large", "message_size")
		c.fails("POST "+page+"/click", P{"selector": "#none", "timeoutMs": 300}, 422, "element_not_found", "300ms")
		ambiguous := c.fails("POST "+page+"/click", P{"role": "button", "name": "add"}, 422, "ambiguous_element", "2 elements")
		equal(t, "candidates", ambiguous.get("error.candidates.#.name").Raw, `["Add 0","Add 1"]`)
		// Another token of the same owner can use the reference, and one with other capabilities is told that it cannot.
		ref := P{"ref": ambiguous.get("error.candidates.1.ref").Str}
		equal(t, "text", c.with().ok("POST "+page+"/text", ref).get("text").Str, "Add 1")
		c.with("--deny", "page:write").fails("POST "+page+"/text", ref, 409, "stale_reference", "snapshot")
	})
}

func TestTokens(t *testing.T) {
	admin := start(t, harness.Options{Args: []string{"serve", "--port", "0"}}).with("--allow", "authority:admin", "--deny", "file:upload", "--ttl", "1h")
	minted := admin.ok("POST /v1/tokens", P{"principal": "ci"})
	if capabilities := minted.get("capabilities").Raw; strings.Contains(capabilities, "file:upload") || strings.Contains(capabilities, "admin") {
		t.Errorf("the default capabilities are %s", capabilities)
	}
	if left := time.Until(minted.get("expiresAt").Time()); left > time.Hour || left < 50*time.Minute {
		t.Errorf("the token lasts for %s", left)
	}
	admin.fails("POST /v1/tokens", P{"principal": "ci", "capabilities": []string{"page:read", "file:upload"}}, 403, "missing_capability", "file:upload")
	admin.fails("POST /v1/tokens", P{"principal": "ci", "ttlSeconds": 3700}, 403, "forbidden", "outlast")
	admin.fails("POST /v1/tokens", P{"principal": "ci", "capabilities": []string{"page:reed"}}, 400, "invalid_argument", "page:reed")
	admin.fails("POST /v1/tokens", P{}, 400, "invalid_argument", "principal")
	admin.fails("POST /v1/tokens/revoke", P{"token": "nonsense"}, 400, "invalid_argument", "nothing was revoked")
	equal(t, "no capabilities", admin.ok("POST /v1/tokens", P{"principal": "ci", "capabilities": []string{}}).get("capabilities").Raw, "[]")

	ci := admin
	ci.token = minted.get("token").Str
	opened := ci.ok("POST /v1/sessions", nil)
	equal(t, "a socket while CDP is off", opened.get("webSocketDebuggerUrl").Exists(), false)
	admin.ok("POST /v1/tokens/revoke", P{"token": ci.token})
	ci.fails("GET /v1/sessions", nil, 401, "unauthorized", "revoked")

	// A request that is under way ends with its token.
	ci.token = admin.ok("POST /v1/tokens", P{"principal": "ci", "ttlSeconds": 2}).get("token").Str
	ci.fails("GET /v1/sessions/"+opened.get("id").Str+"/downloads?wait=1", nil, 401, "unauthorized", "expired")

	ci = ci.with("--principal", "ci")
	admin.ok("POST /v1/tokens/revoke", P{"principal": "ci"})
	ci.fails("GET /v1/sessions", nil, 401, "unauthorized", "revoked")
}

func TestSurfacesShareState(t *testing.T) {
	c := start(t, harness.Options{Config: "[cdp]\nauto_session = false\n"})
	ctx := harnesstest.Context(t)
	watcher := harnesstest.Dial(t, c.gateway.Socket("default"), c.token)
	harnesstest.Call(t, watcher, "", "Target.setDiscoverTargets", P{"discover": true})
	sees := func(method, path, value string) {
		t.Helper()
		if _, err := watcher.Wait(ctx, 0, func(m harness.Message) bool { return m.Method == method && m.Params.Get(path).Str == value }); err != nil {
			t.Fatalf("no %s with %s: %v", method, value, err)
		}
	}
	equal(t, "sessions of an empty browser", c.ok("GET /v1/sessions", nil).get("sessions").Raw, "[]")

	session, page := c.open(nil, "/portal/login")
	sees("Target.targetInfoChanged", "targetInfo.url", c.site.URL+"/portal/login")
	tools := connectHTTP(c)
	sees("Target.targetCreated", "targetInfo.targetId", tools.json("page_open", P{"sessionId": session}).Get("id").Str)

	theirs := harnesstest.Call(t, watcher, "", "Target.createTarget", P{"url": c.site.URL + "/portal/rows/1"}).Get("targetId").Str
	c.ok("POST /v1/pages/"+theirs+"/click", P{"role": "button", "name": "Save"})
	equal(t, "text over MCP", tools.text("get_text", P{"pageId": theirs, "selector": "#result"}), "Saved")
	equal(t, "pages", tools.json("page_list", nil).Get("pages.#").Int(), 3)
	equal(t, "sockets", c.ok("GET /v1/sessions/"+session, nil).get("sockets").Int(), 1)

	c.ok("DELETE /v1/pages/"+page, nil)
	sees("Target.targetDestroyed", "targetId", page)
	tools.json("session_close", P{"sessionId": session})
	if _, err := watcher.WaitClosed(ctx); err != nil {
		t.Fatal(err)
	}
}

func TestUseCountsAsActivity(t *testing.T) {
	c := start(t, harness.Options{Config: "[session]\nidle_timeout = \"1500ms\"\n"})
	tools := connectHTTP(c)
	session, page := c.open(nil, "/")
	// Each surface alone keeps the session for longer than the timeout, with short calls or one long one.
	for range 4 {
		time.Sleep(400 * time.Millisecond)
		tools.text("get_text", P{"pageId": page})
	}
	c.fails("POST /v1/pages/"+page+"/wait-for", P{"selector": "#never", "timeoutMs": 1700}, 422, "timeout", "")
	c.ok("GET /v1/pages/"+page, nil)
	if _, err := c.gateway.WaitLog(harnesstest.Context(t), "session.close", session, "idle_timeout"); err != nil {
		t.Fatal(err)
	}
	c.fails("GET /v1/sessions/"+session, nil, 404, "session_not_found", "idle_timeout")
}
