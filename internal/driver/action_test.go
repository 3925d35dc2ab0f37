package driver_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"cdpgateway/internal/driver"
)

func TestClickWaitsUntilItCanLand(t *testing.T) {
	// Each obstacle goes after a while, and a click before then would log false.
	for name, obstacle := range map[string][2]string{
		"absent":   {`b.remove()`, `document.body.append(b)`},
		"hidden":   {`b.hidden = true`, `b.hidden = false`},
		"disabled": {`b.ariaDisabled = true`, `b.ariaDisabled = false`},
		"covered":  {`veil.hidden = false`, `veil.hidden = true`},
		"animated": {`slide = b.animate({translate: ["0", "900px"]}, 9000)`, `slide.cancel()`},
		"scripted": {`(function move(t) { if (!clear) { b.style.marginLeft = (x = (x + 1) % 300) + "px"; requestAnimationFrame(move) } })()`, ``},
	} {
		t.Run(name, func(t *testing.T) {
			s := show(t, `<button onclick="log(clear && event.isTrusted)">Go</button><div id="veil" hidden style="position: fixed; inset: 0" onclick="log('veil')"></div>
<script>var b = document.querySelector("button"), clear = false, x = 0</script>`)
			s.eval(obstacle[0] + `; setTimeout(() => { clear = true; ` + obstacle[1] + ` }, 250)`)
			s.must("click", `{"selector": "button"}`)
			s.wantSeen("true")
		})
	}
}

func TestClickTargets(t *testing.T) {
	s := show(t, `<body onclick="log(event.composedPath()[0].id + ':' + event.detail)" oncontextmenu="log('menu'); return false">
<p style="width: 60px">aaa bbb <a id="wrapped">cc dd</a></p>
<label id="skin" style="position: relative"><input id="box" type="checkbox" style="position: absolute; z-index: -1">Custom</label>
<x-button><template shadowrootmode="open"><button id="inner">Shadow</button></template></x-button>
<div style="height: 40px; overflow: auto"><div style="height: 900px"></div><button id="nested">Nested</button></div>
<div style="height: 2000px"></div><button id="far">Far</button><div style="height: 2000px"></div>
<div id="bar" style="position: fixed; top: 30%; height: 40%; left: 0; right: 0; background: #ccc"></div>
<button id="shy" style="position: fixed; top: 0; right: 0" onpointermove="trap.hidden = false">Shy</button>
<div id="trap" hidden style="position: fixed; top: 0; right: 0; width: 99px; height: 50px"></div>`)
	for _, click := range [][2]string{
		{`{"selector": "#wrapped"}`, "wrapped:1"},
		{`{"label": "Custom"}`, "skin:1 box:1"},
		{`{"role": "button", "name": "Shadow", "double": true}`, "inner:1 inner:2"},
		{`{"selector": "#nested"}`, "nested:1"},
		{`{"selector": "#far"}`, "far:1"},
		{`{"selector": "#far", "button": "right"}`, "menu"},
	} {
		s.must("click", click[0])
		s.wantSeen(click[1])
	}
	s.fails("click", `{"selector": "#shy", "timeoutMs": 700}`, driver.Timeout, `covered by <div id="trap">`)
	s.wantSeen("")
}

