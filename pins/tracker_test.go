package pins

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

// A made-up client, with the shapes of the real ones.
const (
	outerText = "(injected, call) => injected.eval(call.functionText)(call.arg)"
	innerText = "(name) => document.body[name]"
	readText  = "node => node.parentElement"
	writeText = "(node, value) => { node.value = value; }"
	listText  = "(...nodes) => nodes"
	bootHead  = "new Injected("
	bootTail  = ");"
)

func piece(text string, hole Rule) Piece {
	p := PieceOf([]byte(text))
	p.Hole = hole
	return p
}

var madeUp = []Signature{
	{Form: Expression, Text: []Piece{piece(bootHead, Options), piece(bootTail, "")}, Yields: Injected},
	{Form: Expression, Text: []Piece{piece("restore(", AnyData), piece(", ", Style), piece(")", "")}},
	{Form: Utility, Text: []Piece{piece(outerText, "")}, Code: map[string]Piece{"1.functionText": piece(innerText, "")},
		Rules: map[string]Rule{"1.arg": PropertyName}, Handles: map[string][]Kind{"0": {Injected}, "1.scope": {Node}}},
	{Form: Function, Text: []Piece{piece(readText, "")}, Handles: map[string][]Kind{"0": {Node}}},
	{Form: Function, Text: []Piece{piece(listText, "")}, Handles: map[string][]Kind{"*": {Node}}},
	{Form: Function, Text: []Piece{piece(writeText, "")}, Handles: map[string][]Kind{"0": {Node}}, Needs: []string{"page:write"}},
}

// The handles that newTracker knows.
const (
	wrappedID, inlineID, injectedID, nodeID = "7.1.1", "7.1.2", "7.1.3", "7.1.4"
	scriptID, attributeID, resultID         = "7.1.5", "7.1.6", "7.1.7"
)

func parse(t testing.TB, json string, args ...any) cdp.Value {
	t.Helper()
	v, err := cdp.ParseJSON(fmt.Appendf(nil, json, args...))
	if err != nil {
		t.Fatalf("%v in %s", err, fmt.Sprintf(json, args...))
	}
	return v
}

func message(method string, params cdp.Value) *cdp.Message {
	return &cdp.Message{SessionID: "S", Method: method, Params: params}
}

func remote(id, class, subtype string) cdp.Value {
	return cdp.Object("type", "object", "subtype", subtype, "className", class, "objectId", id)
}

func newTracker(t testing.TB, caps capability.Set) *Tracker {
	var set Set
	set.Add(Release{Client: "made-up", Version: "1"}, madeUp)
	store, err := OpenWith(&set, "")
	if err != nil {
		t.Fatal(err)
	}
	tracker := NewTracker(store, caps)
	tracker.Observe(&cdp.Message{Method: "Target.attachedToTarget", Params: cdp.Object("sessionId", "S")})
	for id, kind := range map[string]Kind{wrappedID: WrappedUtility, inlineID: InlineUtility, injectedID: Injected, resultID: Result} {
		tracker.Expect("S", kind)(cdp.Object("result", remote(id, "Object", "")))
	}
	for id, class := range map[string]string{nodeID: "HTMLElement", scriptID: "HTMLScriptElement", attributeID: "Attr"} {
		tracker.Observe(message("DOM.resolveNode", nil))(cdp.Object("object", remote(id, class, "node")))
	}
	return tracker
}

func ids(list ...string) (arguments []cdp.Value) {
	for _, id := range list {
		arguments = append(arguments, cdp.Object("objectId", id))
	}
	return arguments
}

func evaluate(text string) *cdp.Message {
	return message("Runtime.evaluate", cdp.Object("expression", text, "contextId", 1))
}

func function(text string, arguments ...cdp.Value) *cdp.Message {
	return message("Runtime.callFunctionOn", cdp.Object("functionDeclaration", text, "executionContextId", 1, "arguments", arguments))
}

func inlineCall(utility, values string, handles ...string) *cdp.Message {
	declaration := fmt.Sprintf("%strue, true, %q, %s%s", inlinePrefix, outerText, values, inlineSuffix)
	return message("Runtime.callFunctionOn", cdp.Object("functionDeclaration", declaration, "objectId", utility,
		"arguments", ids(append([]string{utility}, handles...)...)))
}

func wrappedCall(values cdp.Value, handles ...string) *cdp.Message {
	arguments := ids(wrappedID)
	for _, v := range []any{true, true, outerText, values.Len()} {
		arguments = append(arguments, cdp.Object("value", v))
	}
	for v := range values.Items() {
		arguments = append(arguments, cdp.Object("value", v))
	}
	return message("Runtime.callFunctionOn", cdp.Object("functionDeclaration", wrapper, "objectId", wrappedID, "arguments", append(arguments, ids(handles...)...)))
}

