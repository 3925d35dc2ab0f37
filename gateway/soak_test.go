package gateway_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap"

	"cdpgateway/gateway"
	"cdpgateway/internal/app"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/config"
	"cdpgateway/internal/harness"
)

var soakSessions = flag.Int("sessions", 64, "how many sessions TestSoak runs after its warm-up")

// soak runs the gateway inside the test's process, to count its goroutines and heap.
type soak struct {
	t       *testing.T
	app     *app.App
	socket  string
	site    string
	scratch string
	tokens  []string

	reached, completed, aborted, browserKills, cutShort atomic.Int64
}

func startSoak(t *testing.T) *soak {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	scratch, err := os.MkdirTemp("", "soak")
	check(err)
	t.Cleanup(func() { os.RemoveAll(scratch) })
	c := config.Default()
	c.Home, c.CDP.Enabled, c.CDP.Port, c.Server.Port = t.TempDir(), true, 0, 0
	c.Browser.Executable = os.Getenv(harness.BrowserVariable)
	// Every browser exits once the load stops, so that the levels can be compared exactly.
	c.Browser.Spare, c.Browser.IdleTimeout, c.Browser.RetireAfter = false, 2*time.Second, 100
	t.Setenv("TMPDIR", scratch)

	authority, err := auth.Open(c, zap.NewNop())
	check(err)
	t.Cleanup(authority.Close)
	s := &soak{t: t, scratch: scratch}
	s.app, err = app.Start(c, zap.NewNop())
	check(err)
	t.Cleanup(s.app.Close)
	server, err := gateway.Start(s.app, authority)
	check(err)
	t.Cleanup(server.Close)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/download" {
			w.Header().Set("Content-Disposition", "attachment")
		}
		_, _ = io.WriteString(w, "<!doctype html><title>soak</title>")
	}))
	t.Cleanup(site.Close)
	s.site, s.socket = site.URL, strings.Replace(server.CDPURL(), "http", "ws", 1)+"/devtools/browser/new"
	for principal := range 4 {
		granted := capability.Default | capability.NetworkPrivate | capability.JavaScriptEvaluate
		token, _, err := auth.Mint(c, fmt.Sprint("principal-", principal), granted, time.Now().Add(24*time.Hour))
		check(err)
		s.tokens = append(s.tokens, token)
	}
	return s
}

func (s *soak) browsers() (pids []int) {
	tree, _ := harness.Tree(os.Getpid())
	for _, p := range tree {
		if p.Parent == os.Getpid() && (p.Zombie || strings.Contains(p.Command, "--remote-debugging-pipe")) {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

// session ends in an error only if a browser was killed under it. It must never wait in vain.
func (s *soak) session(random *rand.Rand) error {
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	client, err := harness.Dial(ctx, s.socket, s.tokens[random.IntN(len(s.tokens))])
	if err != nil {
		return err
	}
	defer client.Close()
	client.Send(ctx, "", "Target.setDiscoverTargets", harness.P{"discover": true})
	client.Send(ctx, "", "Browser.setDownloadBehavior", harness.P{"behavior": "allowAndName", "downloadPath": "/x/playwright-artifacts-x"})
	page, err := client.FirstPage(ctx)
	if err == nil {
		err = page.Navigate(ctx, s.site)
	}
	if err != nil {
		return err
	}
	pending := []*harness.Pending{
		client.Send(ctx, "", "Target.createBrowserContext", nil),
		client.Send(ctx, page.SessionID, "Runtime.evaluate", harness.P{"expression": "location = '/download'; 'x'.repeat(200000)"}),
		client.Send(ctx, page.SessionID, "Runtime.evaluate", harness.P{"expression": "new Promise(() => {})", "awaitPromise": true}),
	}
	if s.reached.Add(1)%40 == 0 {
		if pids := s.browsers(); len(pids) > 0 {
			s.browserKills.Add(1)
			_ = syscall.Kill(-pids[random.IntN(len(pids))], syscall.SIGKILL)
		}
	}
	if random.IntN(5) == 0 {
		client.Abort()
		s.aborted.Add(1)
		return nil
	}
	if _, err := pending[1].Reply(ctx); err != nil {
		return err
	}
	// The promise never settles, so its command is answered only because its page closes.
	pending[1] = client.Send(ctx, "", "Target.closeTarget", harness.P{"targetId": page.TargetID})
	for _, command := range pending {
		if _, err := command.Reply(ctx); err != nil {
			return err
		}
	}
	s.completed.Add(1)
	return nil
}

func (s *soak) run(sessions int, seed uint64) {
	var clients sync.WaitGroup
	for client := range uint64(8) {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(seed, client))
			for range sessions / 8 {
				if err := s.session(random); errors.Is(err, context.DeadlineExceeded) || err != nil && s.browserKills.Load() == 0 {
					s.t.Errorf("a session failed, or a command went unanswered: %v", err)
				} else if err != nil {
					s.cutShort.Add(1)
				}
			}
		})
	}
	clients.Wait()
}

type level struct{ goroutines, descriptors, processes, scratchFiles, heapKiB int }

func (s *soak) level() level {
	descriptors, _ := os.ReadDir("/dev/fd")
	files, _ := filepath.Glob(s.scratch + "/*/*")
	everywhere, _ := harness.Processes()
	strays := slices.DeleteFunc(everywhere, func(p harness.Process) bool { return !strings.Contains(p.Command, s.scratch) })
	s.app.Audit.Flush()
	runtime.GC()
	runtime.GC() // the second empties the buffer pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return level{runtime.NumGoroutine(), len(descriptors), len(s.browsers()) + len(strays), len(files), int(memory.HeapAlloc >> 10)}
}

// settle waits for the gateway to come down to most, since it clears up in the background.
func (s *soak) settle(most level) (now level) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if now = s.level(); now.goroutines <= most.goroutines && now.descriptors <= most.descriptors &&
			now.processes+now.scratchFiles+s.app.Broker.Stats().Sessions == 0 && now.heapKiB <= most.heapKiB {
			return now
		}
	}
	files, _ := filepath.Glob(s.scratch + "/*/*")
	s.t.Fatalf("the gateway stays at %+v, above %+v, with the files %q", now, most, files)
	return now
}

func TestSoak(t *testing.T) {
	s := startSoak(t)
	before := s.level()
	s.run(16, 0)
	before.heapKiB += 8 << 10
	warm := s.settle(before)

	s.run(*soakSessions, 1)
	most := warm
	most.heapKiB += 512 // the runtime keeps some per goroutine that it has run
	after := s.settle(most)
	t.Logf("%d sessions completed, %d clients killed, %d browsers killed under %d sessions", s.completed.Load(), s.aborted.Load(), s.browserKills.Load(), s.cutShort.Load())
	t.Logf("after warm-up %+v", warm)
	t.Logf("at the end    %+v", after)
	if s.completed.Load() < int64(*soakSessions/2) || s.aborted.Load() == 0 || s.browserKills.Load() == 0 {
		t.Error("too few sessions completed, or no client or browser was killed")
	}
}
