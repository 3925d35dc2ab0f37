// Package harnesstest ties package harness to a test: a failure is fatal, and what was started
// is stopped when the test ends.
package harnesstest

import (
	"context"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
)

// Context returns a context that ends with the test or after two minutes, so that no wait hangs the suite.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Home makes a gateway's folders and starts nothing, for CLI tests.
func Home(t testing.TB, options harness.Options) *harness.Gateway {
	t.Helper()
	g, err := harness.NewGateway(options)
	check(t, err)
	t.Cleanup(func() {
		if err := g.Close(); err != nil {
			t.Error(err)
		}
	})
	return g
}

// Gateway starts a gateway. A data race or an unclean exit fails the test, and a failed test shows the log.
func Gateway(t testing.TB, options harness.Options) *harness.Gateway {
	t.Helper()
	g := Home(t, options)
	check(t, g.Start(Context(t)))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the end of the gateway's log:\n%s", harness.Tail(g.Log(), 40))
		}
	})
	return g
}

// Chromium starts a plain browser.
func Chromium(t testing.TB, flags ...string) *harness.Chromium {
	t.Helper()
	c, err := harness.StartChromium(Context(t), flags...)
	check(t, err)
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

// Token mints a bearer with the flags of `gateway token`.
func Token(t testing.TB, g *harness.Gateway, flags ...string) string {
	t.Helper()
	token, err := g.Token(Context(t), flags...)
	check(t, err)
	return token
}

// Dial opens a raw CDP socket.
func Dial(t testing.TB, endpoint, token string) *harness.Client {
	t.Helper()
	c, err := harness.Dial(Context(t), endpoint, token)
	check(t, err)
	t.Cleanup(c.Abort)
	return c
}

// Call sends a command that must succeed.
func Call(t testing.TB, c *harness.Client, sessionID, method string, params any) gjson.Result {
	t.Helper()
	result, err := c.Call(Context(t), sessionID, method, params)
	check(t, err)
	return result
}

// Page attaches to the client's first page and, unless url is "", loads it.
func Page(t testing.TB, c *harness.Client, url string) harness.Page {
	t.Helper()
	ctx := Context(t)
	page, err := c.FirstPage(ctx)
	check(t, err)
	if url != "" {
		check(t, page.Navigate(ctx, url))
	}
	return page
}

// Node runs a script that must exit with status 0, and returns its standard output.
func Node(t testing.TB, script harness.Script) string {
	t.Helper()
	out, err := script.Run(Context(t))
	check(t, err)
	return out.Stdout
}
