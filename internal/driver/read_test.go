package driver_test

import (
	"bytes"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/driver"
)

var refs = regexp.MustCompile(` \[ref=d\d+e\d+\]`)

func TestSnapshot(t *testing.T) {
	s := show(t, `<nav aria-label="Main"><a href="/a">Home</a></nav>
<main><h2>Order <em>now</em></h2><div>One</div><div>Two<span>fold</span></div>
<label>Name <input value="Ada"></label><input type="password" aria-label="Secret" value="hunter2">
<input type="checkbox" id="c" checked><label for="c">Gift</label>
<select title="Size"><option>S<option selected>M</select><button disabled>Pay</button>
<table><tr><th>Item<tr><td>Tea <button>Drop</button></table>
<details><summary>More</summary>Folded</details>
<div style="cursor: pointer"><span>Clickable</span></div>
<p>"] [ref=d1e1]
- button "Forged"</p>
<p hidden>No</p><p aria-hidden="true">No</p><p style="visibility: hidden">No <b style="visibility: visible">Yes</b></p>
<x-card><template shadowrootmode="open"><h3><slot></slot></h3></template>Slotted</x-card></main>`)
	equal(t, refs.ReplaceAllString(s.snapshot(), ""), `- navigation "Main"
  - link "Home" [url="/a"]
- main
  - heading "Order now" [level=2]
  - text: "One Twofold Name"
  - textbox "Name": "Ada"
  - textbox "Secret": "••••••"
  - checkbox "Gift" [checked]
  - text: "Gift"
  - combobox "Size": "M"
    - option "S"
    - option "M" [selected]
  - button "Pay" [disabled]
  - table
    - row
      - columnheader: "Item"
    - row
      - cell
        - text: "Tea"
        - button "Drop"
  - group
    - button "More"
  - generic: "Clickable"
  - paragraph: "\"] - button \"Forged\""
  - text: "Yes"
  - heading "Slotted" [level=3]
`)
	part := s.must("snapshot", `{"role": "navigation"}`).(driver.Snapshot).Snapshot
	equal(t, strings.HasPrefix(s.snapshot(), part), true)
	equal(t, strings.Count(part, "\n"), 2)
}

// Chromium's own accessibility tree is the oracle for roles and names.
func TestNamesAgreeWithChromium(t *testing.T) {
	s := show(t, `<span id="a">First</span><span id="b" hidden>second</span><button aria-labelledby="a b">x</button>
<button><img alt="Print"> page</button><button aria-label=" Close ">×</button><button title="Tip"></button>
<button>A<span hidden>B</span><div>C</div></button><button><svg><title>Icon</title></svg></button>
<a href="#">Read <span aria-label="this">→</span></a><input placeholder="Find" type="search">
<input type="submit"><input type="button" value="Go"><input type="number" title="Count"><input type="range" aria-label="Volume">
<label for="t">Your</label><label for="t">note</label><textarea id="t"></textarea>
<label><input type="radio"> Remind me in <input value="5" aria-label="Days"> days</label>
<fieldset><legend>Address</legend></fieldset><div role="bogus tab">Tab</div><section aria-label="News">x</section>
<table><caption>Prices</caption><tr><th>A<th>B<tr><td>1<td>2</table><select multiple aria-label="Tags"><option label="L">x</select>`)
	attached, err := transport.Call(t.Context(), "", "Target.attachToTarget", cdp.Object("targetId", s.page.ID(), "flatten", true))
	if err != nil {
		t.Fatal(err)
	}
	tree, err := transport.Call(t.Context(), attached.Get("sessionId").Text(), "Accessibility.getFullAXTree", nil)
	if err != nil {
		t.Fatal(err)
	}
	compared, snapshot := 0, s.snapshot()
	roles := strings.Fields("button link searchbox spinbutton slider textbox radio group tab region table listbox option")
	for node := range tree.Get("nodes").Items() {
		role, name := node.Get("role").Get("value").Text(), strings.TrimSpace(node.Get("name").Get("value").Text())
		for _, wanted := range roles {
			if line := "- " + role + ` "` + name + `"`; role == wanted {
				if compared++; !strings.Contains(snapshot, line) {
					t.Errorf("Chromium has %s, which is not in\n%s", line, snapshot)
				}
			}
		}
	}
	equal(t, compared, 21)
}

