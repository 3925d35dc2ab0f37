package daemon_test

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

func TestACrashOrHangAnswersEveryCommandAndSparesOthers(t *testing.T) {
	r := start(t, "[browser]\nspare = false\nhang_timeout = \"4s\"")
	bystander := r.page("new", r.tenant("other"), "")
	theirs := r.browsers()[0]
	for signal, reason := range map[syscall.Signal]string{syscall.SIGKILL: "the browser exited", syscall.SIGSTOP: "[browser].hang_timeout"} {
		page := r.page("default", r.token, "")
		pending := page.Client.Send(r.ctx, page.SessionID, "Runtime.evaluate", P{"expression": "new Promise(() => {})", "awaitPromise": true})
		r.eval(page, "1")
		for _, pid := range slices.DeleteFunc(r.browsers(), func(pid int) bool { return pid == theirs }) {
			signalGroup(pid, signal)
		}
		if signal == syscall.SIGSTOP { // more than the pipe holds, so that the write blocks
			page.Client.Send(r.ctx, page.SessionID, "Runtime.evaluate", P{"expression": strings.Repeat(" ", 3<<20)})
		}
		wantError(t, must(pending.Reply(r.ctx)).Err(), reason)
		r.wantClosed(page.Client, websocket.StatusInternalError, reason)
		r.eval(bystander, "1")
	}
	r.eval(r.page("default", r.token, ""), "1")
}

func TestAKilledSpareOrWarmPageCostsTheClientNothing(t *testing.T) {
	r := start(t, "")
	for _, kill := range []func(){
		func() { signalGroup(r.browsers()[0], syscall.SIGKILL) },
		func() {
			for _, renderer := range r.processes("--type=renderer") {
				_ = syscall.Kill(renderer.PID, syscall.SIGKILL)
				r.until("the browser has reaped its renderer", func() bool { return syscall.Kill(renderer.PID, 0) != nil })
			}
		},
	} {
		r.until("a page is warm", func() bool { return len(r.processes("--type=renderer")) > 0 })
		kill()
		page := r.page("new", r.token, "")
		r.eval(page, "1")
		page.Client.Close()
	}
}

func TestLaunchFailuresShowStderrAndBackOff(t *testing.T) {
	dir := t.TempDir()
	broken := filepath.Join(dir, "chromium")
	must(0, os.WriteFile(broken, []byte("#!/bin/sh\necho x >> "+dir+"/launches\necho 'libmissing.so: cannot open' >&2\nexit 1\n"), 0o700))
	r := start(t, "", "GATEWAY_BROWSER_EXECUTABLE="+broken)
	for range 50 {
		if refused := r.refusal("new", r.token); refused.Status != 503 || !strings.Contains(refused.Body, "libmissing.so") {
			t.Fatal(refused)
		}
	}
	if launches := strings.Count(string(must(os.ReadFile(dir+"/launches"))), "x"); launches > 10 {
		t.Errorf("%d launches for 50 connects", launches)
	}
	must(0, os.WriteFile(broken, []byte("#!/bin/sh\nexec "+must(harness.Browser())+" \"$@\"\n"), 0o700))
	r.until("the mended browser serves", func() bool {
		c, err := harness.Dial(r.ctx, r.Socket("new"), r.token)
		if err == nil {
			c.Close()
		}
		return err == nil
	})
}

func TestBrowsersRetireWithoutEndingALiveSession(t *testing.T) {
	r := start(t, "[browser]\nspare = false\nretire_after = 2\nidle_timeout = \"400ms\"")
	live := r.page("new", r.token, "")
	old := r.browsers()[0]
	r.dial("new", r.token).Close()
	third := r.dial("new", r.token)
	if r.eval(live, "1"); len(r.browsers()) != 2 {
		t.Fatalf("the third session shares the retired browser: %v", r.browsers())
	}
	live.Client.Close()
	r.until("the retired browser exits", func() bool { return !slices.Contains(r.browsers(), old) })
	third.Close()
	r.until("the unused browser exits", func() bool { return len(r.survivors()) == 0 })
}

