//go:build fleet

package fleet_test

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

func (f *fleet) token(principal string) string {
	return ht.Token(f.t, f.issuer, "--principal", principal, "--allow", "javascript:evaluate")
}

func (f *fleet) socket(id string) string { return "wss://" + f.cdp + "/devtools/browser/" + id }

// open connects a client under a principal of the same name, and returns its token, session and node.
func (f *fleet) open(name, url string) (token, session string, node *harness.Gateway) {
	f.t.Helper()
	token = f.token(name)
	f.do("connect", name, "url", url, "token", token)
	f.do("evaluate", name, "script", fmt.Sprintf("document.title = %q", name))
	for _, node := range f.nodes {
		for line := range strings.Lines(node.Log()) {
			if gjson.Get(line, "msg").Str == "cdp.connect" && gjson.Get(line, "principal").Str == name {
				return token, gjson.Get(line, "session").Str, node
			}
		}
	}
	f.t.Fatalf("no node has logged %s", name)
	return "", "", nil
}

func (f *fleet) wantTitle(url, token, title string) {
	f.t.Helper()
	f.do("connect", "again", "url", url, "token", token)
	if got := f.do("evaluate", "again", "script", "document.title"); got != title {
		f.t.Errorf("%s leads to %q, want %q", url, got, title)
	}
	f.do("close", "again")
}

func (f *fleet) wantRefusal(url, token, part string) {
	f.t.Helper()
	if _, err := f.try("connect", "refused", "url", url, "token", token); err == nil || !strings.Contains(err.Error(), part) {
		f.t.Errorf("connecting to %s gave %v, want %q", url, err, part)
	}
}

func (f *fleet) untilReadiness(node *harness.Gateway, status int, part string) {
	f.until(fmt.Sprintf("/readyz says %d %s", status, part), func() bool {
		got, body := f.request("GET", node.HTTP+"/readyz", "")
		return got == status && strings.Contains(body, part)
	})
}

func TestRouting(t *testing.T) {
	f := start(t)
	used := map[*harness.Gateway]bool{}
	for i := range 3 {
		name := fmt.Sprint("worker-", i)
		token, session, node := f.open(name, f.socket("new"))
		used[node] = true
		f.wantTitle(f.socket(session), token, name)
		if status, body := f.request("GET", "https://"+f.http+"/v1/sessions/"+session+"/downloads", token); status != 200 {
			t.Errorf("HTTP by session id: %d %s", status, body)
		}
	}
	if len(used) != 3 {
		t.Errorf("three new sessions went to %d nodes", len(used))
	}
	clear(used)
	for i := range 6 {
		name := fmt.Sprint("user-", i)
		_, session, node := f.open(name, "https://"+f.cdp)
		used[node] = true
		f.do("close", name)
		other := f.token(name)
		f.wantTitle("https://"+f.cdp, other, name)
		for _, list := range []string{"https://" + f.cdp + "/json/list", "https://" + f.http + "/v1/sessions"} {
			if _, body := f.request("GET", list, other); !strings.Contains(body, session) {
				t.Errorf("%s lacks %s: %s", list, session, body)
			}
		}
		f.request("DELETE", "https://"+f.http+"/v1/sessions/"+session, other)
	}
	if len(used) < 2 {
		t.Error("every subject went to one node")
	}
}

func TestRevocationRotationAndTheStoreGoingDown(t *testing.T) {
	f := start(t)
	revoked := f.token("leaver")
	for i := range 3 {
		f.do("connect", fmt.Sprint(i), "url", f.socket("new"), "token", revoked)
	}
	stayer, _, _ := f.open("stayer", f.socket("new"))
	must(f.issuer.Run(f.ctx, revoked, "token", "revoke"))
	revokedAt := time.Now()
	for i := range 3 {
		f.do("gone", fmt.Sprint(i))
	}
	t.Logf("the sockets on all three nodes ended %s after the revocation", time.Since(revokedAt).Round(time.Millisecond))

	must(f.issuer.Run(f.ctx, "", "keys", "rotate"))
	f.publishKeys()
	f.open("after-rotation", f.socket("new"))

	f.stopRedis()
	for _, node := range f.nodes {
		f.untilReadiness(node, 503, "revocation")
		f.wantRefusal(node.Socket("new"), stayer, "503")
	}
	f.wantRefusal(f.socket("new"), stayer, "503")
	f.do("evaluate", "stayer", "script", "1")
	if _, err := f.issuer.Run(f.ctx, stayer, "token", "revoke"); err == nil {
		t.Error("a revocation was reported while the store was down")
	}

	f.startRedis()
	for _, node := range f.nodes {
		f.untilReadiness(node, 200, "")
		f.wantRefusal(node.Socket("new"), revoked, "revoked")
	}
	// The store came back empty, so a process with no memory knows only what the nodes put back.
	if _, err := f.issuer.Run(f.ctx, revoked, "token", "inspect"); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("after the store's return the revoked token gave %v", err)
	}
	f.until("HAProxy serves again", func() bool {
		_, err := f.try("connect", "back", "url", f.socket("new"), "token", stayer)
		return err == nil
	})
}

func TestADrainLosesNoCommandAndAKilledNodeOnlyItsOwn(t *testing.T) {
	f := start(t)
	token, session, draining := f.open("busy", f.socket("new"))
	f.do("count", "busy")
	must(0, draining.Signal(syscall.SIGTERM))
	f.untilReadiness(draining, 503, "shutting down")
	lostToken, lostSession, killed := f.open("first", f.socket("new"))
	_, _, survivor := f.open("second", f.socket("new"))
	if killed == draining || survivor == draining || killed == survivor {
		t.Fatal("new sessions did not go to the two other nodes")
	}
	f.wantTitle(f.socket(session), token, "busy")
	if counts := strings.Fields(f.do("finish", "busy")); len(counts) != 2 || counts[0] != counts[1] {
		t.Errorf("commands sent and run during the drain: %v", counts)
	}
	f.do("close", "busy")
	must(0, draining.Wait(f.ctx))

	killed.Kill()
	f.do("gone", "first")
	f.wantRefusal(f.socket(lostSession), lostToken, "WebSocket error")
	f.do("evaluate", "second", "script", "1")
	if _, _, node := f.open("third", f.socket("new")); node != survivor {
		t.Error("a new session did not go to the last node")
	}
}

func TestConcurrentRevocationsAreAllKeptInRedis(t *testing.T) {
	f := start(t)
	var tokens []string
	for i := range 12 {
		tokens = append(tokens, f.token(fmt.Sprint("leaver-", i)))
	}
	for _, node := range f.nodes {
		must(0, node.Stop()) // they would put back what a lost update dropped
	}
	var revokers sync.WaitGroup
	for _, token := range tokens {
		revokers.Go(func() { must(f.issuer.Run(f.ctx, token, "token", "revoke")) })
	}
	revokers.Wait()
	for _, token := range tokens {
		if _, err := f.issuer.Run(f.ctx, token, "token", "inspect"); err == nil || !strings.Contains(err.Error(), "revoked") {
			t.Errorf("a revoked token gave %v", err)
		}
	}
}