func TestActionsWaitForTheirNavigation(t *testing.T) {
	s := show(t, `<form action="/slow"><input name="q"><button>Send</button></form><a href="/slow">Link</a>
<a href="/empty">Empty</a><a href="#part">Part</a><a href="/hang">Hang</a><a href="/slow" id="held">Held</a>
<script>navigation.onnavigate = (event) => event.sourceElement !== held</script>`)
	s.mux.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(100 * time.Millisecond)
		_, _ = io.WriteString(w, "<!doctype html><p>arrived")
	})
	s.mux.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	s.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, action := range [][3]string{
		{"click", `{"role": "button"}`, "/slow?q="},
		{"click", `{"role": "link", "name": "Link"}`, "/slow"},
		{"fill", `{"selector": "input", "text": "tea", "submit": true}`, "/slow?q=tea"},
		{"press", `{"selector": "input", "key": "Enter"}`, "/slow?q="},
		{"click", `{"role": "link", "name": "Empty"}`, "/"},
		{"click", `{"role": "link", "name": "Part"}`, "/#part"},
		{"click", `{"role": "link", "name": "Held"}`, "/"},
	} {
		s.must("navigate", `{"url": "`+s.url+`"}`)
		outcome := s.must(action[0], action[1]).(driver.Outcome)
		if outcome.URL != s.url+action[2] || outcome.Loading {
			t.Errorf("%v: %+v", action, outcome)
		}
	}
	equal(t, s.must("click", `{"role": "link", "name": "Hang", "timeoutMs": 1500}`).(driver.Outcome).Loading, true)
}

func TestFrames(t *testing.T) {
	s := show(t, "")
	const form = `<input aria-label="NAME field"><div style="height: 300px"></div><button onclick="this.textContent = 'NAME got ' + document.querySelector('input').value">NAME button</button>`
	s.serve("/outer", `<div style="height: 1500px"></div><iframe src="/same" style="border: 9px solid; padding: 7px; width: 500px; height: 300px"></iframe>`)
	s.serve("/same", strings.ReplaceAll(form, "NAME", "same")+`<iframe src="OTHER_SITE/cross" style="scale: 0.8"></iframe>`)
	s.serve("/cross", strings.ReplaceAll(form, "NAME", "cross"))
	s.must("navigate", `{"url": "`+s.url+`/outer"}`)
	for _, frame := range []string{"same", "cross"} {
		s.must("fill", `{"text": "tea", `+s.ref(frame+` field"`)+"}")
		s.must("click", "{"+s.ref(frame+` button"`)+"}")
	}
	equal(t, refs.ReplaceAllString(s.snapshot(), ""), `- iframe
  - textbox "same field": "tea"
  - button "same got tea"
  - iframe
    - textbox "cross field": "tea"
    - button "cross got tea"
`)
	s.fails("wait-for", `{"text": "same got", "timeoutMs": 500}`, driver.Timeout, "frames were not searched")
	s.fails("click", `{"role": "button", "timeoutMs": 500}`, driver.ElementNotFound, "frames were not searched")
	s.must("wait-for", `{"selector": "iframe", "text": "same got tea"}`)
	s.fails("wait-for", `{"selector": "iframe", "text": "same got", "state": "hidden", "timeoutMs": 500}`, driver.Timeout, "still visible")
	equal(t, strings.TrimSpace(s.must("text", "{"+s.ref("  - iframe")+"}").(driver.Text).Text), "cross got tea")
	old := s.ref(`cross field"`)
	s.eval(`new Promise((loaded) => Object.assign(frames[0].document.querySelector("iframe"), {onload: () => loaded(1), src: "/cross"}))`)
	s.fails("text", "{"+old+"}", driver.StaleReference, "")
	s.must("click", "{"+s.ref(`cross button"`)+"}")
}

func TestPageThatMayNotRunScript(t *testing.T) {
	s := show(t, "")
	s.serve("/next", "")
	s.mux.HandleFunc("/sandboxed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
		_, _ = io.WriteString(w, `<!doctype html><a href="/next">Next</a>`)
	})
	s.must("navigate", `{"url": "`+s.url+`/sandboxed"}`)
	equal(t, s.must("click", "{"+s.ref(`"Next"`)+"}").(driver.Outcome).URL, s.url+"/next")
}