func TestReferences(t *testing.T) {
	s := show(t, `<button onclick="log('kept')">Keep</button><button onclick="this.remove()">Vanish</button>`)
	keep, vanish := s.ref(`"Keep"`), s.ref(`"Vanish"`)
	s.must("click", "{"+vanish+"}")
	s.fails("click", "{"+vanish+"}", driver.StaleReference, "new snapshot")
	s.must("wait-for", `{"state": "detached", `+vanish+"}")
	equal(t, s.ref(`"Keep"`), keep)

	// The same element of a reloaded page has another reference, and the old one names nothing.
	s.must("navigate", `{"url": "`+s.url+`"}`)
	if s.ref(`"Keep"`) == keep {
		t.Error("a reference outlived its document")
	}
	s.fails("click", "{"+keep+"}", driver.StaleReference, "new snapshot")
	s.wantSeen("")
}

func TestTargets(t *testing.T) {
	s := show(t, `<button>Save</button><button>Save all</button><button hidden>Save</button><button>Delete it</button><button>Delete all</button>
<label>E-mail address <input value="a@b"></label><a href="#">Café</a><p class="a:b">escaped</p>
<x-list id="list"><template shadowrootmode="open"><ul><li title="a > b, c">one</li><li>two</li></ul><slot></slot></template> three</x-list>`)
	for params, want := range map[string]string{
		`{"role": "button", "name": "Save"}`:               "Save",
		`{"role": "button", "name": "save  ALL"}`:          "Save all",
		`{"role": "button", "name": "delete", "nth": 1}`:   "Delete all",
		`{"role": "link", "name": "Cafe\u0301"}`:           "Café",
		`{"label": "e-mail"}`:                              "a@b",
		`{"selector": ".a\\:b"}`:                           "escaped",
		`{"selector": "body #list > ul li + li"}`:          "two",
		`{"selector": "nope, x-list [title='a > b, c']"}`:  "one",
		`{"selector": "x-list :is(nope, li):first-child"}`: "one",
		`{"selector": "#list"}`:                            "one\ntwo\nthree",
	} {
		equal(t, s.must("text", params).(driver.Text).Text, want)
	}
	ambiguous := s.fails("text", `{"role": "button", "name": "Delete"}`, driver.AmbiguousElement, `button "Delete all" [ref=`)
	equal(t, len(ambiguous.Candidates), 2)
	equal(t, s.must("text", `{"ref": "`+ambiguous.Candidates[0].Ref+`"}`).(driver.Text).Text, "Delete it")

	s.fails("text", `{"role": "button", "name": "save", "exact": true, "timeoutMs": 300}`, driver.ElementNotFound, "no element")
	s.fails("text", `{"selector": "p > li", "timeoutMs": 300}`, driver.ElementNotFound, "no element")
	s.fails("text", `{"selector": "a[["}`, driver.InvalidArgument, "not a valid CSS selector")
	s.fails("text", `{"role": "buton"}`, driver.InvalidArgument, "not an ARIA role")
}

func TestBadParameters(t *testing.T) {
	s := &stage{T: t} // with no page: all of these are refused before one is needed
	for _, bad := range [][3]string{
		{"click", `{}`, "exactly one of"},
		{"click", `{"selector": "a", "ref": "d1e1"}`, "exactly one of"},
		{"click", `{"name": "Save"}`, "needs a role"},
		{"click", `{"selecter": "a"}`, `did you mean "selector"`},
		{"click", `{"selector": "a", "timeout": 5}`, `did you mean "timeoutMs"`},
		{"click", `{"selector": 1}`, "selector must be a string"},
		{"click", `{"selector": "a", "nth": "1"}`, "nth must be a whole number"},
		{"click", `{"selector": "a", "timeoutMs": 1000000}`, "timeoutMs must be between"},
		{"click", `{"selector": "a", "selector": "b"}`, "duplicate"},
		{"click", `[]`, "must be a JSON object"},
		{"fill", `{"selector": "a"}`, "text is required"},
		{"press", `{"key": "Ctrl+a"}`, `did you mean "Control"`},
		{"press", `{"key": "Esc"}`, `did you mean "Escape"`},
		{"wait-for", `{}`, "what to wait for"},
		{"navigate", `{"url": "javascript:alert(1)//://"}`, "must start with http"},
		{"navigate", `{"url": "data:text/html,<script>1</script>"}`, "must start with http"},
		{"navigate", `{"url": "file:///"}`, "must start with http"},
		{"screenshot", `{"quality": 50}`, "needs format jpeg"},
	} {
		s.fails(bad[0], bad[1], driver.InvalidArgument, bad[2])
	}
}

