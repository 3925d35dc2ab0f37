// Package clients runs the snippets of docs/clients.md against the gateway.
package clients

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

type P = harness.P

const named = "--allow javascript:evaluate"

// clients run their snippet on the fixture's sign-in page, and return what they saw of it.
var clients = []struct {
	heading string
	run     func(ctx context.Context, snippet string) (string, error)
	sees    string
	// refusal is in what the client says when it may not run script.
	refusal string
}{
	{"@playwright/mcp", func(ctx context.Context, snippet string) (string, error) {
		return withTools(ctx, snippet, func(call func(string, P) string) string {
			call("browser_navigate", P{"url": os.Getenv("SITE")})
			field := find(`textbox "User" \[ref=(\w+)`, call("browser_snapshot", P{}))
			call("browser_type", P{"target": field, "text": "ada"})
			call("browser_take_screenshot", P{})
			return call("browser_snapshot", P{})
		})
	}, "]: ada", named},
	{"chrome-devtools-mcp", func(ctx context.Context, snippet string) (string, error) {
		return withTools(ctx, snippet, func(call func(string, P) string) string {
			call("navigate_page", P{"pageId": 1, "url": os.Getenv("SITE")})
			field := find(`uid=(\S+) textbox "User`, call("take_snapshot", P{"pageId": 1}))
			call("fill", P{"pageId": 1, "uid": field, "value": "ada"})
			call("take_screenshot", P{"pageId": 1})
			return call("take_snapshot", P{"pageId": 1})
		})
	}, `value="ada"`, "fill: Error: Element"},
	{"agent-browser", func(ctx context.Context, snippet string) (string, error) {
		// Its daemon must go even if a step fails.
		return output(exec.CommandContext(ctx, "sh", "-ec", "trap 'test $? = 0 || npx agent-browser close' EXIT\n"+snippet))
	}, `heading "Sign in"`, ""},
	{"Lighthouse, through Puppeteer", func(ctx context.Context, snippet string) (string, error) {
		return output(exec.CommandContext(ctx, "node", "--input-type=module", "--eval", snippet))
	}, "first paint: ", named},
	{"chromedp", compiled(withChromedp), "Sign in", named},
	{"go-rod", compiled(withRod), "Sign in", named},
}

func TestSnippets(t *testing.T) {
	manual, err := os.ReadFile("../../docs/clients.md")
	if err != nil {
		t.Fatal(err)
	}
	site, err := fixture.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer site.Close()
	gateway := harnesstest.Gateway(t, harness.Options{})
	// A socket's path must be short, which t.TempDir's is not.
	scratch, err := os.MkdirTemp("", "clients")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	for name, value := range map[string]string{
		"CDP": gateway.Socket("new"), "SITE": site.URL + "/portal/login", "TMPDIR": gateway.TempDir,
		"HOME": scratch, "AGENT_BROWSER_SOCKET_DIR": scratch, "PLAYWRIGHT_MCP_OUTPUT_DIR": scratch,
		"npm_config_offline": "true", "npm_config_update_notifier": "false",
	} {
		t.Setenv(name, value)
	}

	for _, client := range clients {
		heading := regexp.QuoteMeta(client.heading)
		snippet := find(`(?s)\n## `+heading+"\n.*?```\\w+\n(.*?)```", string(manual))
		needsScript := find(`\n\| `+heading+` \|[^|]*\| (\w+)`, string(manual))
		for token, flags := range map[string][]string{"with script": {"--allow", "javascript:evaluate"}, "default token": nil} {
			t.Run(client.heading+"/"+token, func(t *testing.T) {
				t.Setenv("GATEWAY_TOKEN", harnesstest.Token(t, gateway, flags...))
				saw, err := client.run(harnesstest.Context(t), snippet)
				works := err == nil && strings.Contains(saw, client.sees)
				if flags == nil && needsScript == "Yes" {
					if works || !strings.Contains(fmt.Sprint(saw, err, errors.Unwrap(err)), client.refusal) {
						t.Errorf("it should fail with %q: %v\n%.2000s", client.refusal, err, saw)
					}
				} else if !works {
					t.Errorf("%v\n%.2000s", err, saw)
				}
			})
		}
	}
}

func find(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func output(command *exec.Cmd) (string, error) {
	result, err := harness.Capture(command)
	return result.Stdout, err
}

// compiled runs a function of snippets_test.go, if the manual shows its text.
func compiled(run func(context.Context) (string, error)) func(context.Context, string) (string, error) {
	return func(ctx context.Context, snippet string) (string, error) {
		source, err := os.ReadFile("snippets_test.go")
		squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		if err != nil || snippet == "" || !strings.Contains(squeeze(string(source)), squeeze(snippet)) {
			return "", errors.Join(err, errors.New("the manual's snippet is not the one in snippets_test.go"))
		}
		return run(ctx)
	}
}

// withTools starts an MCP server and lets use call its tools, until one fails.
func withTools(ctx context.Context, command string, use func(call func(string, P) string) string) (saw string, err error) {
	transport := &mcp.CommandTransport{Command: exec.CommandContext(ctx, "sh", "-c", command)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return "", err
	}
	defer session.Close()
	saw = use(func(name string, arguments P) (text string) {
		if err != nil {
			return ""
		}
		var result *mcp.CallToolResult
		if result, err = session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments}); err != nil {
			return ""
		}
		for _, content := range result.Content {
			if part, ok := content.(*mcp.TextContent); ok {
				text += part.Text
			}
		}
		if result.IsError {
			err = fmt.Errorf("%s: %s", name, text)
		}
		return text
	})
	return saw, err
}

// go-rod takes every frame for a message, and panics on a ping or a close frame.
func TestRodOutlivesThePingInterval(t *testing.T) {
	gateway := harnesstest.Gateway(t, harness.Options{Config: "[limits]\nping_interval = \"100ms\"\n"})
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(600 * time.Millisecond)
		fmt.Fprint(w, "<!doctype html><link rel=icon href=data:,><h1>Late</h1>")
	}))
	defer slow.Close()
	t.Setenv("GATEWAY_TOKEN", harnesstest.Token(t, gateway, "--allow", "javascript:evaluate"))
	t.Setenv("CDP", gateway.Socket("new"))
	t.Setenv("SITE", slow.URL)
	if heading, err := withRod(harnesstest.Context(t)); heading != "Late" {
		t.Errorf("got %q, %v", heading, err)
	}
}
