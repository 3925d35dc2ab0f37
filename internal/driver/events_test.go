package driver

import (
	"testing"

	"cdpgateway/internal/cdp"
)

func TestAFramesLoadIsNotThePages(t *testing.T) {
	p := newPage(&Browser{life: t.Context()}, "page")
	p.mainSessionID = "main"
	for _, session := range []string{"frame", "main"} {
		if p.onEvent(&cdp.Message{SessionID: session, Method: "Page.loadEventFired"}); p.load.loaded != (session == "main") {
			t.Errorf("after a load on the %s session, loaded is %v", session, p.load.loaded)
		}
	}
}
