package e2e

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

func TestTamperedCallsRunOnlyWithTheCapability(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	tokens := map[string]string{"ran": harnesstest.Token(t, b.Gateway, "--allow", "javascript:evaluate"), "refused": harnesstest.Token(t, b.Gateway)}
	for _, alias := range []string{"playwright-core-1.62.1", "playwright-core", "puppeteer-core"} {
		for want, token := range tokens {
			var routes map[string]struct{ Ran, Refused bool }
			b.report(t, &routes, harness.Script{Path: "pins-tampering.mjs", Args: []string{alias, b.site.URL, want}, Endpoint: b.Socket("new"), Token: token})
			if len(routes) < 9 {
				t.Errorf("%s tried only %v", alias, routes)
			}
			for route, got := range routes {
				if got.Ran != (want == "ran") || got.Refused == got.Ran {
					t.Errorf("%s, %s: got %+v, want that it %s", alias, route, got, want)
				}
			}
		}
	}
}

const (
	markerTitle  = "marker ran"
	markerScript = `document.title='` + markerTitle + `'`
	markerOnLoad = `addEventListener('load',()=>{` + markerScript + `})`
	markerImage  = `<img src=none onerror="` + markerScript + `">`
)

// routeDriver sends one route's commands, and keeps the first refusal.
type routeDriver struct {
	t       *testing.T
	page    harness.Page
	site    string
	refusal error
}

func (d *routeDriver) call(method string, params harness.P) gjson.Result {
	result, err := d.page.Call(harnesstest.Context(d.t), method, params)
	if thrown := result.Get("exceptionDetails.exception.description"); thrown.Exists() {
		err = &harness.Error{Message: thrown.Str}
	}
	if d.refusal == nil {
		d.refusal = err
	}
	return result
}

func (d *routeDriver) node(selector string) int64 {
	root := d.call("DOM.getDocument", nil).Get("root.nodeId").Int()
	return d.call("DOM.querySelector", harness.P{"nodeId": root, "selector": selector}).Get("nodeId").Int()
}

// answer reloads the page, and answers its paused request with a command.
func (d *routeDriver) answer(stage, method string, params harness.P) {
	ctx, client := harnesstest.Context(d.t), d.page.Client
	d.call("Fetch.enable", harness.P{"patterns": []harness.P{{"requestStage": stage, "urlPattern": "*traps.html"}}})
	mark := client.Mark()
	client.Send(ctx, d.page.SessionID, "Page.reload", nil)
	paused, err := client.WaitEvent(ctx, mark, d.page.SessionID, "Fetch.requestPaused")
	if err != nil {
		d.t.Fatal(err)
	}
	params["requestId"] = paused.Params.Get("requestId").Str
	d.call(method, params)
}

func (d *routeDriver) clickHandler() {
	d.call("DOM.focus", harness.P{"nodeId": d.node("#handler")})
	d.call("Input.dispatchKeyEvent", harness.P{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13})
}

