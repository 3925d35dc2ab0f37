package api

import (
	"bytes"
	"context"
	"encoding/json"
	"image/png"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

// toolClient is the MCP SDK's own client.
type toolClient struct {
	*testing.T
	session *mcp.ClientSession
}

func connect(t *testing.T, transport mcp.Transport) toolClient {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(harnesstest.Context(t), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end cleanly: %v", err)
		}
	})
	return toolClient{t, session}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func connectHTTP(c client) toolClient {
	return connect(c.T, &mcp.StreamableClientTransport{Endpoint: c.gateway.HTTP + "/v1/mcp", HTTPClient: &http.Client{Transport: bearer(c.token)}})
}

func connectStdio(t *testing.T, home *harness.Gateway, flags ...string) toolClient {
	command := home.Command(context.Background(), append([]string{"mcp"}, flags...)...)
	return connect(t, &mcp.CommandTransport{Command: command, TerminateDuration: 20 * time.Second})
}

func (c toolClient) try(name string, arguments P) *mcp.CallToolResult {
	c.Helper()
	result, err := c.session.CallTool(harnesstest.Context(c.T), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		c.Fatalf("%s: %v", name, err)
	}
	return result
}

func (c toolClient) call(name string, arguments P) mcp.Content {
	c.Helper()
	result := c.try(name, arguments)
	if result.IsError {
		c.Fatalf("%s: %s", name, textOf(result))
	}
	return result.Content[0]
}

func (c toolClient) text(name string, arguments P) string {
	c.Helper()
	return c.call(name, arguments).(*mcp.TextContent).Text
}

func (c toolClient) json(name string, arguments P) gjson.Result {
	c.Helper()
	return gjson.Parse(c.text(name, arguments))
}

func (c toolClient) fails(name string, arguments P, parts ...string) {
	c.Helper()
	result := c.try(name, arguments)
	equal(c.T, name+" is an error", result.IsError, true)
	contains(c.T, textOf(result), parts...)
}

func textOf(result *mcp.CallToolResult) string { return result.Content[0].(*mcp.TextContent).Text }

func (c toolClient) tools() gjson.Result {
	list, err := c.session.ListTools(c.Context(), nil)
	if err != nil {
		c.Fatal(err)
	}
	text, _ := json.Marshal(list.Tools)
	return gjson.ParseBytes(text)
}

func TestMCPOverHTTP(t *testing.T) {
	c := start(t, harness.Options{})
	tools := connectHTTP(c)
	listed := tools.tools()
	equal(t, "tools", listed.Get("#.name").Raw, `["a11y_snapshot","click","download_get","download_list","evaluate_javascript","file_put","get_text","navigate",`+
		`"page_activate","page_close","page_list","page_open","pdf","press_key","screenshot","select_option","session_close","session_create","session_list",`+
		`"type_text","upload_file","wait_for"]`)
	equal(t, "required", listed.Get(`#(name=="type_text").inputSchema.required`).Raw, `["pageId","text"]`)
	equal(t, "a type", listed.Get(`#(name=="click").inputSchema.properties.nth.type`).Raw, `"integer"`)
	manual, err := os.ReadFile("../../docs/mcp.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range listed.Get("#.name").Array() {
		contains(t, string(manual), "`"+name.Str+"`")
	}

	session := tools.json("session_create", scriptOn)
	equal(t, "socket", session.Get("webSocketDebuggerUrl").Str, c.gateway.Socket(session.Get("id").Str))
	page := tools.json("page_open", P{"sessionId": session.Get("id").Str}).Get("id").Str
	equal(t, "title", tools.json("navigate", P{"pageId": page, "url": c.site.URL + "/portal/rows/2"}).Get("title").Str, "Orders")
	tools.json("page_activate", P{"pageId": page})
	contains(t, string(tools.call("pdf", P{"pageId": page}).(*mcp.EmbeddedResource).Resource.Blob[:5]), "%PDF-")
	tools.fails("click", P{"pageId": page, "role": "link"}, `"code":"ambiguous_element"`, `"name":"Item 1"`)
	tools.fails("click", P{"pageId": page, "selectr": "a"}, `did you mean \"selector\"`)
	tools.fails("click", P{"selector": "a"}, "pageId is required")

	// Each request stands on its own bearer.
	evaluate := P{"pageId": page, "expression": "document.links.length"}
	tools.fails("evaluate_javascript", evaluate, `"capabilities":["javascript:evaluate"]`)
	equal(t, "value", connectHTTP(c.with("--allow", "javascript:evaluate")).text("evaluate_javascript", evaluate), `{"value":2}`)
	halves := P{"pageId": page, "expression": `({"\ud800": 1, "\ud801": 2})`}
	equal(t, "keys that become one name", connectHTTP(c.with("--allow", "javascript:evaluate")).text("evaluate_javascript", halves), "{\"value\":{\"\ufffd\":1,\"\ufffd\":2}}")
	other := connectHTTP(c.with("--principal", "other", "--allow", "javascript:evaluate,network:private"))
	other.fails("evaluate_javascript", evaluate, "page_not_found")
	equal(t, "another's sessions", other.text("session_list", nil), `{"sessions":[]}`)
	if _, err := tools.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "play_experience"}); err == nil {
		t.Error("play_experience is offered over HTTP")
	}

	tools.json("page_close", P{"pageId": page})
	equal(t, "pages", tools.text("page_list", nil), `{"pages":[]}`)
}

