package groups

import (
	"encoding/json"
	"fmt"
	"strings"

	"cdpgateway/cmd/smoke/suite"
)

func protocol() *suite.Group {
	g := &suite.Group{Name: "protocol", About: "Envelopes, errors, awaited promises, and values that must arrive unchanged"}
	envelopeCases(g)
	valueCases(g)
	g.Add("the version facts are those of discovery", func(t *T) {
		page := t.Page("")
		version := page.Browser().Call("Browser.getVersion")
		t.Equal(version.Get("protocolVersion"), "1.3")
		t.Equal(page.Eval("navigator.userAgent"), version.Get("userAgent"))
		t.Equal(page.Call("Browser.getVersion"), version)
	})
	g.Add("a page lists its domains", func(t *T) {
		t.Contains(t.Page("").Call("Schema.getDomains").Get("domains.#.name").Raw, `"Runtime"`)
	})
	g.Add("an awaited promise does not hold up later commands", func(t *T) {
		page := t.Page("")
		slow := page.Send("Runtime.evaluate", "expression", "new Promise(resolve => window.finish = resolve)", "awaitPromise", true)
		t.Equal(page.Eval("1 + 1"), 2)
		page.Eval("finish('late')")
		t.Equal(slow.Result().Get("result.value"), "late")
	})
	g.Add("a rejection and a throw are results with exception details", func(t *T) {
		page := t.Page("")
		for _, expression := range []string{"Promise.reject(new RangeError('no'))", "throw new RangeError('no')"} {
			result := page.Call("Runtime.evaluate", "expression", expression, "awaitPromise", true)
			t.Equal(result.Get("exceptionDetails.exception.className"), "RangeError")
		}
	})
	g.Add("a promise handle can be awaited later", func(t *T) {
		page := t.Page("")
		promise := page.Call("Runtime.evaluate", "expression", "Promise.resolve({a: [1]})").Get("result.objectId")
		t.Equal(page.Call("Runtime.awaitPromise", "promiseObjectId", promise, "returnByValue", true).Get("result.value"), P{"a": []int{1}})
	})
	g.Add("a navigation fails the promise that it leaves behind", func(t *T) {
		page := t.Page(pageOne)
		never := page.Send("Runtime.evaluate", "expression", "window.kept = new Promise(() => {})", "awaitPromise", true)
		page.Eval("0")
		page.Load(t.URL(pageTwo))
		t.Equal(never.Message().Error.Get("code"), suite.ServerError)
	})
	g.Add("handles can be inspected, passed and released", func(t *T) {
		page := t.Page("")
		object := page.Call("Runtime.evaluate", "expression", "({n: 20})").Get("result.objectId")
		t.Equal(page.Call("Runtime.getProperties", "objectId", object, "ownProperties", true).Get("result.0.[name,value.value]"), []any{"n", 20})
		call := []any{"objectId", object, "functionDeclaration", "function (other, k) { return this.n + other.n + k }", "arguments", []P{{"objectId": object}, {"value": 2}}}
		t.Equal(page.Call("Runtime.callFunctionOn", call...).Get("result.value"), 42)
		page.Call("Runtime.releaseObject", "objectId", object)
		t.Equal(page.Fails(suite.ServerError, "Runtime.callFunctionOn", call...), "Could not find object with given id")
	})
	g.Add("events that a command causes come before its reply", func(t *T) {
		page := t.Page("")
		page.Call("Runtime.enable")
		t.Equal(len(page.Events("Runtime.executionContextCreated")), 1)
		page.Call("Runtime.addBinding", "name", "report")
		page.Eval("report('ping')")
		t.Equal(len(page.Events("Runtime.bindingCalled", "name", "report", "payload", "ping")), 1)
	})
	g.Add("an isolated world shares the document and not the globals", func(t *T) {
		page := t.Page(scriptPage)
		world := page.Call("Page.createIsolatedWorld", "frameId", page.TargetID, "worldName", "side").Get("executionContextId")
		t.Equal(page.Call("Runtime.evaluate", "expression", "document.title + typeof sum", "contextId", world).Get("result.value"), "Scriptundefined")
	})
	g.Add("6,000 pipelined commands are answered in order", func(t *T) {
		page := t.Page("")
		var sent []suite.Pending
		for i := range 6000 {
			sent = append(sent, page.Send("Runtime.evaluate", "expression", fmt.Sprint("window.count = (window.count ?? 0) + 1 // ", i)))
		}
		last := -1
		for i, pending := range sent {
			reply := pending.Message()
			t.Check(reply.Result.Get("result.value").Int() == int64(i+1) && reply.Index > last, "command %d got %s", i, reply.Raw)
			last = reply.Index
		}
	})
	return g
}

