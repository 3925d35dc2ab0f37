package pins

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

// ThisPath is the path of the object that a Function call is made on.
const ThisPath = "this"

// Tracker checks the script-carrying commands of one socket that lacks
// javascript:evaluate. It must Observe the socket's other commands and all its
// events. It is safe for concurrent use.
type Tracker struct {
	Handles
	store *Store
	caps  capability.Set
}

// NewTracker returns a tracker for a socket whose token holds caps.
func NewTracker(s *Store, caps capability.Set) *Tracker {
	s.current() // A pin file that was deleted ends with the next connection.
	return &Tracker{store: s, caps: caps}
}

// Check judges a Runtime.evaluate, callFunctionOn, getProperties or addBinding,
// a Page.addScriptToEvaluateOnNewDocument or a Fetch.fulfillRequest, and
// replaces its parameters with the rebuilt ones. onReply, unless nil, must see the
// result. The error is a *Rejection, or a *cdp.Error to be sent as it is when the
// command names an object that is gone.
func (t *Tracker) Check(m *cdp.Message) (onReply OnReply, err error) {
	var text []byte
	switch {
	case CarriesScript(m.Method):
		var call *Call
		if call, err = Decode(m.Method, m.Params); err == nil {
			onReply, err = t.checkCall(m, call)
		}
		text = call.Text
	case m.Method == "Runtime.getProperties":
		onReply, err = t.checkProperties(m)
	case m.Method == "Runtime.addBinding":
		err = checkBinding(m)
	case m.Method == "Fetch.fulfillRequest":
		text, err = m.Params.Get("body").Bytes(), t.checkFulfilment(m)
	default:
		err = errNotPinned
	}
	if err == nil {
		return onReply, nil
	}
	if gone, ok := errors.AsType[*cdp.Error](err); ok {
		return nil, gone
	}
	return nil, reject(err, text)
}

func (t *Tracker) checkCall(m *cdp.Message, call *Call) (OnReply, error) {
	ix := t.store.index.Load()
	text, yields, err := t.admit(ix, m.SessionID, call)
	if errors.Is(err, errNotPinned) {
		if latest := t.store.current(); latest != ix {
			text, yields, err = t.admit(latest, m.SessionID, call)
		}
	}
	if err != nil {
		return nil, err
	}
	byValue := call.Form == InitScript || m.Params.Get("returnByValue").True()
	if !byValue {
		if err := t.room(); err != nil {
			return nil, cdp.Errorf(cdp.CodeServer, "%v", err)
		}
	}
	m.Params = call.rebuild(text)
	if !t.caps.Has(capability.PageWrite) {
		m.Params = m.Params.Without("userGesture") // A gesture unlocks popups and downloads for the page.
	}
	if byValue {
		return nil, nil
	}
	return t.Expect(m.SessionID, yields), nil
}

// admit finds a pin that covers the whole call, and returns the text to send and the kind of its result.
func (t *Tracker) admit(ix *index, sessionID string, call *Call) (text []byte, yields Kind, err error) {
	found, err := ix.find(call.Form, call.Text)
	if err != nil {
		return nil, "", err
	}
	code := codeCache{call: call}
	err = errNotPinned
	for _, p := range found.pins {
		if !code.matches(p) {
			continue
		}
		if yields, err = t.fits(p, sessionID, call); err == nil {
			err = t.holds(p.needs | found.needs)
		}
		if err == nil {
			break
		}
	}
	return found.text, yields, err
}

// codeCache finds and hashes each nested text once, however many pins ask for it.
type codeCache struct {
	call  *Call
	slots []codeSlot
}

func (c *codeCache) matches(p *pin) bool {
	for _, want := range p.code {
		i := slices.IndexFunc(c.slots, func(s codeSlot) bool { return s.path == want.path })
		if i < 0 {
			got := codeSlot{path: want.path}
			if text := c.call.at(want.path); text.Kind() == cdp.String {
				got.piece = PieceOf(text.Bytes())
			}
			i, c.slots = len(c.slots), append(c.slots, got)
		}
		if c.slots[i].piece != want.piece {
			return false
		}
	}
	return true
}

