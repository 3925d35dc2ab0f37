package pins

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

// FuzzCheck reads whatever Check lets through as the page would, with none of
// this package's decoders, and requires pinned text and plain data.
func FuzzCheck(f *testing.F) {
	for _, example := range examples(f) {
		if CarriesScript(example.m.Method) {
			f.Add(example.m.Method == "Runtime.evaluate", example.m.Params.String())
		}
	}
	tracker := newTracker(f, capability.Default)
	f.Fuzz(func(t *testing.T, isEvaluate bool, sent string) {
		params, err := cdp.ParseJSON([]byte(sent))
		m := message(map[bool]string{true: "Runtime.evaluate", false: "Runtime.callFunctionOn"}[isEvaluate], params)
		if err != nil {
			return
		}
		if _, err := tracker.Check(m); err != nil {
			return
		}
		var got map[string]any
		if err := json.Unmarshal(m.Params.AppendJSON(nil), &got); err != nil {
			t.Fatal(err)
		}
		if fault := faultIn(got); fault != "" {
			t.Errorf("%s in %s", fault, m.Params)
		}
		rebuilt := m.Params.String()
		if _, err := tracker.Check(m); err != nil || m.Params.String() != rebuilt {
			t.Errorf("%s is rebuilt again as %s, %v", rebuilt, m.Params, err)
		}
	})
}

var (
	pinnedExpression = regexp.MustCompile(`^(?:new Injected\((.*)\);|restore\((.*?)(?:, undefined)?\))$`)
	inlineValues     = regexp.MustCompile(`^\(utilityScript, \.\.\.handles\) => utilityScript\.evaluate\((?:(?:true|false|undefined), ){2}(.*), handles\)$`)
)

func faultIn(params map[string]any) string {
	if expression, ok := params["expression"].(string); ok {
		holes := pinnedExpression.FindStringSubmatch(expression)
		if holes == nil {
			return "unpinned text"
		}
		literals := holes[1] + holes[2]
		if rest, ok := strings.CutPrefix(literals, undefined); ok {
			literals = "null" + rest
		}
		if !json.Valid([]byte("["+literals+"]")) || strings.Contains(literals, `{"__proto__":`) {
			return "more than data in a hole"
		}
		return ""
	}
	arguments, _ := params["arguments"].([]any)
	var values, handles []any
	for _, argument := range arguments {
		fields := argument.(map[string]any)
		if text, ok := fields["unserializableValue"]; ok && !strings.Contains(" NaN Infinity -Infinity -0 ", fmt.Sprint(" ", text, " ")) {
			return "script as an argument"
		}
		if id, ok := fields["objectId"]; ok {
			handles = append(handles, handleID(id.(string)))
		} else {
			values = append(values, fields["value"])
		}
	}
	switch declaration := params["functionDeclaration"].(string); declaration {
	case readText, writeText, listText:
		return ""
	case wrapper:
		return faultInUtilityCall(values[2], values[4:], handles[1:])
	default:
		literals := inlineValues.FindStringSubmatch(declaration)
		if literals == nil || json.Unmarshal([]byte("["+literals[1]+"]"), &values) != nil || len(values) != 2 {
			return "unpinned text"
		}
		return faultInUtilityCall(values[0], values[1].([]any), handles[1:])
	}
}

type handleID string

func faultInUtilityCall(text any, values, handles []any) string {
	if text != outerText || len(values) < 2 {
		return "unpinned text"
	}
	call, _ := revive(values[1], handles).(map[string]any)
	if name, isName := call["arg"].(string); call["functionText"] != innerText || isName && !readable(name) {
		return "unpinned nested text or name"
	}
	for key, value := range call {
		if id, isHandle := value.(handleID); isHandle && (key != "scope" || id != nodeID && id != scriptID) {
			return "a handle out of place"
		}
	}
	return ""
}

// revive follows Playwright's parsers: keys are coerced to strings, and the last one wins.
func revive(v any, handles []any) any {
	object := map[string]any{}
	switch v := v.(type) {
	case []any:
		for i := 1; v[0] == "o" && i+1 < len(v); i += 2 {
			object[strings.Trim(fmt.Sprint(v[i]), "[]")] = revive(v[i+1], handles)
		}
	case map[string]any:
		if index, ok := v["h"].(float64); ok {
			return handles[int(index)]
		}
		entries, _ := v["o"].([]any)
		for _, entry := range entries {
			fields := entry.(map[string]any)
			object[strings.Trim(fmt.Sprint(fields["k"]), "[]")] = revive(fields["v"], handles)
		}
	default:
		return v
	}
	return object
}

// FuzzParseSet requires that no pin file, however damaged, makes the store panic.
func FuzzParseSet(f *testing.F) {
	var set Set
	set.Add(Release{Client: "made-up", Version: "1"}, madeUp)
	f.Add(set.Encode())
	f.Fuzz(func(t *testing.T, file []byte) {
		set, err := ParseSet(file)
		if err != nil {
			return
		}
		if store, err := OpenWith(set, ""); err == nil {
			if _, err := NewTracker(store, capability.All).Check(evaluate("1+1")); err == nil {
				t.Error("a damaged file pins caller script")
			}
		}
	})
}