func envelopeCases(g *suite.Group) {
	for _, c := range []struct {
		name, text string
		code       int
		id         int // 0: the reply need not carry one
	}{
		{"text that is not JSON", `{"id":1,`, suite.BadJSON, 0},
		{"text after the message", `{"id":1,"method":"Browser.getVersion"} x`, suite.BadJSON, 0},
		{"no id", `{"method":"Browser.getVersion"}`, suite.BadEnvelope, 0},
		{"an id that is a string", `{"id":"1","method":"Browser.getVersion"}`, suite.BadEnvelope, 0},
		{"an id with a fraction", `{"id":1.5,"method":"Browser.getVersion"}`, suite.BadEnvelope, 0},
		{"no method", `{"id":7}`, suite.BadEnvelope, 7},
		{"a method that is a number", `{"id":7,"method":3}`, suite.BadEnvelope, 7},
		{"a session id that is a number", `{"id":7,"method":"Browser.getVersion","sessionId":3}`, suite.BadEnvelope, 7},
		{"parameters that are a string", `{"id":7,"method":"Browser.getVersion","params":"x"}`, suite.BadEnvelope, 7},
		{"an unknown envelope key", `{"id":7,"method":"Browser.getVersion","extra":1}`, suite.BadEnvelope, 7},
		{"an unknown domain", `{"id":7,"method":"Nothing.here"}`, suite.NoSuchMethod, 7},
		{"a method in the wrong case", `{"id":7,"method":"browser.getversion"}`, suite.NoSuchMethod, 7},
		{"a page method on the browser session", `{"id":7,"method":"Page.enable"}`, suite.NoSuchMethod, 7},
		{"a missing parameter", `{"id":7,"method":"Target.closeTarget"}`, suite.BadParams, 7},
		{"a parameter of the wrong type", `{"id":7,"method":"Target.closeTarget","params":{"targetId":5}}`, suite.BadParams, 7},
		{"a parameter in the wrong case", `{"id":7,"method":"Target.createTarget","params":{"URL":"about:blank"}}`, suite.BadParams, 7},
		{"an unknown CDP session", `{"id":7,"method":"Page.enable","sessionId":"` + missingID + `"}`, suite.NoSuchSession, 7},
	} {
		g.Add(fmt.Sprintf("%s gets error %d and the socket lives", c.name, c.code), func(t *T) {
			b := t.Connect()
			reply := b.Raw(c.text)
			t.Equal(reply.Error.Get("code"), c.code)
			t.Check(c.id == 0 || reply.ID == c.id, "the id is lost: %s", reply.Raw)
			b.Call("Browser.getVersion")
		})
	}
	for _, c := range []struct{ name, text, id string }{
		{"the id 0", `{"id":0,"method":"Target.getTargets"}`, "0"},
		{"a negative id", `{"id":-5,"method":"Target.getTargets"}`, "-5"},
		{"the largest id", `{"id":2147483647,"method":"Target.getTargets"}`, "2147483647"},
		{"null parameters", `{"id":3,"method":"Target.getTargets","params":null}`, "3"},
		{"an empty session id", `{"id":3,"method":"Target.getTargets","sessionId":""}`, "3"},
		{"an unknown parameter", `{"id":3,"method":"Target.getTargets","params":{"unheardOf":[{}]}}`, "3"},
		{"keys in any order, escaped and spaced", " {\n\t\"params\" : { } , \"m\\u0065thod\" : \"Target.\\u0067etTargets\" , \"id\" : 3 } ", "3"},
	} {
		g.Add("a command with "+c.name+" is answered", func(t *T) {
			reply := t.Connect().Raw(c.text)
			t.Check(reply.Result.Get("targetInfos").IsArray(), "got %.300s", reply.Raw)
			t.Contains(reply.Raw, `"id":`+c.id+`,`)
		})
	}
	g.Add("errors on a page session carry its id and Chromium's words", func(t *T) {
		page := t.Page("")
		t.Contains(page.Fails(suite.NoSuchMethod, "Page.nothing"), "'Page.nothing' wasn't found")
		reply := page.Send("Runtime.evaluate", "expression", 5).Message()
		t.Equal(reply.Error.Get("[code,message]"), []any{suite.BadParams, "Invalid parameters"})
		t.Contains(reply.Error.Get("data").Str, "params.expression")
	})
	g.Add("one id may be in flight on two CDP sessions", func(t *T) {
		first := t.Page("")
		second := first.Browser().NewPage("")
		slow := first.Send("Runtime.evaluate", "expression", "new Promise(resolve => window.finish = resolve)", "awaitPromise", true)
		first.Eval("0")
		// The client's own table knows ids alone, so this reply lands in slow.
		text := fmt.Sprintf(`{"id":%d,"sessionId":%q,"method":"Runtime.evaluate","params":{"expression":"'second'"}}`, slow.ID, second.ID)
		reply := second.Raw(text)
		t.Equal([]any{reply.SessionID, reply.Result.Get("result.value")}, []any{second.ID, "second"})
		reply = first.Raw(fmt.Sprintf(`{"id":900,"sessionId":%q,"method":"Runtime.evaluate","params":{"expression":"finish('first')"}}`, first.ID))
		t.Equal(reply.SessionID, first.ID)
		first.Eval("0")
		var values []string
		for _, m := range first.Client().Messages() {
			if m.ID == slow.ID {
				values = append(values, m.Result.Get("result.value").Str)
			}
		}
		t.Equal(values, []string{"second", "first"})
	})
}

