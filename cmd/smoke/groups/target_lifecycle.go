package groups

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
)

const (
	targetsEachWay = 200 // times --scale
	targetsAtOnce  = 10
)

// A closer opens a batch of pages, and returns them along with what closes them.
type closer func(t *T, b *Session) (pages []*Session, closeAll func())

func targetLifecycle() *suite.Group {
	g := &suite.Group{Name: "target-lifecycle", About: "800 targets, closed in four ways, leave no descriptor, thread or process behind", CaseTimeout: longCase}
	g.GatewayEnv = []string{"GATEWAY_BROWSER_SPARE=false"} // a spare browser that starts midway would look like a leak
	oneByOne := func(closePage func(page *Session)) closer {
		return func(_ *T, b *Session) ([]*Session, func()) {
			pages := openBatch(b)
			return pages, func() {
				for _, page := range pages {
					closePage(page)
				}
			}
		}
	}
	g.Add("Target.closeTarget", churn(oneByOne(func(page *Session) { page.Browser().Send("Target.closeTarget", "targetId", page.TargetID) })))
	g.Add("Page.close", churn(oneByOne(func(page *Session) { page.Send("Page.close") })))
	g.Add("window.close()", churn(oneByOne(func(page *Session) { page.Send("Runtime.evaluate", "expression", "window.close()") })))
	g.Add("Target.disposeBrowserContext", churn(func(_ *T, b *Session) ([]*Session, func()) {
		context := b.NewContext()
		return openBatch(b, "browserContextId", context), func() { b.Call("Target.disposeBrowserContext", "browserContextId", context) }
	}))
	return g
}

func openBatch(b *Session, params ...any) []*Session {
	pages := make([]*Session, targetsAtOnce)
	for i := range pages {
		pages[i] = b.NewPage("", params...)
	}
	return pages
}

func churn(open closer) func(*T) {
	return func(t *T) {
		b := t.Connect()
		b.Call("Target.setDiscoverTargets", "discover", true)
		batch := func() {
			b.Forget()
			pages, closeAll := open(t, b)
			closeAll()
			for _, page := range pages {
				b.Event("Target.detachedFromTarget", "sessionId", page.ID)
				b.Event("Target.targetDestroyed", "targetId", page.TargetID)
			}
			listed := b.Call("Target.getTargets").Raw
			for _, page := range pages {
				t.Check(!strings.Contains(listed, page.TargetID), "%s is still listed", page.TargetID)
				t.Equal(len(b.Events("Target.targetDestroyed", "targetId", page.TargetID)), 1)
				page.Fails(suite.NoSuchSession, "Runtime.enable")
			}
		}
		batch() // warms up the thread pools
		before := measure(t)
		for range targetsEachWay*t.Settings().Scale/targetsAtOnce - 1 {
			batch()
		}
		// A leak of one thing for every other target is far above what pools and a spare renderer add.
		var now usage
		deadline := time.Now().Add(30 * time.Second)
		defer func() { t.Logf("before: %+v; after: %+v", before, now) }()
		t.Eventually("usage is back", func() bool {
			t.Check(time.Now().Before(deadline), "usage went from %+v to %+v", before, now)
			now = measure(t)
			return now.processes <= before.processes+3 && now.descriptors <= before.descriptors+60 && now.threads <= before.threads+30
		})
	}
}

// usage counts the processes of the target's tree, and the descriptors and threads of those that
// outlive a page. Where there is no /proc, only processes are counted.
type usage struct{ processes, descriptors, threads int }

func measure(t *T) (u usage) {
	tree, err := harness.Tree(t.PID())
	t.Must(err)
	for _, process := range tree {
		u.processes++
		if runtime.GOOS != "linux" || strings.Contains(process.Command, "--type=renderer") {
			continue
		}
		// A process that has just ended counts for nothing.
		descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", process.PID))
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", process.PID))
		u.descriptors += len(descriptors)
		u.threads += len(threads)
	}
	return u
}