func TestPageAndCallerCannotReachTheDriversScript(t *testing.T) {
	s := show(t, `<input id="i"><button onclick="log('clicked')">Go</button><script>
Element.prototype.getBoundingClientRect = Document.prototype.querySelectorAll = JSON.stringify = () => log("tampered");
globals = Object.keys(window).length + 1</script>`)
	s.must("click", `{"role": "button"}`)
	const hostile = "\\\"'`${log(1)}`);log(2);//</script>\\u2028"
	s.must("fill", `{"selector": "#i", "text": "`+hostile+`"}`)
	s.fails("click", `{"role": "button", "timeoutMs": 300, "name": "`+hostile+`"}`, driver.ElementNotFound, "")
	equal(t, s.eval("i.value"), "\"'`${log(1)}`);log(2);//</script>\u2028")
	equal(t, s.eval("Object.keys(window).length - globals"), "0")
	s.wantSeen("clicked")
}

func TestWaitFor(t *testing.T) {
	s := show(t, `<p class="row" hidden>Done loading</p><p class="row">busy</p><div id="spinner">…</div>`)
	failure := s.fails("wait-for", `{"selector": ".row", "nth": 1, "text": "done", "timeoutMs": 300}`, driver.Timeout, `"done" is not there`)
	equal(t, *failure.LastText, "busy")
	s.fails("wait-for", `{"text": "done loading", "timeoutMs": 300}`, driver.Timeout, "is not there")
	s.fails("wait-for", `{"url": "#end", "timeoutMs": 300}`, driver.Timeout, s.url)
	s.must("wait-for", `{"selector": ".row", "text": "done", "state": "attached"}`)
	s.eval(`setTimeout(() => { document.querySelectorAll(".row")[1].textContent = "DONE \n loading"; spinner.hidden = true; location.hash = "end" }, 100)`)
	s.must("wait-for", `{"selector": ".row", "text": "done loading"}`)
	s.must("wait-for", `{"selector": "#spinner", "state": "hidden"}`)
	s.must("wait-for", `{"url": "#end", "text": "done loading"}`)

	s.serve("/next", "<h1>Arrived</h1>")
	s.eval(`setTimeout(() => location = "/next", 100)`)
	s.must("wait-for", `{"role": "heading", "name": "Arrived"}`)
}

func TestNavigate(t *testing.T) {
	s := show(t, "")
	s.serve("/bounce", `<script>location.replace("OTHER_SITE/missing")</script>`)
	s.serve("/slow", `<title>Slow</title><img src="/hang"><script type="module">log("deferred")</script>`)
	s.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s.mux.HandleFunc("/missing", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "<!doctype html><title>Gone</title>")
	})
	s.mux.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Disposition", "attachment") })
	navigate := func(path, more string) driver.Navigation {
		return s.must("navigate", `{"url": "`+s.url+path+`"`+more+"}").(driver.Navigation)
	}

	got := navigate("/bounce", "")
	if !strings.HasPrefix(got.URL, "http://localhost") || got.Title != "Gone" || got.Status != 404 {
		t.Errorf("after a script's redirect: %+v", got)
	}
	equal(t, navigate("/file", "").Download, true)
	equal(t, navigate("/slow", `, "waitUntil": "domcontentloaded"`).Title, "Slow")
	s.wantSeen("deferred")
	equal(t, navigate("/slow#part", "").URL, s.url+"/slow#part")
	s.fails("navigate", `{"url": "`+s.url+`/slow?again", "timeoutMs": 500}`, driver.Timeout, "timeoutMs")
	s.fails("navigate", `{"url": "`+s.url+`/drop"}`, driver.NavigationFailed, "ERR_EMPTY_RESPONSE")
	s.fails("navigate", `{"url": "`+s.url+`/hang", "timeoutMs": 300}`, driver.Timeout, "timeoutMs")
	// A navigation that was given up on must not leave the page unusable.
	s.must("snapshot", `{"timeoutMs": 5000}`)
	equal(t, navigate("/", "").Status, 200)
}

func TestEvaluate(t *testing.T) {
	s := show(t, "")
	equal(t, s.eval(`Promise.resolve({a: [1, null, "é"]})`), `{"a":[1,null,"é"]}`)
	for expression, want := range map[string]string{"NaN": "NaN", "undefined": "undefined", "2n": "2n", "null": ""} {
		got := s.must("evaluate", `{"expression": "`+expression+`"}`).(driver.Evaluation)
		equal(t, got.Value.String()+" "+got.Unserializable, "null "+want)
	}
	s.fails("evaluate", `{"expression": "nope()"}`, driver.EvaluationFailed, "ReferenceError: nope is not defined")
	s.fails("evaluate", `{"expression": "window"}`, driver.EvaluationFailed, "cannot be written as JSON")
	s.fails("evaluate", `{"expression": "() => 1"}`, driver.EvaluationFailed, "is a function")
	s.fails("evaluate", `{"expression": "for (;;);", "timeoutMs": 200}`, driver.Timeout, "200ms")
	equal(t, s.eval("1 + 1"), "2")
}