// examples are the calls of TestCheck and the seeds of FuzzCheck, with the refusal that each gets.
func examples(t testing.TB) map[string]struct {
	m       *cdp.Message
	refusal string
} {
	inline := func(more string, handles ...string) *cdp.Message {
		return inlineCall(inlineID, fmt.Sprintf(`[{"h":0},["o","functionText",%q,"arg","id"%s]]`, innerText, more), append([]string{injectedID}, handles...)...)
	}
	wrapped := func(more string) *cdp.Message {
		return wrappedCall(parse(t, `[{"h":0},{"o":[{"k":"functionText","v":%q},{"k":"arg","v":"id"}%s],"id":1}]`, innerText, more), injectedID)
	}
	boot := func(options string) *cdp.Message { return evaluate(bootHead + options + bootTail) }
	node := ids(nodeID)[0]
	withParameter := function(readText, node)
	withParameter.Params = withParameter.Params.With("objectGroup", "console")
	return map[string]struct {
		m       *cdp.Message
		refusal string
	}{
		"inline":                        {inline(`,"scope",{"h":1},"x",["a",{"v":"NaN"},{"r":{"p":"a","f":""}}],"y",{"ref":2}`, nodeID), ""},
		"wrapped":                       {wrapped(`,{"k":"x","v":{"a":[1],"id":2}},{"k":"y","v":{"ref":2}}`), ""},
		"function with its comment":     {function(readText+"\n//# sourceURL=pptr:a;b%2Fc\n", node), ""},
		"any number of nodes":           {function(listText, node, node, node, node), ""},
		"a script element, read":        {function(readText, ids(scriptID)...), ""},
		"bootstrap":                     {boot(`{"isUnderTest":false,"frameSeq":3,"customEngines":[]}`), ""},
		"holes":                         {evaluate(`restore({"a":["\ud800"]}, undefined)`), ""},
		"caller script":                 {evaluate("1+1"), "not pinned"},
		"text in another form":          {evaluate(readText), "not pinned"},
		"script after a template":       {boot(`{"isUnderTest":false,"customEngines":[]});alert(1`), "not pinned"},
		"an expression in a hole":       {evaluate(`restore(1+alert(1), undefined)`), "not pinned"},
		"__proto__ in a hole":           {evaluate(`restore({"__proto__":{}}, undefined)`), "__proto__"},
		"custom engines":                {boot(`{"isUnderTest":false,"customEngines":[{"source":"1"}]}`), "selector engine"},
		"escaped user-modify":           {evaluate(`restore(1, "a{-webkit-USER-\\6d odi\\fy:x;user-\\mod\\69 fy:x}")`), "user-modify"},
		"an imported sheet":             {evaluate(`restore(1, "@\\69mport 'x'")`), "@import"},
		"a line separator in a comment": {function(readText+"\n//# sourceURL=a\u2028,alert(1)\n", node), "sourceURL"},
		"unserializableValue":           {function(writeText, node, cdp.Object("unserializableValue", "alert(1)")), "unserializableValue"},
		"two meanings in an argument":   {function(readText, node.With("unserializableValue", "alert(1)")), "shape"},
		"an unknown parameter":          {withParameter, "objectGroup"},
		"a script element, written":     {function(writeText, ids(scriptID)...), "script element"},
		"an attribute node":             {function(readText, ids(attributeID)...), "attribute node"},
		"a handle in place of data":     {function(writeText, node, node), "no handle"},
		"a handle of another kind":      {function(readText, ids(resultID)...), "no handle"},
		"a forged path":                 {inlineCall(inlineID, fmt.Sprintf(`[{"h":0},["o","functionText",%q,"arg","id","",["o","scope",{"h":1}]]]`, innerText), injectedID, nodeID), "no handle"},
		"an unused handle":              {inline("", nodeID), "shape"},
		"the other utility script":      {inlineCall(wrappedID, fmt.Sprintf(`[1,["o","functionText",%q,"arg","id"]]`, innerText)), "no handle"},
		"other nested text":             {inlineCall(inlineID, `[1,["o","functionText","alert","arg","id"]]`), "not pinned"},
		"nested text in an array":       {inlineCall(inlineID, fmt.Sprintf(`[1,["o","functionText",["a",%q],"arg","id"]]`, innerText)), "not pinned"},
		"a repeated key":                {inline(`,"functionText","alert"`), "repeats a key"},
		"a key that is no string":       {wrapped(`,{"k":["functionText"],"v":"alert"}`), "shape"},
		"a __proto__ key":               {wrapped(`,{"k":"__proto__","v":1}`), "__proto__"},
		"a function binding":            {inline(`,"x",{"fn":"a"}`), "kind of value"},
		"two tags":                      {wrapped(`,{"k":"x","v":{"v":"null","h":0}}`), "kind of value"},
		"a cycle":                       {inline(`,"x",{"ref":1}`), "refers to itself"},
		"a name off the list":           {inlineCall(inlineID, fmt.Sprintf(`[1,["o","functionText",%q,"arg","cookie"]]`, innerText)), "common properties"},
		"script after inline values":    {inlineCall(inlineID, `[],alert(1)`), "shape"},
		"the injected script's members": {message("Runtime.getProperties", cdp.Object("objectId", injectedID, "ownProperties", true)), "no handle"},
		"inherited members":             {message("Runtime.getProperties", cdp.Object("objectId", resultID)), "own properties"},
		"the caller's binding":          {message("Runtime.addBinding", cdp.Object("name", "puppeteer_mine")), "own bindings"},
		"the ARIA binding":              {message("Runtime.addBinding", cdp.Object("name", PuppeteerPrefix+AriaBinding)), ""},
		"the blank page":                {message("Fetch.fulfillRequest", blankPage.With("requestId", "1")), ""},
		"the blank page, redirected":    {message("Fetch.fulfillRequest", blankPage.With("requestId", "1").With("responseCode", 302)), "caller markup"},
	}
}