func valueCases(g *suite.Group) {
	echo := func(page *Session, function, argument string) Value {
		global := page.Call("Runtime.evaluate", "expression", "globalThis").Get("result.objectId")
		return page.Call("Runtime.callFunctionOn", "objectId", global, "functionDeclaration", function, "returnByValue", true,
			"arguments", []P{{"value": json.RawMessage(argument)}}).Get("result.value")
	}
	for _, c := range [][2]string{
		{"integers at the edges of 32 bits", `[0,-1,23,24,255,256,65535,65536,2147483647,2147483648,-2147483648,-2147483649,9007199254740991]`},
		{"fractions and exponents", `[0.1,-1.5,1e21,1e-7,1.7976931348623157e308,2.2250738585072014e-308,123456789.12345679]`},
		{"escapes and control characters", `"\"\\/\b\f\n\r\t\u0000\u001f\u007f\u2028\u2029"`},
		{"text in many scripts", `{"ключ":"é ß 漢字 😀 \ud83d\ude00"}`},
		{"empty and nested containers", `{"":[],"a":{},"b":[[],[{}],null,true,false,""]}`},
		{"values nested 150 deep", strings.Repeat("[", 150) + strings.Repeat("]", 150)},
	} {
		g.Add(c[0]+" come back unchanged", func(t *T) { t.Equal(echo(t.Page(""), "x => x", c[1]), json.RawMessage(c[1])) })
	}
	g.Add("a lone surrogate survives both ways", func(t *T) {
		page := t.Page("")
		t.Equal(echo(page, "s => [...s].map(c => c.charCodeAt(0))", `"a\ud800b\udfff"`), []int{'a', 0xd800, 'b', 0xdfff})
		t.Equal(strings.ToLower(page.Eval(`"a\ud800"`).Raw), `"a\ud800"`)
	})
	g.Add("numbers that JSON cannot hold are named", func(t *T) {
		page := t.Page("")
		for _, number := range []string{"NaN", "Infinity", "-Infinity", "-0", "12345678901234567890n"} {
			t.Equal(page.Call("Runtime.evaluate", "expression", number).Get("result.unserializableValue"), number)
		}
		t.Equal(page.Eval("[NaN, 1 / 0]"), []any{nil, nil})
	})
	g.Add("a 5 MB string passes whole, both ways", func(t *T) {
		text := strings.Repeat("0123456é\n", 500_000)
		argument, err := json.Marshal(text)
		t.Must(err)
		t.Check(echo(t.Page(""), "x => x", string(argument)).Str == text, "the string changed")
	})
}