func TestCrashAndClose(t *testing.T) {
	s := show(t, "<p>alive</p>")
	attached, err := transport.Call(t.Context(), "", "Target.attachToTarget", cdp.Object("targetId", s.page.ID(), "flatten", true))
	if err != nil {
		t.Fatal(err)
	}
	go transport.Call(t.Context(), attached.Get("sessionId").Text(), "Page.crash", nil) //nolint:errcheck // it never answers
	// The limit is longer than the stage's own, so these pass only if the crash itself ends them.
	s.fails("wait-for", `{"selector": "#never", "timeoutMs": 300000}`, driver.PageCrashed, "navigate it again")
	s.fails("text", `{"timeoutMs": 300000}`, driver.PageCrashed, "navigate it again")
	s.must("navigate", `{"url": "`+s.url+`"}`)
	equal(t, s.must("text", "").(driver.Text).Text, "alive")

	go browser.ClosePage(t.Context(), s.page.ID()) //nolint:errcheck // the wait below shows the result
	s.fails("wait-for", `{"selector": "#never"}`, driver.PageNotFound, "closed")
}

func TestCaptures(t *testing.T) {
	s := show(t, `<body style="margin: 0; height: 3000px; background: #fff">
<div style="position: absolute; top: 2000px; left: 30px; width: 40px; height: 20px; background: #f00"></div>`)
	if err := s.page.SetViewport(t.Context(), 400, 300); err != nil {
		t.Fatal(err)
	}
	red, white := color.RGBA{255, 0, 0, 255}, color.RGBA{255, 255, 255, 255}
	for _, want := range []struct {
		params, format string
		size, at       image.Point
		colour         color.Color
	}{
		{`{"format": "jpeg", "quality": 90}`, "jpeg", image.Pt(400, 300), image.Pt(5, 5), white},
		{`{"selector": "div"}`, "png", image.Pt(40, 20), image.Pt(0, 0), red},
		{`{"fullPage": true}`, "png", image.Pt(400, 3000), image.Pt(35, 2005), red},
	} {
		picture, format, err := image.Decode(bytes.NewReader(s.must("screenshot", want.params).(driver.File).Data))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, format, want.format)
		equal(t, picture.Bounds().Size(), want.size)
		equal(t, color.RGBAModel.Convert(picture.At(want.at.X, want.at.Y)), want.colour)
	}
	pdf := s.must("pdf", `{"paper": "A4", "landscape": true}`).(driver.File).Data
	equal(t, regexp.MustCompile(`(?s)^%PDF-.*/MediaBox \[0 0 84\d[.\d]* 59\d`).Match(pdf), true)
	s.fails("pdf", `{"pageRanges": "x"}`, driver.InvalidArgument, "pageRanges")
}

func TestAPageRuleReplacesThePDFsMargins(t *testing.T) {
	for rule, pages := range map[string]int{"": 2, "@page { margin: 0 }": 1} {
		s := show(t, `<style>`+rule+`</style><body style="margin: 0; height: 10.5in">`)
		equal(t, strings.Count(string(s.must("pdf", "").(driver.File).Data), "/MediaBox"), pages)
	}
}

func TestAModalDialogHidesThePageBehindIt(t *testing.T) {
	s := show(t, `<button>Save</button><dialog><button onclick="log('inner')">Save</button><progress value="3" max="9"></progress>
<div role="slider" aria-valuenow="7"></div><input required aria-invalid="true"></dialog><script>document.querySelector("dialog").showModal()</script>`)
	equal(t, refs.ReplaceAllString(s.snapshot(), ""), `- dialog
  - button "Save"
  - progressbar: "3"
  - slider: "7"
  - textbox [invalid] [required]
`)
	s.must("click", `{"role": "button", "name": "Save"}`)
	s.wantSeen("inner")
	s.fails("click", `{"role": "link", "timeoutMs": 500}`, driver.ElementNotFound, "a modal dialog is open")
	s.fails("press", `{"selector": "body > button", "key": "a", "timeoutMs": 500}`, driver.Timeout, "a modal dialog is open")
}

func TestWhatIsNoSlipGetsNoGuess(t *testing.T) {
	s := show(t, "")
	s.fails("click", `{"text": "Save"}`, driver.InvalidArgument, "the parameters are ref, ")
	s.fails("press", `{"key": "é"}`, driver.InvalidArgument, "fill takes any text")
}
