package suite

import (
	"io"
	"strings"
	"testing"
	"time"
)

func TestEveryCaseRunsAndEndsWithItsOwnStatus(t *testing.T) {
	var left string
	g := &Group{Name: "statuses", CaseTimeout: 10 * time.Second}
	g.Add("wrong", func(t *T) {
		page := t.Page("")
		left = page.TargetID
		t.Equal(page.Eval("1 + 1"), 3)
	})
	g.Add("panics", func(*T) { panic("boom") })
	g.Add("unexpected success", func(t *T) { t.Connect().Fails(BadParams, "Browser.getVersion") })
	g.Add("unasked reply", func(t *T) {
		b := t.Connect()
		t.Must(b.Client().SendRaw(t.Context(), `{"id":99,"method":"Browser.getVersion"}`))
		b.Call("Browser.getVersion")
	})
	g.Add("does not apply", func(t *T) { t.NeedsGateway("a reason") })
	g.Add("finds the earlier page closed", func(t *T) { t.Connect().Fails(BadParams, "Target.getTargetInfo", "targetId", left) })

	result := g.Run(t.Context(), Settings{Target: Chromium, Scale: 1, Log: io.Discard}, func(Outcome) {})
	want := []Outcome{
		{Status: Failed, Cause: "got 2, want 3"}, {Status: Failed, Cause: "panic: boom"}, {Status: Failed, Cause: "want error -32602"},
		{Status: Failed, Cause: "no command awaits"}, {Status: NotApplicable, Cause: "a reason"}, {Status: Passed},
	}
	if result.Error != "" || result.OK() || len(result.Cases) != len(want) {
		t.Fatalf("result = %+v", result)
	}
	for i, got := range result.Cases {
		if got.Status != want[i].Status || !strings.Contains(got.Cause, want[i].Cause) {
			t.Errorf("got %+v, want %+v", got, want[i])
		}
	}
}
