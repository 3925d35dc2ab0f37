package api

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

func TestOperatorsView(t *testing.T) {
	c := start(t, harness.Options{Config: "[limits]\nsessions = 2\nqueue_wait = \"100ms\"\n"})
	ctx := harnesstest.Context(t)
	session, page := c.open(nil, "/")
	c.ok("POST /v1/pages/"+page+"/snapshot", nil)
	socket := harnesstest.Dial(t, c.gateway.Socket("new"), c.with("--principal", "ci").token)
	if _, err := socket.Call(ctx, "", "Secret.label", nil); err == nil {
		t.Error("an unknown method succeeded")
	}
	c.fails("POST /v1/pages/"+page+"/evaluate", nil, 403, "missing_capability", "")
	equal(t, "Retry-After", c.fails("POST /v1/sessions", nil, 429, "busy", "[limits].sessions").header.Get("Retry-After"), "5")

	metrics := string(c.with("--allow", "authority:admin").ok("GET /metrics", nil).body)
	contains(t, metrics,
		"# TYPE gateway_sessions gauge\ngateway_sessions 2\n", "gateway_queued_connects 0\n", "gateway_browser_restarts_total 0\n",
		"gateway_warm_hits_total ", "gateway_warm_misses_total ", "gateway_connect_duration_seconds_count 1\n",
		`gateway_cdp_command_duration_seconds_bucket{le="+Inf"}`, `gateway_page_command_duration_seconds_count{command="snapshot"} 1`,
		`gateway_refusals_total{reason="unknown_method"} 1`, `gateway_refusals_total{reason="missing_capability"} 1`, `gateway_refusals_total{reason="busy"} 1`)
	for _, unbounded := range []string{"Secret", session, page, `"ci"`} {
		equal(t, unbounded+" in the metrics", strings.Contains(metrics, unbounded), false)
	}

	address, _ := url.Parse(c.gateway.HTTP)
	sessions := func(args ...string) harness.Output {
		output, _ := c.gateway.Run(ctx, "", append([]string{"sessions", "--port", address.Port()}, args...)...)
		return output
	}
	table := strings.Split(sessions().Stdout, "\n")
	equal(t, "lines", len(table), 4)
	contains(t, table[1], session, "local", "off", "private")
	listed := gjson.Parse(sessions("--json").Stdout)
	equal(t, "principals", listed.Get("sessions.#.principal").Raw, `["local","ci"]`)
	equal(t, "status", sessions("close", listed.Get("sessions.1.id").Str).ExitCode, 0)
	if _, err := socket.WaitClosed(ctx); err != nil {
		t.Fatal(err)
	}
	missing := sessions("close", "nope")
	equal(t, "status", missing.ExitCode, 1)
	contains(t, missing.Stderr, "no such session")

	// A socket holds the drain open, during which the gateway is alive but not ready.
	holder := harnesstest.Dial(t, c.gateway.Socket(session), c.token)
	defer holder.Close()
	if err := c.gateway.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	for c.send("GET /readyz", nil).status == 200 && ctx.Err() == nil {
		c.ok("GET /healthz", nil)
	}
	c.fails("GET /readyz", nil, 503, "unavailable", "shutting down")
	c.ok("GET /healthz", nil)
	c.fails("POST /v1/sessions", nil, 503, "unavailable", "shutting down")
	holder.Close()
	if err := c.gateway.Wait(ctx); err != nil {
		t.Fatal(err)
	}
	contains(t, sessions().Stderr, "no gateway answers")
}
