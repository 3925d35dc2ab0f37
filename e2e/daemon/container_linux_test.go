package daemon_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cdpgateway/internal/harness"
)

// unshare runs the gateway in namespaces of its own, as a container does.
func unshare(arguments ...string) []string {
	if os.Geteuid() != 0 {
		arguments = append([]string{"--map-root-user"}, arguments...)
	}
	return append([]string{"unshare"}, arguments...)
}

func TestAsPID1ItLeavesNoZombies(t *testing.T) {
	r := startWith(t, harness.Options{Config: "[browser]\nretire_after = 10", Wrapper: unshare("--pid", "--fork", "--mount-proc")})
	gateway := must(harness.Tree(r.PID()))[1].PID
	for range 50 {
		r.dial("new", r.token).Close()
	}
	r.until("no zombie is left", func() bool {
		return !slices.ContainsFunc(r.processes(""), func(p harness.Process) bool { return p.Zombie })
	})
	must(0, syscall.Kill(gateway, syscall.SIGINT)) // unshare passes on no signal
	if err := r.Wait(r.ctx); err != nil || strings.Count(r.Log(), "session.close") != 50 {
		t.Errorf("it ended with %v", err)
	}
}

func TestALargeScreenshotFitsASmallSharedMemory(t *testing.T) {
	r := startWith(t, harness.Options{Wrapper: unshare("--mount", "sh", "-c", `mount -t tmpfs -o size=64m shm /dev/shm && exec "$@"`, "sh")})
	r.node("tallScreenshot", r.token, newSite(t).URL)
}
