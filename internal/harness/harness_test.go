package harness_test

import (
	"errors"
	"strings"
	"testing"

	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

func TestClientDrivesPlainChromium(t *testing.T) {
	ctx := harnesstest.Context(t)
	browser := harnesstest.Chromium(t)
	client := harnesstest.Dial(t, browser.CDP, "")
	page := harnesstest.Page(t, client, "data:text/html,<title>oracle</title>")

	if title, err := page.Evaluate(ctx, "document.title"); err != nil || title.Str != "oracle" {
		t.Errorf("title = %v, %v", title, err)
	}
	if _, err := page.Evaluate(ctx, "missing()"); err == nil || !strings.Contains(err.Error(), "ReferenceError") {
		t.Errorf("an exception gave %v", err)
	}
	_, err := page.Call(ctx, "No.such", nil)
	if reply, ok := errors.AsType[*harness.Error](err); !ok || reply.Code != -32601 {
		t.Errorf("an unknown method gave %v", err)
	}
	if tree, err := harness.Tree(browser.PID()); err != nil || len(tree) < 3 {
		t.Errorf("tree = %v, %v", tree, err)
	}

	never := client.Send(ctx, page.SessionID, "Runtime.evaluate", harness.P{"expression": "new Promise(() => {})", "awaitPromise": true})
	browser.Kill()
	if frame, err := client.WaitClosed(ctx); err != nil || frame.Code != 1006 {
		t.Errorf("close = %v, %v", frame, err)
	}
	if reply, err := never.Reply(ctx); err == nil && reply.Err() == nil {
		t.Errorf("a command pending at the close gave %s", reply.Raw)
	}
}