func TestAKilledClientLeavesNothing(t *testing.T) {
	r, web := start(t, "[browser]\nspare = false\nwarm_pages = 0"), newSite(t)
	client := must(harness.Script{Path: "daemon/clients.mjs", Args: []string{"holdTabs", web.URL}, Endpoint: r.CDP, Token: r.token, Env: []string{"TMPDIR=" + t.TempDir()}}.Command(r.ctx))
	output := must(client.StdoutPipe())
	must(0, client.Start())
	must(bufio.NewReader(output).ReadString('\n'))
	if pages := len(r.sessionIDs(r.token)); pages != 5 || len(r.processes("--type=renderer")) == 0 {
		t.Errorf("%d pages are open", pages)
	}

	must(0, client.Process.Signal(syscall.SIGSTOP))
	other := r.dial("new", r.token)
	must(0, must(other.NewPage(r.ctx)).Navigate(r.ctx, web.URL))
	other.Close()

	must(0, client.Process.Kill())
	_ = client.Wait()
	r.until("pages and renderers are gone", func() bool {
		return len(r.sessionIDs(r.token)) == 0 && len(r.processes("--type=renderer")) <= 1 // Chromium may keep one spare
	})
}

func TestAfterSIGKILLNoBrowserSurvivesAndTheNextStartClearsUp(t *testing.T) {
	r := start(t, "")
	neighbour := startWith(t, harness.Options{Env: []string{"TMPDIR=" + r.TempDir}})
	theirPage := neighbour.page("new", neighbour.token, "")
	r.page("new", r.token, "")
	_, folder, _ := strings.Cut(r.processes("--user-data-dir")[0].Command, "--user-data-dir=")
	folder = filepath.Dir(filepath.Dir(strings.Fields(folder)[0]))

	must(0, r.Signal(syscall.SIGKILL))
	_ = r.Wait(r.ctx)
	r.until("its browsers are gone", func() bool {
		return !slices.ContainsFunc(r.survivors(), func(p harness.Process) bool { return strings.Contains(p.Command, folder) })
	})
	must(0, r.Start(r.ctx))
	if _, err := os.Stat(folder); err == nil || len(must(filepath.Glob(r.TempDir+"/cdpgw-*"))) != 2 {
		t.Errorf("after the next start there is %v", must(filepath.Glob(r.TempDir+"/*")))
	}
	neighbour.eval(theirPage, "1")
}

func TestSIGTERMDrainsAndASecondSignalStopsAtOnce(t *testing.T) {
	for _, second := range []syscall.Signal{0, syscall.SIGTERM, syscall.SIGINT} {
		r := start(t, "[server]\ndrain_timeout = \"1h\"")
		page := r.page("new", r.token, "")
		must(0, r.Signal(syscall.SIGTERM))
		r.until("/readyz says so", func() bool { response, _ := get(r.HTTP + "/readyz"); return response.StatusCode == 503 })
		if refused := r.refusal("new", r.token); refused.Status != 503 {
			t.Error(refused)
		}
		r.eval(must(page.Client.NewPage(r.ctx)), "1")
		if second == 0 {
			page.Client.Close()
		} else {
			must(0, r.Signal(second))
			r.wantClosed(page.Client, websocket.StatusGoingAway, "shutting down")
		}
		if err := r.Wait(r.ctx); err != nil || len(r.survivors()) > 0 || len(r.scratchFiles("")) > 0 {
			t.Errorf("it ended with %v and left %v %v", err, r.survivors(), r.scratchFiles(""))
		}
	}
}

func TestADrainEndsAtItsDeadline(t *testing.T) {
	r := start(t, "[server]\ndrain_timeout = \"200ms\"")
	c := ht.Dial(t, r.Socket("new"), r.token)
	must(0, r.Signal(syscall.SIGTERM))
	r.wantClosed(c, websocket.StatusGoingAway, "shutting down")
	must(0, r.Wait(r.ctx))
}
