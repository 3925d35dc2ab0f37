package api

import (
	"bytes"
	"encoding/json"
	"image/png"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

// One job by every route: sign in, fill a form, upload a file, download one and take a screenshot.
func TestJob(t *testing.T) {
	c := start(t, harness.Options{})
	invoice, invoicePath := fixture.Bytes(300_000), filepath.Join(t.TempDir(), "invoice.bin")
	if err := os.WriteFile(invoicePath, invoice, 0o600); err != nil {
		t.Fatal(err)
	}
	judge := func(t *testing.T, receipt string, screenshot []byte) {
		t.Helper()
		equal(t, "receipt", receipt, fixture.Receipt("Café", "eur", true, "invoice.bin", invoice))
		if _, err := png.Decode(bytes.NewReader(screenshot)); err != nil {
			t.Errorf("screenshot: %v", err)
		}
	}

	curl := func(t *testing.T, path string, flags ...string) string {
		t.Helper()
		flags = append(flags, "--silent", "--show-error", "--fail-with-body", "--noproxy", "*", "-H", "Authorization: Bearer "+c.token, c.gateway.HTTP+path)
		output, err := harness.Capture(exec.CommandContext(harnesstest.Context(t), "curl", flags...))
		if err != nil {
			t.Fatal(err)
		}
		return output.Stdout
	}
	post := func(t *testing.T, path string, body P) string {
		t.Helper()
		text, _ := json.Marshal(body)
		return curl(t, path, "-d", string(text))
	}

	t.Run("curl", func(t *testing.T) {
		id := gjson.Get(post(t, "/v1/sessions", P{}), "id").Str
		session := "/v1/sessions/" + id
		page := "/v1/pages/" + gjson.Get(post(t, "/v1/pages", P{"sessionId": id, "url": c.site.URL + "/portal/claim"}), "id").Str
		post(t, page+"/fill", P{"label": "User", "text": "ada"})
		post(t, page+"/fill", P{"label": "Password", "text": "lovelace"})
		post(t, page+"/click", P{"role": "button", "name": "Sign in"})
		post(t, page+"/fill", P{"label": "Reason", "text": "Café"})
		post(t, page+"/select", P{"label": "Currency", "value": "Euros"})
		post(t, page+"/click", P{"label": "Urgent"})
		path := gjson.Get(curl(t, session+"/uploads/", "-T", invoicePath), "path").Str
		post(t, page+"/upload", P{"label": "Invoice", "paths": []string{path}})
		post(t, page+"/click", P{"role": "button", "name": "Send"})
		post(t, page+"/click", P{"role": "button", "name": "Download"})
		guid := gjson.Get(curl(t, session+"/downloads?wait=1"), "downloads.0.guid").Str
		judge(t, curl(t, session+"/downloads/"+guid), []byte(post(t, page+"/screenshot", P{})))
	})

	t.Run("Playwright on a session that curl opened", func(t *testing.T) {
		session := gjson.Parse(post(t, "/v1/sessions", P{}))
		page := gjson.Get(post(t, "/v1/pages", P{"sessionId": session.Get("id").Str, "url": c.site.URL + "/portal/claim"}), "id").Str
		shot := filepath.Join(t.TempDir(), "shot.png")
		receipt := harnesstest.Node(t, harness.Script{
			Path: "api/job.mjs", Args: []string{invoicePath, shot}, Endpoint: session.Get("webSocketDebuggerUrl").Str, Token: c.token,
			Env: []string{"TMPDIR=" + c.gateway.TempDir},
		})
		screenshot, _ := os.ReadFile(shot)
		judge(t, receipt, screenshot)
		equal(t, "the page afterwards", gjson.Get(curl(t, "/v1/pages/"+page), "title").Str, "Claim sent")
	})

	for name, connect := range map[string]func(*testing.T) toolClient{
		"MCP over HTTP": func(t *testing.T) toolClient { return connectHTTP(c.in(t)) },
		"MCP on stdio":  func(t *testing.T) toolClient { return connectStdio(t, harnesstest.Home(t, harness.Options{})) },
	} {
		t.Run(name, func(t *testing.T) {
			tools := connect(t)
			session := tools.json("session_create", nil).Get("id").Str
			page := tools.json("page_open", P{"sessionId": session, "url": c.site.URL + "/portal/claim"}).Get("id").Str
			// As an agent does it: read the page, then act on a reference.
			act := func(tool, line string, more P) {
				t.Helper()
				snapshot := tools.text("a11y_snapshot", P{"pageId": page})
				match := regexp.MustCompile(line + ` \[ref=(\w+)\]`).FindStringSubmatch(snapshot)
				if match == nil {
					t.Fatalf("no %s in\n%s", line, snapshot)
				}
				arguments := P{"pageId": page, "ref": match[1]}
				maps.Copy(arguments, more)
				tools.json(tool, arguments)
			}
			act("type_text", `textbox "User"`, P{"text": "ada"})
			act("type_text", `textbox "Password"`, P{"text": "lovelace"})
			act("press_key", `textbox "Password"`, P{"key": "Enter"})
			act("type_text", `textbox "Reason"`, P{"text": "Café"})
			act("select_option", `combobox "Currency"`, P{"value": "eur"})
			act("click", `checkbox "Urgent"`, nil)
			path := tools.json("file_put", P{"sessionId": session, "name": "invoice.bin", "base64": invoice}).Get("path").Str
			act("upload_file", `button "Invoice"`, P{"paths": []string{path}})
			act("click", `button "Send"`, nil)
			tools.json("wait_for", P{"pageId": page, "text": "Claim sent"})
			act("click", `button "Download the receipt"`, nil)
			guid := tools.json("download_list", P{"sessionId": session, "wait": 1}).Get("downloads.0.guid").Str
			receipt := tools.call("download_get", P{"sessionId": session, "guid": guid}).(*mcp.EmbeddedResource).Resource.Text
			judge(t, receipt, tools.call("screenshot", P{"pageId": page}).(*mcp.ImageContent).Data)
		})
	}
}
