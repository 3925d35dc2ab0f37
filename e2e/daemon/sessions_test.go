package daemon_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

func (r *rig) sessionIDs(token string) (ids []string) {
	for _, id := range must(harness.Dialer{Token: token}.Get(r.ctx, r.CDP+"/json/list")).Get("#.sessionId").Array() {
		ids = append(ids, id.Str)
	}
	return ids
}

func TestStockClientsDoTheMainJobAndTheLogKeepsNoSecret(t *testing.T) {
	r, web := start(t, "[log]\nlevel = \"debug\""), newSite(t)
	token := r.mint()
	r.node("mainJob", token, web.URL+"/?QUERY_SECRET")
	r.logged("cdp.runtime.bootstrap_rejected", `"length":`, `"digest":"`)

	page := r.page("new", r.token, web.URL+"/?QUERY_SECRET")
	r.eval(page, `document.cookie = "a=COOKIE_SECRET"; fetch("`+r.CDP+`/?QUERY_SECRET").catch(() => "SCRIPT_TEXT")`)
	_, _ = page.Call(r.ctx, "Page.navigate", P{"url": "file:///?QUERY_SECRET"})
	_, _ = page.Call(r.ctx, "DOM.setFileInputFiles", P{"files": []string{"/QUERY_SECRET"}})
	_, _ = page.Call(r.ctx, "SCRIPT_TEXT", nil)
	get(r.CDP+"/devtools/browser/"+token+"?QUERY_SECRET", "Authorization", "Bearer "+token+"x", "Cookie", "COOKIE_SECRET")
	_ = r.refusal(token, token)
	page.Client.Close()

	for _, event := range []string{"cdp.connect", "cdp.refused", "cdp.close"} {
		r.logged(`"`+event+`"`, `"principal":"local"`, `"token":"`, `"session":"`)
	}
	must(0, r.Stop())
	for _, secret := range []string{strings.Split(token, ".")[2], strings.Split(r.token, ".")[2], "QUERY_SECRET", "COOKIE_SECRET", "SCRIPT_TEXT"} {
		if strings.Contains(r.Log(), secret) {
			t.Errorf("the log holds %s", secret)
		}
	}
	if left := r.scratchFiles(""); len(left) > 0 || len(r.survivors()) > 0 {
		t.Errorf("after SIGTERM there is still %v %v", left, r.survivors())
	}
}

func TestDefaultIsSharedAndOutlivesItsSockets(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	fresh := r.page("new", r.token, "")
	clients := make([]*harness.Client, 4)
	var racers sync.WaitGroup
	for i := range clients {
		racers.Go(func() { clients[i] = must(harness.Dial(r.ctx, r.Socket("default"), r.token)) })
	}
	racers.Wait()
	page := ht.Page(t, clients[0], web.URL)
	r.eval(page, "window.kept = 'kept'")
	for _, c := range clients {
		if other := ht.Page(t, c, ""); other.TargetID != page.TargetID || other.TargetID == fresh.TargetID {
			t.Error("clients that connected together got different default sessions")
		}
		c.Close()
	}
	again := r.page("default", r.token, "")
	if r.eval(again, "kept") != "kept" {
		t.Error("the page did not outlive its sockets")
	}

	ht.Call(t, again.Client, "", "Browser.close", nil)
	r.wantClosed(again.Client, websocket.StatusNormalClosure, "closed")
	if r.eval(fresh, "1 + 1") != "2" || r.eval(r.page("default", r.token, ""), "typeof kept") != "undefined" {
		t.Error("Browser.close did not end exactly its own session")
	}
}

func TestReconnectFindsWorkersAndFramesOnceAndRunning(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	r.node("reconnectWithWorkers", r.token, web.URL, web.byName())
	c := r.dial("default", r.token)
	for range 2 {
		ht.Call(t, c, "", "Target.setAutoAttach", P{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})
	}
	seen := map[string]int{}
	for _, m := range c.Messages() {
		if m.Method == "Target.attachedToTarget" && !m.Params.Get("waitingForDebugger").Bool() {
			seen[m.Params.Get("targetInfo.type").Str]++
		}
	}
	if seen["page"] != 1 || seen["service_worker"] != 1 || seen["shared_worker"] != 1 {
		t.Errorf("announced and running: %v", seen)
	}
}