func TestFill(t *testing.T) {
	s := show(t, `<body oninput="log(event.target.id + ':' + event.isTrusted)"><input id="text" value="old"><textarea id="area">old</textarea>
<div id="rich" contenteditable>old <b>text</b></div><input id="date" type="date"><input id="number" type="number">
<input id="fixed" readonly><input id="box" type="checkbox"><input id="shy" onfocus="text.focus()">`)
	for _, fill := range [][4]string{
		{"text", "né 🙂", "text.value", "text:true"},
		{"text", "", "text.value", "text:true"},
		{"rich", "new", "rich.textContent", "rich:true"},
		{"number", "1.5", "number.value", "number:true"},
		{"date", "2031-02-03", "date.value", "date:false"},
	} {
		s.must("fill", `{"selector": "#`+fill[0]+`", "text": "`+fill[1]+`"}`)
		equal(t, s.eval(fill[2]), fill[1])
		s.wantSeen(fill[3])
	}
	s.must("fill", `{"selector": "#area", "text": "one\ntwo"}`)
	equal(t, s.eval("area.value"), "one\ntwo")
	s.fails("fill", `{"selector": "#date", "text": "3/2/2031"}`, driver.InvalidArgument, "not a value")
	s.fails("fill", `{"selector": "#number", "text": "many"}`, driver.InvalidArgument, "not a value")
	s.fails("fill", `{"selector": "#box", "text": "x"}`, driver.UnsuitableElement, "takes no text")
	s.fails("fill", `{"selector": "#fixed", "text": "x", "timeoutMs": 300}`, driver.Timeout, "read-only")
	s.fails("fill", `{"selector": "#shy", "text": "x", "timeoutMs": 300}`, driver.Timeout, "does not take the focus")
	equal(t, s.eval("text.value + date.value"), "2031-02-03")
}

func TestSelectAndUpload(t *testing.T) {
	s := show(t, `<body oninput="log('input')" onchange="log('change')">
<select id="one"><option value="a">b<option value="b">Bee<option disabled>Off</select><select id="many" multiple><option selected>1<option>2<option>3</select>
<label>Photo <input id="file" type="file" hidden></label>`)
	for params, want := range map[string]string{
		`{"selector": "#one", "value": "b"}`:          "b",
		`{"selector": "#one", "value": "Bee"}`:        "b",
		`{"selector": "#many", "values": ["2", "3"]}`: "2 3",
	} {
		equal(t, strings.Join(s.must("select", params).(driver.Outcome).Values, " "), want)
		s.wantSeen("input change")
	}
	equal(t, s.eval("one.value + many.selectedOptions.length"), "b2")
	s.fails("select", `{"selector": "#one", "value": "Wasp", "timeoutMs": 300}`, driver.Timeout, `it has "b", "Bee", "Off"`)
	s.fails("select", `{"selector": "#one", "value": "Off", "timeoutMs": 300}`, driver.Timeout, "disabled")
	s.fails("select", `{"selector": "#one", "values": ["a", "b"]}`, driver.UnsuitableElement, "one value")

	path, err := session.Upload("cat.txt", strings.NewReader("meow"))
	if err != nil {
		t.Fatal(err)
	}
	s.must("upload", "{"+s.ref("- generic")+`, "paths": ["`+path+`"]}`)
	s.wantSeen("input change")
	s.must("upload", `{"label": "Photo", "paths": ["`+path+`"]}`)
	equal(t, s.eval("file.files[0].text().then((text) => file.files[0].name + text)"), "cat.txtmeow")
}