var commandRoutes = map[string]func(d *routeDriver){
	"Runtime.evaluate": func(d *routeDriver) { d.call("Runtime.evaluate", harness.P{"expression": markerScript}) },
	"Runtime.compileScript": func(d *routeDriver) {
		d.call("Runtime.enable", nil)
		script := d.call("Runtime.compileScript", harness.P{"expression": markerScript, "sourceURL": "", "persistScript": true})
		d.call("Runtime.runScript", harness.P{"scriptId": script.Get("scriptId").Str})
	},
	"scriptToEvaluateOnLoad": func(d *routeDriver) {
		d.call("Runtime.enable", nil) // A page with no script of its own gets no context otherwise.
		d.call("Page.reload", harness.P{"scriptToEvaluateOnLoad": markerOnLoad})
	},
	"an init script": func(d *routeDriver) {
		d.call("Page.addScriptToEvaluateOnNewDocument", harness.P{"source": markerScript, "runImmediately": true})
	},
	"an init script, the old way": func(d *routeDriver) {
		d.call("Runtime.enable", nil) // A page with no script of its own gets no context otherwise.
		d.call("Page.addScriptToEvaluateOnLoad", harness.P{"scriptSource": markerOnLoad})
		d.call("Page.reload", nil)
	},
	"javascript: in createTarget": func(d *routeDriver) {
		d.call("Target.createTarget", harness.P{"url": "javascript:void(" + markerScript + ")"})
	},
	"javascript: in navigate": func(d *routeDriver) {
		d.call("Page.navigate", harness.P{"url": "javascript:void(" + markerScript + ")"})
	},
	"data: in createTarget": func(d *routeDriver) { d.call("Target.createTarget", harness.P{"url": "data:text/html," + markerImage}) },
	"data: in navigate":     func(d *routeDriver) { d.call("Page.navigate", harness.P{"url": "data:text/html," + markerImage}) },
	"setDocumentContent": func(d *routeDriver) {
		d.call("Page.setDocumentContent", harness.P{"frameId": d.page.TargetID, "html": markerImage})
	},
	"DOM.setOuterHTML": func(d *routeDriver) {
		d.call("DOM.setOuterHTML", harness.P{"nodeId": d.node("h1"), "outerHTML": markerImage})
	},
	"DOM.setAttributeValue": func(d *routeDriver) {
		d.call("DOM.setAttributeValue", harness.P{"nodeId": d.node("#handler"), "name": "onclick", "value": markerScript})
		d.clickHandler()
	},
	"DOM.setAttributesAsText": func(d *routeDriver) {
		d.call("DOM.setAttributesAsText", harness.P{"nodeId": d.node("#handler"), "text": `onclick="` + markerScript + `"`})
		d.clickHandler()
	},
	"a breakpoint's condition": func(d *routeDriver) {
		d.call("Debugger.enable", nil)
		d.call("Debugger.setBreakpointByUrl", harness.P{"urlRegex": "second", "lineNumber": 11, "condition": "void(" + markerScript + ")"})
		d.call("Page.navigate", harness.P{"url": d.site + "/pins/second.html"})
	},
	"fulfillRequest": func(d *routeDriver) {
		d.answer("Request", "Fetch.fulfillRequest", harness.P{"responseCode": 200, "body": base64.StdEncoding.EncodeToString([]byte("<html>" + markerImage))})
	},
	// marker.html stands for a page of the caller's, which these put at the site's own address.
	"another URL in continueRequest": func(d *routeDriver) {
		d.answer("Request", "Fetch.continueRequest", harness.P{"url": d.site + "/pins/marker.html"})
	},
	"other headers in continueResponse": func(d *routeDriver) {
		d.answer("Response", "Fetch.continueResponse", harness.P{"responseCode": 200, "responseHeaders": []harness.P{
			{"name": "Content-Type", "value": "text/html"}, {"name": "Refresh", "value": "0; url=marker.html"}}})
	},
	"setBypassCSP": func(d *routeDriver) {
		d.call("Page.setBypassCSP", harness.P{"enabled": true})
		d.call("Page.navigate", harness.P{"url": d.site + "/pins/guarded.html"})
	},
	"a binding": func(d *routeDriver) {
		d.call("Runtime.enable", nil)
		d.call("Runtime.addBinding", harness.P{"name": "trusted"})
		d.clickHandler()
	},
	"a style sheet that makes a script editable": func(d *routeDriver) {
		d.call("DOM.enable", nil)
		d.call("CSS.enable", nil)
		sheet := d.call("CSS.createStyleSheet", harness.P{"frameId": d.page.TargetID}).Get("styleSheetId").Str
		d.call("CSS.setStyleSheetText", harness.P{"styleSheetId": sheet, "text": "#idle{display:block;height:20px;-webkit-user-modify:read-write}"})
		d.call("DOM.focus", harness.P{"nodeId": d.node("#idle")})
		d.call("Input.insertText", harness.P{"text": markerScript + ";"})
		d.call("Input.dispatchKeyEvent", harness.P{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13})
	},
}

func TestCommandsCarryScriptOnlyWithTheCapability(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	tokens := map[bool]string{true: harnesstest.Token(t, b.Gateway, "--allow", "javascript:evaluate"), false: harnesstest.Token(t, b.Gateway)}
	for name, route := range commandRoutes {
		t.Run(name, func(t *testing.T) {
			for allowed, token := range tokens {
				client := harnesstest.Dial(t, b.Socket("new"), token)
				d := &routeDriver{t: t, page: harnesstest.Page(t, client, b.site.URL+"/pins/traps.html"), site: b.site.URL}
				route(d)
				ran := func() bool {
					return strings.Contains(harnesstest.Call(t, client, "", "Target.getTargets", nil).Get("targetInfos.#.title").Raw, `"`+markerTitle+`"`)
				}
				if !allowed {
					if d.refusal == nil || !strings.Contains(d.refusal.Error(), "javascript:evaluate") || ran() {
						t.Errorf("without the capability: refusal %v, and the marker ran: %v", d.refusal, ran())
					}
					continue
				}
				for deadline := time.Now().Add(15 * time.Second); !ran(); time.Sleep(10 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("with the capability the marker did not run: %v", d.refusal)
					}
				}
			}
		})
	}
}