// fits checks a call's data and handles against the pin whose texts it has.
func (t *Tracker) fits(p *pin, sessionID string, call *Call) (yields Kind, err error) {
	yields = cmp.Or(p.Yields, Result)
	checkHandle := func(allowed []Kind, objectID string) error {
		kind, err := t.Kind(sessionID, objectID)
		if kind == PageData {
			yields = PageData
		}
		if kind == ScriptElement && !p.needs.Has(capability.PageWrite) {
			kind = Node
		}
		if err == nil && !slices.Contains(allowed, kind) {
			return wrongKind(kind)
		}
		return err
	}
	switch {
	case call.Through != "":
		err = checkHandle([]Kind{call.Through}, call.This)
	case call.This != "":
		err = checkHandle(p.Handles[ThisPath], call.This)
	}
	if err != nil {
		return "", err
	}
	err = call.Walk(func(path []byte, leaf Leaf) error {
		if leaf.ObjectID == "" {
			return t.holds(dataNeeds(path, leaf.Value))
		}
		return checkHandle(p.kindsAt(path), leaf.ObjectID)
	})
	if err != nil {
		return "", err
	}
	for path, name := range p.Rules {
		sibling := func(key string) cdp.Value { return call.at(path[:strings.LastIndexByte(path, '.')+1] + key) }
		if rule := rules[name]; !rule.accepts(call.at(path), sibling) {
			return "", rule.broken
		}
	}
	return yields, nil
}

func (p *pin) kindsAt(path []byte) []Kind {
	if kinds := p.Handles[string(path)]; kinds != nil {
		return kinds
	}
	for pattern, kinds := range p.Handles {
		if parent, ok := strings.CutSuffix(pattern, "*"); ok && bytes.HasPrefix(path, []byte(parent)) {
			return kinds // Patterns are recorded for nodes alone, so it matters not which one is found.
		}
	}
	return nil
}

func wrongKind(kind Kind) error {
	switch kind {
	case Withheld:
		return errors.New("pinned calls take no function, Window, storage object or attribute node")
	case ScriptElement:
		return errors.New("pinned calls do not write to a script element")
	}
	return fmt.Errorf("this call takes no handle of the kind %q there", kind)
}

func (t *Tracker) holds(needs capability.Set) error {
	if missing := needs &^ t.caps; missing != 0 {
		return missingCapability(missing)
	}
	return nil
}

func (t *Tracker) checkProperties(m *cdp.Message) (OnReply, error) {
	id := m.Params.Get("objectId").Text()
	if m.Params.Len() != 2 || !m.Params.Get("ownProperties").True() {
		return nil, errors.New("only an object's own properties can be listed")
	}
	owner, err := t.Kind(m.SessionID, id)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]Kind{Result, PageData, Node, ScriptElement}, owner) {
		return nil, wrongKind(owner)
	}
	if err := t.room(); err != nil {
		return nil, cdp.Errorf(cdp.CodeServer, "%v", err)
	}
	m.Params = cdp.Object("objectId", id, "ownProperties", true)
	return t.ExpectProperties(m.SessionID, owner), nil
}

func checkBinding(m *cdp.Message) error {
	name, prefixed := strings.CutPrefix(m.Params.Get("name").Text(), PuppeteerPrefix)
	if !prefixed || !ariaBindings[name] {
		return rules[BindingName].broken
	}
	if m.Params.Without("name", "executionContextId", "executionContextName").Len() > 0 {
		return errMalformed
	}
	return nil
}

// blankPage is the one response that can be supplied: <html></html>, which
// Playwright loads at each origin whose storage it saves or restores.
var blankPage = cdp.Object(
	"responseCode", 200,
	"responsePhrase", "OK",
	"responseHeaders", []cdp.Value{},
	"body", "PGh0bWw+PC9odG1sPg==",
)

func (t *Tracker) checkFulfilment(m *cdp.Message) error {
	same := m.Params.Len() == blankPage.Len()+1
	for key, want := range blankPage.Fields() {
		same = same && bytes.Equal(m.Params.Get(key), want)
	}
	if !same {
		return errors.New("a supplied response is caller markup")
	}
	if err := t.holds(capability.PageWrite); err != nil {
		return err
	}
	m.Params = blankPage.With("requestId", m.Params.Get("requestId").Text())
	return nil
}