func TestUploadFillsTheChooserThatAButtonOpens(t *testing.T) {
	const buttons = `<script>function ask(multiple) {
  const onchange = async ({ target }) => document.body.append("got " + await Promise.all([...target.files].map((file) => file.text())));
  setTimeout(() => Object.assign(document.createElement("input"), { type: "file", multiple, onchange }).click());
}</script><button onclick="ask(false)">One</button><button onclick="ask(true)">Many</button>`
	s := show(t, buttons+`<button>Idle</button><button onclick="showOpenFilePicker()">Picker</button>`)
	path, err := session.Upload("dog.txt", strings.NewReader("woof"))
	if err != nil {
		t.Fatal(err)
	}
	one, two := `"paths": ["`+path+`"]}`, `"paths": ["`+path+`", "`+path+`"]}`
	s.must("upload", `{"role": "button", "name": "Many", `+two)
	s.must("wait-for", `{"text": "got woof,woof"}`)
	s.fails("upload", `{"role": "button", "name": "One", `+two, driver.UnsuitableElement, "takes one file")
	s.fails("upload", `{"role": "button", "name": "Picker", `+one, driver.UnsuitableElement, "File System Access")
	s.fails("upload", `{"role": "button", "name": "Idle", "timeoutMs": 2000, `+one, driver.UnsuitableElement, "no file chooser")

	s.serve("/inner", `<main>`+strings.Replace(buttons, "document.body", `document.querySelector("main")`, 1))
	s.serve("/outer", `<iframe src="OTHER_SITE/inner"></iframe>`)
	s.must("navigate", `{"url": "`+s.url+`/outer"}`)
	s.must("upload", "{"+s.ref(`button "One"`)+", "+one)
	s.must("wait-for", `{"text": "got woof", `+s.ref("- main")+"}")
}