func TestOnlyAnUnusedSessionTimesOut(t *testing.T) {
	r := start(t, "[session]\nidle_timeout = \"200ms\"")
	inUse := r.page("default", r.token, "")
	r.dial("default", r.mint("--deny", "network:private")).Close()
	r.logged("session.close", "[session].idle_timeout")
	if r.eval(inUse, "1") != "1" || len(r.sessionIDs(r.token)) != 1 {
		t.Error("the wrong session ended")
	}
}

func TestWithoutAutoSessionTheBrowserIsEmpty(t *testing.T) {
	for name, r := range map[string]*rig{"by config": start(t, "[cdp]\nauto_session = false"), "by token": start(t, "")} {
		token := r.token
		if name == "by token" {
			token = r.mint("--deny", "page:write")
		}
		c := r.dial("default", token)
		_, err := c.Call(r.ctx, "", "Target.createTarget", P{"url": "about:blank"})
		wantError(t, err, "no session is open", "POST /v1/sessions")
		if targets := ht.Call(t, c, "", "Target.getTargets", nil).Get("targetInfos").Array(); len(targets) > 0 {
			t.Errorf("%s: %v", name, targets)
		}
		if name == "by token" {
			ht.Call(t, c, "", "Target.setDiscoverTargets", P{"discover": true})
			r.dial("default", r.token)
			must(c.WaitEvent(r.ctx, 0, "", "Target.targetCreated"))
			if refused := r.refusal("new", token); refused.Status != 403 || !strings.Contains(refused.Body, "page:write") {
				t.Error(refused)
			}
		}
	}
}

func TestASessionKeepsItsOwnerAndItsEgressPolicy(t *testing.T) {
	r := start(t, "[browser]\nspare = false")
	narrow := r.mint("--deny", "network:private")
	wide := r.page("default", r.token, "")
	id := r.sessionIDs(r.token)[0]
	if foreign, missing := r.refusal(id, r.tenant("other")), r.refusal("nothing", r.token); foreign.Status != 404 || foreign.Body != missing.Body {
		t.Errorf("another's session gave %v, and a missing one %v", foreign, missing)
	}
	if refused := r.refusal(id, narrow); refused.Status != 403 || len(r.sessionIDs(narrow)) > 0 {
		t.Errorf("a narrower token got %v", refused)
	}
	if r.page("default", narrow, "").TargetID == wide.TargetID {
		t.Error("default led a narrower token into a wider session")
	}
	r.dial(r.sessionIDs(narrow)[0], r.token)
	r.dial("new", r.tenant("other"))
	r.dial("new", r.token)
	if count := len(r.browsers()); count != 3 {
		t.Errorf("%d browsers serve three tenants", count)
	}
}

func TestRevocationAndExpiryEndIdleSockets(t *testing.T) {
	r := start(t, "")
	one, sibling, team := r.mint(), r.mint(), r.tenant("team")
	oneSocket, siblingSocket, teamSocket := r.dial("new", one), r.dial("new", sibling), r.dial("new", team)
	expiring := r.dial("new", r.mint("--ttl", "6s"))

	must(r.Run(r.ctx, one+"\r\n", "token", "revoke"))
	r.wantClosed(oneSocket, websocket.StatusPolicyViolation, "revoked")
	must(r.Run(r.ctx, "", "token", "revoke", "--principal", "team"))
	r.wantClosed(teamSocket, websocket.StatusPolicyViolation, "revoked")
	r.logged("auth.revoked", `"principal":"team"`)
	r.wantClosed(expiring, websocket.StatusPolicyViolation, "expired")
	ht.Call(t, siblingSocket, "", "Browser.getVersion", nil)

	siblingSocket.Close()
	must(0, r.Restart(r.ctx))
	for _, token := range []string{one, team} {
		if refused := r.refusal("new", token); refused.Status != 401 || !strings.Contains(refused.Body, "revoked") {
			t.Errorf("after a restart: %v", refused)
		}
	}
	r.dial("new", r.tenant("team"))
}
