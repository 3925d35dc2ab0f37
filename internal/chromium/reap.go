package chromium

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// ReapOrphans does the duty of init, if that is what we are: a browser's helper
// processes outlive their parents, and would stay as zombies.
func ReapOrphans() (stop func()) {
	if os.Getpid() != 1 {
		return func() {}
	}
	exited := make(chan os.Signal, 1)
	signal.Notify(exited, syscall.SIGCHLD)
	var reaper sync.WaitGroup
	reaper.Go(func() {
		for range exited {
			// This may take a browser's status before Process.Kill does, which has no use for it.
			for pid := 1; pid > 0; {
				pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
			}
		}
	})
	return func() {
		signal.Stop(exited)
		close(exited)
		reaper.Wait()
	}
}