func TestKeys(t *testing.T) {
	s := show(t, `<input id="i"><script>onkeydown = onkeyup = (e) => log(
  [e.type.slice(3), e.key, e.code, e.keyCode, e.location || "", e.shiftKey ? "S" : "", e.ctrlKey ? "C" : "", e.repeat ? "R" : ""].filter(Boolean).join(":"))</script>`)
	for _, press := range [][2]string{
		{"w", "down:w:KeyW:87 up:w:KeyW:87"},
		{"Shift+KeyW", "down:Shift:ShiftLeft:16:1:S down:W:KeyW:87:S up:W:KeyW:87:S up:Shift:ShiftLeft:16:1"},
		{"Space", "down: :Space:32 up: :Space:32"},
		{"ControlRight+j", "down:Control:ControlRight:17:2:C down:j:KeyJ:74:C up:j:KeyJ:74:C up:Control:ControlRight:17:2"},
		{"+", "down:+:Equal:187 up:+:Equal:187"},
		{"NumpadAdd", "down:+:NumpadAdd:107:3 up:+:NumpadAdd:107:3"},
		{"ArrowUp", "down:ArrowUp:ArrowUp:38 up:ArrowUp:ArrowUp:38"},
	} {
		s.must("press", `{"selector": "#i", "key": "`+press[0]+`"}`)
		s.wantSeen(press[1])
	}
	equal(t, s.eval("i.value"), "wW ++")
	s.must("press", `{"key": "ControlOrMeta+a"}`)
	s.must("press", `{"key": "Backspace"}`)
	equal(t, s.eval("seen.length = 0, i.value"), "")

	if err := s.page.KeysDown(t.Context(), []string{"a", "Shift", "a"}); err != nil {
		t.Fatal(err)
	}
	s.wantSeen("down:a:KeyA:65 down:Shift:ShiftLeft:16:1:S down:a:KeyA:65:S:R")
	if err := s.page.ReleaseKeys(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.wantSeen("up:Shift:ShiftLeft:16:1 up:a:KeyA:65")
}

func TestDrag(t *testing.T) {
	s := show(t, `<body style="margin: 10px"><div id="pad" style="width: 200px; height: 100px"></div>
<div id="board" style="display: flex; width: 200px"><div draggable="true" style="flex: 1">card</div>
<div style="flex: 1" ondragover="event.preventDefault()" ondrop="log('dropped')">bin</div></div>
<script>for (const type of ["down", "move", "up"]) pad.addEventListener("pointer" + type, (e) => log(type + ":" + [e.x, e.y, e.buttons]))</script>`)
	drag := func(selector string, from, to driver.Point, steps int) {
		if _, err := s.page.Drag(t.Context(), driver.DragParams{Target: driver.First(selector), From: from, To: to, Steps: steps}); err != nil {
			t.Fatal(err)
		}
	}
	drag("#pad", driver.Point{X: 0.1, Y: 0.2}, driver.Point{X: 0.5, Y: 0.8}, 2)
	s.wantSeen("move:30,30,0 down:30,30,1 move:70,60,1 move:110,90,1 up:110,90,0")
	drag("#board", driver.Point{X: 0.2, Y: 0.5}, driver.Point{X: 0.8, Y: 0.5}, 12)
	s.wantSeen("dropped")
}

func TestDialogs(t *testing.T) {
	s := show(t, `<button onclick="log(confirm('Sure?')); onbeforeunload = () => true">Delete</button>`)
	outcome := s.must("click", `{"role": "button"}`).(driver.Outcome)
	equal(t, len(outcome.Dialogs), 1)
	equal(t, outcome.Dialogs[0], driver.Dialog{Type: "confirm", Message: "Sure?"})
	s.must("click", `{"role": "button", "acceptDialogs": true}`)
	s.wantSeen("false true")

	// One that opens between commands does not block the next.
	s.eval(`setTimeout(() => log(alert("late") ?? "closed"))`)
	s.eval(`new Promise((later) => setTimeout(later, 50))`)
	s.wantSeen("closed")
	equal(t, s.must("navigate", `{"url": "about:blank"}`).(driver.Navigation).URL, "about:blank")
}

func TestAPromptGetsTheTextOfItsOwnCommand(t *testing.T) {
	s := show(t, `<button onclick="log(JSON.stringify(prompt('Name?', 'Ada')))">Ask</button>`)
	for _, answer := range []string{`"promptAnswer": "Zoë"`, `"promptAnswer": ""`, `"acceptDialogs": true`, `"acceptDialogs": false`} {
		s.must("click", `{"role": "button", `+answer+"}")
	}
	s.wantSeen(`"Zoë" "" "Ada" null`)
}

func TestADialogThatOpensLaterCanBeAcceptedAndIsReported(t *testing.T) {
	s := show(t, `<button onclick="fetch('gate').then(() => document.querySelector('p').textContent = prompt('Name?', 'Ada') ?? 'none')">Ask</button><p></p>`)
	gate := make(chan struct{})
	s.mux.HandleFunc("/gate", func(http.ResponseWriter, *http.Request) { <-gate })
	ask := func() {
		s.must("click", `{"role": "button"}`)
		gate <- struct{}{}
	}
	ask()
	equal(t, s.must("wait-for", `{"text": "Ada", "acceptDialogs": true}`).(driver.Outcome).Dialogs[0].Accepted, true)
	for ask(); ; {
		read := s.must("text", `{"selector": "p"}`).(driver.Text)
		if equal(t, len(read.Dialogs) == 1, read.Text == "none"); read.Text == "none" {
			break
		}
	}
}

func TestStyledCheckboxesAreClickedThroughTheirLabel(t *testing.T) {
	s := show(t, `<form onchange="log(event.target.id)">
<label><input id=a type=checkbox style="position: absolute; clip: rect(0, 0, 0, 0); width: 1px; height: 1px; margin: -1px">I agree <a href="#no">to all of the terms</a></label>
<label><input id=b type=checkbox style="opacity: 0; width: 0; height: 0">Dark mode</label>
<input id=c type=radio hidden><label for=c>Yearly</label>
<label><input id=d type=radio hidden><a href="#no">Only a link</a></label></form>`)
	for _, label := range []string{"I agree", "Dark mode", "Yearly"} {
		s.must("click", `{"label": "`+label+`"}`)
	}
	s.fails("click", `{"label": "Only a link", "timeoutMs": 500}`, driver.Timeout, "")
	s.wantSeen("a b c")
}

func TestAClickThatEndsOnAnErrorPageSaysSo(t *testing.T) {
	s := show(t, `<a href="/reset">Go</a>`)
	s.mux.HandleFunc("/reset", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	equal(t, s.must("click", `{"role": "link"}`).(driver.Outcome).LoadFailed, true)
	equal(t, strings.HasSuffix(s.must("snapshot", "").(driver.Snapshot).URL, "/reset"), true)
}