func TestCheck(t *testing.T) {
	for name, example := range examples(t) {
		t.Run(name, func(t *testing.T) {
			_, err := newTracker(t, capability.Default).Check(example.m)
			rejection, rejected := errors.AsType[*Rejection](err)
			if example.refusal == "" && err != nil || example.refusal != "" && (!rejected || !strings.Contains(rejection.Reason, example.refusal)) {
				t.Errorf("got %v, want the refusal %q", err, example.refusal)
			}
		})
	}
}

func TestRejectionNamesTheRemedyButNotTheScript(t *testing.T) {
	_, err := newTracker(t, capability.Default).Check(evaluate("secret()"))
	for _, want := range []string{"unrecognized bounded runtime bootstrap", "--allow javascript:evaluate", "gateway pins add"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q lacks %q", err, want)
		}
	}
	if rejection := err.(*Rejection); rejection.Length != 8 || len(rejection.Digest) != 64 || strings.Contains(fmt.Sprintf("%#v", rejection), "secret") { //nolint:errorlint // Check does not wrap it.
		t.Errorf("got %#v", rejection)
	}
}

func TestWritingNeedsPageWrite(t *testing.T) {
	tracker := newTracker(t, capability.Default&^capability.PageWrite)
	for _, m := range []*cdp.Message{function(writeText, ids(nodeID)...), evaluate(`restore(1, "a{}")`), message("Fetch.fulfillRequest", blankPage.With("requestId", "1"))} {
		if _, err := tracker.Check(m); err == nil || !strings.Contains(err.Error(), "--allow page:write") {
			t.Errorf("%s: got %v", m.Params, err)
		}
	}
	read := function(readText, ids(nodeID)...)
	read.Params = read.Params.With("userGesture", true)
	if _, err := tracker.Check(read); err != nil || read.Params.Get("userGesture") != nil {
		t.Errorf("got %s, %v", read.Params, err)
	}
}

func TestComponentSelectorsNeedStorageRead(t *testing.T) {
	tracker := newTracker(t, capability.Default&^capability.StorageRead)
	for engine, refused := range map[string]bool{"css": false, "_react": true, "_vue": true} {
		_, err := tracker.Check(inlineCall(inlineID, fmt.Sprintf(`[1,["o","functionText",%q,"arg","id","parts",["a",["o","name",%q]]]]`, innerText, engine)))
		if strings.Contains(fmt.Sprint(err), "--allow storage:read") != refused || !refused && err != nil {
			t.Errorf("%s: got %v", engine, err)
		}
	}
}

func TestTextsAreRebuilt(t *testing.T) {
	for sent, want := range map[*cdp.Message]string{
		function(readText+"\n//# sourceURL=pptr:%2Fhome\n", ids(nodeID)...): readText,
		evaluate("restore( [1.0,\n\"\\u0061\"], undefined)"):                `restore([1,"a"], undefined)`,
	} {
		_, err := newTracker(t, capability.Default).Check(sent)
		if got := sent.Params.Get(carriers[sent.Method].textKey).Text(); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
