package daemon_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

// ask sends text as it is, and returns the next reply.
func (r *rig) ask(c *harness.Client, text string) harness.Message {
	mark := c.Mark()
	must(0, c.SendRaw(r.ctx, text))
	return must(c.Wait(r.ctx, mark, func(m harness.Message) bool { return m.Method == "" }))
}

// wire is a WebSocket with no library behind it: it answers no ping, and reads only when told to.
type wire struct {
	net.Conn
	*bufio.Reader
}

func (r *rig) rawSocket(id string) wire {
	conn := must(net.Dial("tcp", strings.TrimPrefix(r.CDP, "http://")))
	r.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "GET /devtools/browser/%s HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nAuthorization: Bearer %s\r\n\r\n", id, r.token)
	w := wire{conn, bufio.NewReader(conn)}
	if response := must(http.ReadResponse(w.Reader, nil)); response.Header.Get("Sec-WebSocket-Accept") != "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" {
		r.t.Fatalf("%s %v", response.Status, response.Header)
	}
	return w
}

const (
	finalFrame = 0x80
	textFrame  = 0x1
	pingFrame  = 0x9
	pongFrame  = 0xa
)

// frame writes a payload of under 64 KiB, masked with zeros.
func (w wire) frame(first byte, payload string) {
	header := []byte{first, 0x80 | 126, byte(len(payload) >> 8), byte(len(payload)), 0, 0, 0, 0}
	if len(payload) < 126 {
		header = []byte{first, 0x80 | byte(len(payload)), 0, 0, 0, 0}
	}
	must(w.Write(append(header, payload...)))
}

func (w wire) next() (first byte, payload string) {
	first, length := must(w.ReadByte()), int(must(w.ReadByte()))
	if length == 126 {
		length = int(must(w.ReadByte()))<<8 | int(must(w.ReadByte()))
	}
	payload = string(must(w.Peek(length)))
	must(w.Discard(length))
	return first, payload
}

func TestFragmentsAreOneCommand(t *testing.T) {
	r := start(t, "")
	w := r.rawSocket("default")
	w.frame(textFrame, `{"id":1,"meth`)
	w.frame(0, `od":"Target.getBrow`)
	w.frame(finalFrame|pingFrame, "between")
	w.frame(finalFrame, `serContexts"}`)
	w.frame(finalFrame|textFrame, `{"id":2,"method":"Target.getBrowserContexts"}`)
	for _, want := range []string{"between", `{"id":1,"result"`, `{"id":2,"result"`} {
		if first, payload := w.next(); !strings.HasPrefix(payload, want) || (first == finalFrame|pongFrame) != (want == "between") {
			t.Fatalf("got %x %s, want %s", first, payload, want)
		}
	}

	w.frame(textFrame, `{"id":3,"method":"Browser.close"}`) // whole JSON, but not the whole message
	w.Close()
	r.logged("cdp.close")
	if strings.Contains(r.Log(), "session.close") {
		t.Error("a message that was cut short was acted on")
	}
}

