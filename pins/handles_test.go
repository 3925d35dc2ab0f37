package pins

import (
	"errors"
	"fmt"
	"testing"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

func TestKinds(t *testing.T) {
	for object, want := range map[string]Kind{
		`"type":"object","className":"Array","subtype":"array"`:                    Result,
		`"type":"object","className":"Text","subtype":"node"`:                      Node,
		`"type":"object","className":"X","subtype":"node","description":"scripts"`: Node,
		`"type":"object","className":"X","subtype":"node","description":"script#"`: ScriptElement,
		`"type":"object","className":"SVGScriptElement","subtype":"node"`:          ScriptElement,
		`"type":"object","className":"Attr","subtype":"node"`:                      Withheld,
		`"type":"object","className":"Window"`:                                     Withheld,
		`"type":"object","className":"Storage"`:                                    Withheld,
		`"type":"object","className":"DedicatedWorkerGlobalScope"`:                 Withheld,
		`"type":"function","className":"Function"`:                                 Withheld,
	} {
		if got := classify(parse(t, "{%s}", object), Result); got != want {
			t.Errorf("%s is %s, want %s", object, got, want)
		}
	}
}

// Clients retry after a protocol error, which is how they survive a navigation.
func TestHandlesEndWithTheirContext(t *testing.T) {
	for _, end := range []*cdp.Message{
		message("Runtime.releaseObject", cdp.Object("objectId", nodeID)),
		message("Runtime.executionContextDestroyed", cdp.Object("executionContextId", 1)),
		message("Runtime.executionContextsCleared", nil),
		message("Runtime.disable", nil),
		{Method: "Target.detachedFromTarget", Params: cdp.Object("sessionId", "S")},
	} {
		tracker := newTracker(t, capability.Default)
		before := tracker.Len()
		tracker.Observe(end)
		_, err := tracker.Check(function(readText, ids(nodeID)...))
		if _, ok := errors.AsType[*cdp.Error](err); !ok || tracker.Len() >= before {
			t.Errorf("after %s: %v, with %d handles", end.Method, err, tracker.Len())
		}
	}
}

func TestHandlesBelongToOneSession(t *testing.T) {
	tracker := newTracker(t, capability.Default)
	tracker.Observe(message("Target.attachedToTarget", cdp.Object("sessionId", "child")))
	if kind, err := tracker.Kind("child", nodeID); err == nil {
		t.Errorf("the child session knows its parent's %s", kind)
	}
	tracker.Expect("child", Result)(cdp.Object("result", remote("8.1.1", "Object", "")))
	tracker.Observe(&cdp.Message{Method: "Target.detachedFromTarget", Params: cdp.Object("sessionId", "S")})
	if tracker.Len() != 0 || len(tracker.sessions) != 0 {
		t.Errorf("%d handles in %d sessions outlive the parent", tracker.Len(), len(tracker.sessions))
	}
}

// After Runtime.disable Chromium gives old ids to new objects, such as an attribute node.
func TestNothingFromBeforeAResetIsRegistered(t *testing.T) {
	tracker := newTracker(t, capability.Default)
	node := remote(nodeID, "HTMLElement", "node")
	logged := message("Runtime.consoleAPICalled", cdp.Object("args", []cdp.Value{node}))
	earlier := tracker.Observe(message("DOM.resolveNode", nil))
	disabled := tracker.Observe(message("Runtime.disable", nil))
	earlier(cdp.Object("object", node))
	tracker.Observe(logged)
	if tracker.Len() != 0 {
		t.Fatal("a stale id was registered")
	}
	disabled(nil)
	if tracker.Observe(logged); tracker.Len() != 1 {
		t.Error("nothing is registered after the reset")
	}
}

func TestExceptionsAreNotRegistered(t *testing.T) {
	tracker := newTracker(t, capability.Default)
	tracker.Expect("S", Injected)(cdp.Object("result", remote("7.1.99", "Error", "error"), "exceptionDetails", cdp.Object()))
	if kind, err := tracker.Kind("S", "7.1.99"); err == nil {
		t.Errorf("an exception is of the kind %s", kind)
	}
}

func TestPropertiesAreCutToPrimitivesAndNodes(t *testing.T) {
	onReply, err := newTracker(t, capability.Default).Check(message("Runtime.getProperties", cdp.Object("objectId", resultID, "ownProperties", true)))
	if err != nil {
		t.Fatal(err)
	}
	const kept = `{"name":"0","value":{"type":"object","subtype":"node","objectId":"7.1.10"}},{"name":"length","value":{"type":"number","value":1}}`
	got := onReply(parse(t, `{"result":[%s,
		{"name":"stop","value":{"type":"function","objectId":"7.1.11"}},
		{"name":"state","value":{"type":"object","objectId":"7.1.12"}},
		{"name":"size","get":{"type":"function","objectId":"7.1.13"}}],
		"internalProperties":[{"name":"[[Prototype]]","value":{"type":"object","objectId":"7.1.14"}}]}`, kept))
	if want := `{"result":[` + kept + `]}`; got.String() != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFloodedConsoleLeavesRoom(t *testing.T) {
	tracker := newTracker(t, capability.Default)
	tracker.count = maxHandles/2 - 5
	for i := range 10 {
		tracker.Observe(message("Runtime.consoleAPICalled", cdp.Object("args", []cdp.Value{remote(fmt.Sprint("7.2.", i), "Object", "")})))
	}
	if _, err := tracker.Check(function(readText, ids(nodeID)...)); err != nil || tracker.Len() != maxHandles/2 {
		t.Errorf("got %v with %d handles", err, tracker.Len())
	}
	tracker.count = maxHandles
	if _, err := tracker.Check(function(readText, ids(nodeID)...)); err == nil {
		t.Error("a full table takes more")
	}
}