func TestACallEndsAsUnauthorizedWithItsToken(t *testing.T) {
	owner := start(t, harness.Options{})
	for _, end := range [][]string{{"token", "revoke", "--principal", "local"}, {"keys", "rotate", "--drop-earlier"}} {
		c := owner.with("--allow", "javascript:evaluate")
		tools := connectHTTP(c)
		page := tools.json("page_open", P{"sessionId": tools.json("session_create", scriptOn).Get("id").Str}).Get("id").Str
		answer := make(chan *mcp.CallToolResult, 1)
		go func() {
			result, _ := tools.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "evaluate_javascript", Arguments: P{
				"pageId": page, "expression": "document.body.append('waiting'); kept = new Promise(() => {})",
			}})
			answer <- result
		}()
		tools.json("wait_for", P{"pageId": page, "text": "waiting"})
		if _, err := c.gateway.Run(t.Context(), "", end...); err != nil {
			t.Fatal(err)
		}
		contains(t, textOf(<-answer), `"code":"unauthorized"`)
	}
}

func TestPlayExperience(t *testing.T) {
	home := harnesstest.Home(t, harness.Options{})
	tools := connectStdio(t, home)
	play := func(actions ...P) P {
		return P{"appDir": "../../examples/courier/app", "scenario": P{
			"format": "molen/experience-play@1", "name": "short", "viewport": []int{320, 200}, "actions": actions,
		}}
	}
	result := tools.try("play_experience", play(P{"type": "screenshot", "name": "first"}, P{"type": "wait-for", "selector": "#never", "timeoutMs": 200}))
	equal(t, "is an error", result.IsError, true)
	equal(t, "failed action", gjson.Get(textOf(result), "failedAction.index").Int(), 1)
	var frames []string
	for i := 1; i < len(result.Content); i += 2 {
		size, err := png.DecodeConfig(bytes.NewReader(result.Content[i+1].(*mcp.ImageContent).Data))
		if err != nil || size.Width != 320 {
			t.Errorf("frame %d: %+v, %v", i, size, err)
		}
		frames = append(frames, result.Content[i].(*mcp.TextContent).Text)
	}
	equal(t, "frames", strings.Join(frames, " "), "first _failure")
	tools.fails("play_experience", play(P{"type": "klick", "selector": "a"}), "invalid_argument", "actions[0].type")
	tools.call("play_experience", play(P{"type": "click", "selector": "#start"}))
}

func TestStdioEndsWithItsClient(t *testing.T) {
	home := harnesstest.Home(t, harness.Options{})
	command := home.Command(harnesstest.Context(t), "mcp", "--allow", "javascript:evaluate")
	input, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: output, Writer: input}, nil)
	if err != nil {
		t.Fatal(err)
	}
	tools := toolClient{t, session}
	page := tools.json("page_open", P{"sessionId": tools.json("session_create", scriptOn).Get("id").Str}).Get("id").Str
	// This call outlasts the test, unless the end of the input stops it.
	go session.CallTool(t.Context(), &mcp.CallToolParams{Name: "evaluate_javascript", Arguments: P{ //nolint:errcheck // it never answers
		"pageId": page, "expression": "document.body.append('waiting'); kept = new Promise(() => {})", "timeoutMs": 300000,
	}})
	tools.json("wait_for", P{"pageId": page, "text": "waiting"})
	input.Close()
	if err := command.Wait(); err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(home.TempDir)
	for _, entry := range left {
		inside, _ := os.ReadDir(home.TempDir + "/" + entry.Name())
		equal(t, "files left in "+entry.Name(), len(inside), 0)
	}
}

func TestStdioNamesItsOwnFlagForAMissingCapability(t *testing.T) {
	tools := connectStdio(t, harnesstest.Home(t, harness.Options{}))
	result, err := tools.session.CallTool(harnesstest.Context(t), &mcp.CallToolParams{Name: "evaluate_javascript", Arguments: P{"pageId": "any", "expression": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	contains(t, result.Content[0].(*mcp.TextContent).Text, "gateway mcp --allow javascript:evaluate")
}
