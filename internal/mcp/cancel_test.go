package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"cdpgateway/internal/auth"
	"cdpgateway/internal/control"
)

func TestANotificationCancelsOnlyItsOwnClientsCall(t *testing.T) {
	e, _ := echoEndpoint()
	started := make(chan context.Context)
	e.addTool("hang", "", readOnly, &jsonschema.Schema{Type: "object"}, func(ctx context.Context, _ control.Caller, _ []byte) (any, error) {
		started <- ctx
		<-ctx.Done()
		return nil, ctx.Err()
	})
	// The second is no plain call's, so the SDK runs the tool.
	for _, accept := range []string{"application/json, text/event-stream", "*/*"} {
		post := func(principal, session, message string) *httptest.ResponseRecorder {
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(`{"jsonrpc":"2.0",`+message+"}"))
			r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}, versionHeader: {"2025-11-25"}, sessionHeader: {session}}
			w := httptest.NewRecorder()
			e.serve(w, r, control.Caller{Grant: auth.Grant{Principal: principal}})
			return w
		}
		join := func() string {
			return post("a", "", `"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}`).Header().Get(sessionHeader)
		}
		cancel := func(principal, session, id string) {
			if w := post(principal, session, `"method":"notifications/cancelled","params":{"requestId":`+id+"}"); w.Code != http.StatusAccepted {
				t.Fatalf("%d %s", w.Code, w.Body)
			}
		}
		own, other, answer := join(), join(), make(chan string)
		go func() {
			answer <- post("a", own, `"id":1,"method":"tools/call","params":{"name":"hang"}`).Body.String()
		}()
		call := <-started
		cancel("a", other, "1")
		cancel("b", own, "1")
		cancel("a", own, "2")
		if call.Err() != nil {
			t.Error("another call's notification cancelled this one")
		}
		cancel("a", own, "1")
		if got := <-answer; !strings.Contains(got, "interrupted") || len(e.running.calls) != 0 {
			t.Errorf("Accept %s: the answer is %q, and %d calls are kept", accept, got, len(e.running.calls))
		}
	}
}

func TestACallWithNoSessionIsNotCancelledByItsNumber(t *testing.T) {
	calls, r := newRunning(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", nil)
	call, done := calls.track(httptest.NewRecorder(), r, control.Caller{}, envelope{Method: callMethod, ID: []byte("1")})
	defer done()
	cancellation := envelope{Method: "notifications/cancelled"}
	cancellation.Params.RequestID = []byte("1")
	if calls.track(httptest.NewRecorder(), r, control.Caller{}, cancellation); call.Err() != nil {
		t.Error("any client of the principal could have cancelled it")
	}
}