func TestEachBadMessageGetsOneErrorAndTheSocketLives(t *testing.T) {
	r := start(t, "[limits]\nmessage_size = \"1MiB\"")
	page := r.page("new", r.token, "")
	on := `"sessionId":"` + page.SessionID + `"`
	for _, c := range []struct {
		text, says string
		id, code   int
	}{
		{`{"id":1,`, "JSON", 0, -32700},
		{`{"id":902,` + on + `}`, "'method'", 902, -32600},
		{`{"id":903,` + on + `,"method":"Browser.crash"}`, "Browser.crash is refused", 903, -32000},
		{`{"id":904,` + on + `,"method":"Page.nothing"}`, "Page.nothing", 904, -32601},
		{`{"id":905,` + on + `,"method":"Page.navigate","params":{"url":"about:blank","url":"file:///"}}`, "duplicate key", 905, -32700},
		{`{"id":906,` + on + `,"method":"Page.enable","params":{"a":` + strings.Repeat("[", 250) + strings.Repeat("]", 250) + `}}`, "[limits].message_depth", 906, -32700},
		{`{"id":907,` + on + `,"method":"Page.enable","params":{"a":[` + strings.Repeat("[],", 200000) + `0]}}`, "[limits].message_size", 907, -32000},
		{`{"id":908,"method":"Fetch.enable"}`, "page's session", 908, -32000},
		{`{"id":909,"sessionId":"other","method":"Browser.crash"}`, "not found", 909, -32001},
	} {
		reply := r.ask(page.Client, c.text)
		if reply.ID != c.id || int(reply.Error.Get("code").Int()) != c.code || !strings.Contains(reply.Error.Get("message").Str, c.says) ||
			(reply.SessionID == page.SessionID) != strings.Contains(c.text, on) {
			t.Errorf("%.90s was answered %s", c.text, reply.Raw)
		}
	}
	const odd = `"\ud800 \u0000 😀"`
	reply := r.ask(page.Client, `{"id":910,`+on+`,"method":"Runtime.evaluate","params":{"expression":"'`+odd[1:len(odd)-1]+`'"}}`)
	if reply.Result.Get("result.value").Raw != odd {
		t.Errorf("odd characters came back as %s", reply.Raw)
	}

	_ = page.Client.SendRaw(r.ctx, strings.Repeat(" ", 2<<20))
	r.wantClosed(page.Client, websocket.StatusMessageTooBig, "[limits].message_size")
}

func TestMixedCommandsGetOneReplyEach(t *testing.T) {
	r := start(t, "[limits]\ncommands_in_flight = 16")
	page := r.page("new", r.mint(), "")
	c, mark := page.Client, page.Client.Mark()
	methods := []string{"Page.getFrameTree", "Browser.crash", "Target.getTargets", "Runtime.evaluate", "Fetch.fulfillRequest", "Nothing.here", "Storage.getCookies"}
	open := map[int]bool{}
	var last *harness.Pending
	for i := range 1000 {
		last = c.Send(r.ctx, page.SessionID, methods[i%len(methods)], P{"expression": "1", "requestId": "x"})
		open[last.ID] = true
	}
	for id := range open {
		must(c.Wait(r.ctx, mark, func(m harness.Message) bool { return m.ID == id }))
	}
	open[last.ID+1] = true
	must(page.Call(r.ctx, "Page.getFrameTree", nil))
	for _, m := range c.Messages()[mark:] {
		if !open[m.ID] || m.SessionID != page.SessionID {
			t.Fatalf("unasked for, or a second reply: %s", m.Raw)
		}
		delete(open, m.ID)
	}
}

func TestCommandsPastTheLimitWaitUnread(t *testing.T) {
	r := start(t, "[limits]\ncommands_in_flight = 2")
	page, other := r.page("default", r.token, ""), r.page("default", r.token, "")
	r.eval(page, "void (window.gate = new Promise(open => window.open = open))")
	wait := P{"expression": "gate", "awaitPromise": true}
	first := page.Client.Send(r.ctx, page.SessionID, "Runtime.evaluate", wait)
	page.Client.Send(r.ctx, page.SessionID, "Runtime.evaluate", wait)
	third := page.Client.Send(r.ctx, page.SessionID, "Runtime.evaluate", P{"expression": "window.opened"})
	for range 20 { // ample round trips for the third to have run, had it been passed on
		r.eval(other, "1")
	}
	r.eval(other, "window.opened = true; open()")
	if must(first.Reply(r.ctx)); !must(third.Reply(r.ctx)).Result.Get("result.value").Bool() {
		t.Error("the third command ran while two were in flight")
	}
}

func TestLargeMessagesPassWhole(t *testing.T) {
	r := start(t, "")
	page := ht.Page(t, r.dial("new", r.token), "")
	for _, size := range []int{600e3, 5e6, 70e6} {
		text := strings.Repeat("0123456789", size/10)
		if got := r.eval(page, "'"+text+"'"); got != text {
			t.Errorf("%d bytes came back as %d", size, len(got))
		}
	}
	page.Client.Close()
	r.node("largeUpload", r.token, newSite(t).URL)
}
