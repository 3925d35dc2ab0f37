package pins

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cdpgateway/internal/capability"
)

func TestAddedPinsComeAndGoWhileRunning(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pins")
	store, err := OpenWith(&Set{}, dir)
	if err != nil {
		t.Fatal(err)
	}
	pinned := func(tracker *Tracker) bool {
		_, err := tracker.Check(evaluate("restore(1, undefined)"))
		return err == nil
	}
	connected := NewTracker(store, capability.Default)
	if pinned(connected) {
		t.Fatal("an empty store pins something")
	}
	path, err := Save(dir, Release{Client: "../made/up", Version: "1"}, madeUp)
	if err != nil || filepath.Dir(path) != dir {
		t.Fatal(path, err)
	}
	if err := os.WriteFile(filepath.Join(dir, "a-damaged.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if releases := store.Releases(); !pinned(connected) || len(releases) != 1 || releases[0].Source != path {
		t.Errorf("the addition is not in force: %v", releases)
	}
	if os.Remove(path) != nil || pinned(NewTracker(store, capability.Default)) {
		t.Error("deleted pins stay in force")
	}
}

func TestDamagedPinFilesAreNamed(t *testing.T) {
	var set, future Set
	set.Add(Release{Client: "made-up", Version: "1"}, madeUp)
	future.Add(Release{Client: "made-up", Version: "2"}, []Signature{{Form: Function, Text: madeUp[3].Text, Rules: map[string]Rule{"0": "new"}}})
	good := set.Encode()
	for cause, file := range map[string][]byte{
		"":                    append([]byte("\ufeff"), bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n"))...),
		"unexpected end":      good[:len(good)/2],
		"format 2":            bytes.Replace(good, []byte(`"format":1`), []byte(`"format":2`), 1),
		"changed after":       bytes.Replace(good, []byte(`,"needs":["page:write"]`), nil, 1),
		`has no rule "new"`:   future.Encode(),
		"signature x is miss": bytes.Replace(good, []byte(`"signatures":["`), []byte(`"signatures":["x","`), 1),
	} {
		path := filepath.Join(t.TempDir(), "client.json")
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Open(filepath.Dir(path))
		if (err == nil) != (cause == "") || err != nil && (!strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path)) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// The pins of all releases are in force together, so the laxest reading of a call is the one that counts.
func TestShippedReleasesAgreeOnSharedCalls(t *testing.T) {
	set, err := Shipped()
	if err != nil || !bytes.Equal(set.Encode(), shipped) {
		t.Fatalf("releases.json is not as `make pins` writes it: %v", err)
	}
	limits := map[string]string{}
	for id, s := range set.Signatures {
		texts, limit := Signature{Form: s.Form, Text: s.Text, Code: s.Code}.ID(), string(compactJSON(Signature{Rules: s.Rules, Yields: s.Yields, Needs: s.Needs}))
		if other, seen := limits[texts]; seen && other != limit {
			t.Errorf("%s has the limits %s, and the same call elsewhere %s", id, limit, other)
		}
		limits[texts] = limit
	}
}
