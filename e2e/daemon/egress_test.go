package daemon_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

// everyRoute tries to reach a server in each way that a page can, and settles when all have ended.
const everyRoute = `(async (to, byName, via) => {
	const ended = (object, ...events) => new Promise(done => events.forEach(event => object.addEventListener(event, done)));
	const inWorker = "fetch('" + to + "/worker').finally(() => postMessage(0))";
	const frame = Object.assign(document.createElement("iframe"), {src: to + "/frame"});
	document.body.append(frame);
	await Promise.allSettled([
		fetch(to + "/fetch"), fetch(byName + "/name"), fetch(via + "/redirect?to=" + to + "/redirected"),
		fetch(to.replace("127.0.0.1", "0x7f.1") + "/hex"), ended(frame, "load"),
		ended(Object.assign(new Image(), {src: to + "/image"}), "load", "error"),
		ended(new WebSocket(to.replace("http", "ws") + "/socket"), "close"),
		ended(new Worker("/script.js?text=" + encodeURIComponent(inWorker)), "message"),
	]);
})`

func (r *rig) tryEveryRoute(page harness.Page, via, to *site) {
	r.eval(page, fmt.Sprintf("%s(%q, %q, %q)", everyRoute, to.URL, to.byName(), via.URL))
}

func (r *rig) navigationError(page harness.Page, url string) string {
	return must(page.Call(r.ctx, "Page.navigate", P{"url": url})).Get("errorText").Str
}

func TestPrivateAddressesNeedTheCapabilityByEveryRoute(t *testing.T) {
	open, closed, control := newSite(t), newSite(t), newSite(t)
	r := start(t, fmt.Sprintf("[egress]\nallow = [\"*\", %q]", open.address()))

	r.tryEveryRoute(r.page("new", r.token, open.URL), open, control)
	if reached := slices.Compact(slices.Sorted(slices.Values(control.paths()))); len(reached) != 8 {
		t.Errorf("with network:private only these routes work, so the rest prove nothing: %v", reached)
	}

	page := r.page("new", r.mint("--principal", "guest", "--allow", "javascript:evaluate"), open.URL)
	r.tryEveryRoute(page, open, closed)
	r.logged("egress.blocked", `"principal":"guest"`, closed.address(), "loopback address without network:private")

	services := r.processes("network.mojom.NetworkService")
	for _, service := range services {
		must(0, syscall.Kill(service.PID, syscall.SIGKILL))
	}
	r.until("the network service is back", func() bool {
		return r.eval(page, `fetch("/").then(response => response.ok, () => false)`) == "true" && !slices.ContainsFunc(r.processes("NetworkService"), func(p harness.Process) bool { return p.PID == services[0].PID })
	})
	r.tryEveryRoute(page, open, closed)
	if got := r.navigationError(page, open.URL+"/redirect?to="+url.QueryEscape(closed.URL)); !strings.Contains(got, "ERR_BLOCKED_BY_ADMINISTRATOR") {
		t.Errorf("a redirect gave %q", got)
	}
	if reached := closed.paths(); len(reached) > 0 {
		t.Errorf("reached without network:private: %v", reached)
	}
}

func TestNobodyReachesTheGatewayOrADeniedHost(t *testing.T) {
	denied := newSite(t)
	r := start(t, fmt.Sprintf("[egress]\ndeny = [%q]", denied.address()))
	page := r.page("new", r.token, "")
	_, proxy, _ := strings.Cut(r.processes("socks5://")[0].Command, "socks5://")
	for target, rule := range map[string]string{
		r.CDP + "/json": "gateway-port", r.HTTP + "/healthz": "gateway-port", "http://" + strings.Fields(proxy)[0]: "gateway-port", denied.URL: "[egress].deny",
	} {
		if got := r.navigationError(page, target); !strings.Contains(got, rule) {
			t.Errorf("%s gave %q", target, got)
		}
	}
}

func TestUDPDoesNotGoAroundTheProxy(t *testing.T) {
	web, listener := newSite(t), must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer listener.Close()
	r := start(t, "")
	candidates := r.eval(r.page("new", r.token, web.URL), fmt.Sprintf(`(async (address) => {
		const peer = new RTCPeerConnection({iceServers: [{urls: "stun:" + address}]}), found = [];
		peer.createDataChannel("x");
		const gathered = new Promise(done => peer.onicecandidate = e => e.candidate ? found.push(e.candidate.candidate) : done());
		await peer.setLocalDescription();
		await Promise.allSettled([gathered, new WebTransport("https://" + address).ready]);
		return found.join();
	})(%q)`, listener.LocalAddr()))
	must(0, listener.SetReadDeadline(time.Now().Add(10*time.Millisecond))) // both have ended, so any packet is already here
	if _, _, err := listener.ReadFrom(make([]byte, 1500)); !os.IsTimeout(err) || candidates != "" {
		t.Errorf("a packet got out (%v), or WebRTC found %q", err, candidates)
	}
}

func TestAContextsOwnProxyNeedsTheCapability(t *testing.T) {
	r, proxy, web := start(t, ""), newSite(t), newSite(t)
	params := P{"proxyServer": proxy.byName(), "proxyBypassList": "<-loopback>"}
	_, err := r.dial("default", r.token).Call(r.ctx, "", "Target.createBrowserContext", params)
	wantError(t, err, "network:proxy")
	token := r.mint("--allow", "network:proxy")
	_, err = r.dial(r.sessionIDs(r.token)[0], token).Call(r.ctx, "", "Target.createBrowserContext", params)
	wantError(t, err, "opened without network:proxy")

	c := r.dial("new", token)
	context := ht.Call(t, c, "", "Target.createBrowserContext", params).Get("browserContextId").Str
	target := ht.Call(t, c, "", "Target.createTarget", P{"url": "about:blank", "browserContextId": context}).Get("targetId").Str
	must(0, must(c.Attach(r.ctx, target)).Navigate(r.ctx, web.URL+"/proxied"))
	if !slices.Contains(proxy.paths(), "/proxied") || len(web.paths()) > 0 {
		t.Errorf("the proxy saw %v, and the site %v", proxy.paths(), web.paths())
	}
}

func TestTheBrowserAsksForNothingOfItsOwn(t *testing.T) {
	// With no spare, the proxy is open from the browser's start. It refuses these names unresolved, and logs each attempt.
	r, web := start(t, "[browser]\nspare = false\n[egress]\ndeny = [\"*.com\", \"*.net\", \"*.org\"]"), newSite(t)
	for range 5 {
		r.page("new", r.token, web.URL).Client.Close()
	}
	if must(0, r.Stop()); strings.Contains(r.Log(), "egress.blocked") {
		t.Error("the browser tried to reach a host that no page named")
	}
}
