package daemon_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

// flood asks for that many megabytes of replies, and reads none of them.
func (r *rig) flood(w wire, megabytes int) {
	w.frame(finalFrame|textFrame, `{"id":2,"method":"Target.setAutoAttach","params":{"autoAttach":true,"waitForDebuggerOnStart":true,"flatten":true}}`)
	_, attached := w.next()
	for i := range megabytes {
		w.frame(finalFrame|textFrame, fmt.Sprintf(`{"id":%d,"sessionId":%s,"method":"Runtime.evaluate","params":{"expression":"'x'.repeat(1e6)"}}`,
			10+i, gjson.Get(attached, "params.sessionId").Raw))
	}
}

func (r *rig) metric(name string) string {
	_, body := get(r.HTTP+"/metrics", "Authorization", "Bearer "+r.admin())
	for line := range strings.Lines(body) {
		if fields := strings.Fields(line); len(fields) == 2 && strings.HasSuffix(fields[0], name) {
			return fields[1]
		}
	}
	r.t.Fatalf("no metric ends in %s:\n%s", name, body)
	return ""
}

func (r *rig) admin() string {
	if r.adminToken == "" {
		r.adminToken = r.mint("--allow", "authority:admin")
	}
	return r.adminToken
}

func (r *rig) untilCounts(sessions, queued string) {
	r.t.Helper()
	r.until("sessions and queue are "+sessions+" and "+queued, func() bool { return r.metric(sessionsMetric) == sessions && r.metric(queueMetric) == queued })
}

const sessionsMetric, queueMetric = "gateway_sessions", "gateway_queued_connects"

func TestAClientThatDoesNotReadIsClosedWithTheKeyInTheLog(t *testing.T) {
	for key, value := range map[string]string{"stalled_reader": "300ms", "socket_output": "8MiB", "total_output": "8MiB"} {
		r := start(t, fmt.Sprintf("[limits]\n%s = %q", key, value))
		bystander := r.page("new", r.token, "")
		r.flood(r.rawSocket("new"), 40)
		r.logged("cdp.close", "[limits]."+key)
		if got := r.eval(bystander, "'x'.repeat(6e6)"); len(got) != 6e6 {
			t.Errorf("%s: the bystander got %d bytes", key, len(got))
		}
		bystander.Client.Close()
		must(0, r.Stop())
	}
}

// cutWhenQuiet forwards one connection, and drops it once the server has been silent for quiet.
func cutWhenQuiet(t *testing.T, server string, quiet time.Duration) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		client, upstream := must(listener.Accept()), must(net.Dial("tcp", server))
		defer client.Close()
		defer upstream.Close()
		go func() { _, _ = io.Copy(upstream, client) }()
		for buffer := make([]byte, 4096); ; _ = upstream.SetReadDeadline(time.Now().Add(quiet)) {
			n, err := upstream.Read(buffer)
			if _, _ = client.Write(buffer[:n]); err != nil {
				return
			}
		}
	}()
	return listener.Addr().String()
}

func TestPingsKeepAQuietLinkOpenAndFindADeadOne(t *testing.T) {
	r := start(t, "[limits]\nping_interval = \"500ms\"\nsessions = 2")
	proxy := cutWhenQuiet(t, strings.TrimPrefix(r.CDP, "http://"), 2*time.Second)
	quiet := ht.Page(t, ht.Dial(t, "ws://"+proxy+"/devtools/browser/new", r.token), "")
	r.rawSocket("new")
	r.eval(quiet, "new Promise(done => setTimeout(done, 3000))")
	r.logged("cdp.close", "[limits].ping_interval")
	r.dial("new", r.token) // in the dead link's place
	r.eval(quiet, "1")
}

func TestAFullGatewayQueuesFairlyAndThenSaysWhichKey(t *testing.T) {
	r := start(t, "[limits]\nsessions = 2\nqueue_per_principal = 2")
	greedy, modest := r.tenant("greedy"), r.tenant("modest")
	first := r.dial("new", greedy)
	r.dial("new", greedy)
	served := make(chan string, 3)
	for i, token := range []string{greedy, greedy, modest} {
		go func() {
			if c, err := harness.Dial(r.ctx, r.Socket("new"), token); err == nil {
				served <- token
				context.AfterFunc(t.Context(), c.Close)
			}
		}()
		r.untilCounts("2", fmt.Sprint(i+1))
	}
	if refused := r.refusal("new", greedy); refused.Status != 429 || !strings.Contains(refused.Body, "[limits].queue_per_principal") {
		t.Error(refused)
	}
	first.Close()
	if <-served != modest {
		t.Error("the place went to the principal that already had one")
	}
}

func TestAbortedClientsLeaveNoPlaceTaken(t *testing.T) {
	r := start(t, "[limits]\nsessions = 1\n[browser]\nspare = false")
	abortAt := func(sessions, queued string) {
		ctx, abort := context.WithCancel(r.ctx)
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			if c, err := harness.Dial(ctx, r.Socket("new"), r.token); err == nil {
				<-ctx.Done()
				c.Abort()
			}
		}()
		r.untilCounts(sessions, queued)
		abort()
		<-ended
	}
	r.admin()
	abortAt("1", "0") // while the browser starts
	r.untilCounts("0", "0")
	active := r.dial("new", r.token)
	abortAt("1", "1")
	r.untilCounts("1", "0")
	active.Abort()
	r.untilCounts("0", "0")
	r.eval(r.page("new", r.token, ""), "1")
}

func TestEachSessionLimitNamesItsKey(t *testing.T) {
	r := start(t, `[limits]
		sessions_per_principal = 3
		sessions_per_process = 2
		queue_wait = "100ms"
		pages_per_session = 3
		contexts_per_session = 1
		sockets_per_session = 1
		cdp_sessions_per_socket = 2
		[browser]
		spare = false`)
	page := r.page("default", r.token, "")
	r.dial("new", r.token)
	r.dial("new", r.token)
	if count := len(r.browsers()); count != 2 {
		t.Errorf("three sessions are in %d browsers", count)
	}
	for id, key := range map[string]string{"new": "[limits].sessions_per_principal", "default": "[limits].sockets_per_session"} {
		if refused := r.refusal(id, r.token); refused.Status != 429 || refused.Header.Get("Retry-After") == "" || !strings.Contains(refused.Body, key) {
			t.Error(refused)
		}
	}
	c := page.Client
	for _, p := range []probe{
		{"Target.createTarget", "[limits].pages_per_session", P{"url": "about:blank"}},
		{"Target.createBrowserContext", "[limits].contexts_per_session", nil},
		{"Target.attachToTarget", "[limits].cdp_sessions_per_socket", P{"targetId": page.TargetID, "flatten": true}},
	} {
		if p.method != "Target.attachToTarget" { // pipelined, so that none has been answered when the next is judged
			c.Send(r.ctx, "", p.method, p.params)
			c.Send(r.ctx, "", p.method, p.params)
		} else {
			ht.Call(t, c, "", p.method, p.params)
		}
		_, err := c.Call(r.ctx, "", p.method, p.params)
		wantError(t, err, p.id)
	}
	r.eval(page, "void open()")
	r.logged("cdp.refused", "popup", "[limits].pages_per_session")
	r.until("the popup is closed", func() bool {
		return len(ht.Call(t, c, "", "Target.getTargets", nil).Get(`targetInfos.#(type=="page")#`).Array()) == 3
	})
}
