package daemon_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

func TestTokenFlags(t *testing.T) {
	g, ctx := ht.Home(t, harness.Options{}), ht.Context(t)
	inspect := func(flags ...string) gjson.Result {
		return gjson.Parse(must(g.Run(ctx, "Bearer "+ht.Token(t, g, flags...)+"\n", "token", "inspect")).Stdout)
	}
	own, guest := inspect(), inspect("--principal", "ci", "--ttl", "7d", "--allow", "javascript:evaluate, network:proxy", "--deny", "file:upload")
	for token, want := range map[*gjson.Result]map[string]bool{
		&own:   {"local": true, "network:private": true, "file:upload": true, "javascript:evaluate": false, "authority:admin": false},
		&guest: {`"ci"`: true, "network:private": false, "file:upload": false, "javascript:evaluate": true, "network:proxy": true},
	} {
		for part, held := range want {
			if strings.Contains(token.Raw, part) != held {
				t.Errorf("%s in %s", part, token.Raw)
			}
		}
	}
	if hours := own.Get("expiresAt").Time().Sub(own.Get("issuedAt").Time()).Hours(); hours < 11.9 || hours > 12.1 {
		t.Errorf("it lasts %v hours", hours)
	}
	for arguments, want := range map[string]string{
		"--ttl=30": "with a unit", "--allow=javascript": "javascript:evaluate", "--principal=": "a principal is",
		"--allow=page:read --deny=page:read": "both", "inspect": "standard input", "revoke": "standard input",
	} {
		if out, _ := g.Run(ctx, "", append([]string{"token"}, strings.Fields(arguments)...)...); out.ExitCode == 0 || out.Stdout != "" || !strings.Contains(out.Stderr, want) {
			t.Errorf("token %s: %+v", arguments, out)
		}
	}
	foreign := ht.Token(t, ht.Home(t, harness.Options{}))
	for _, command := range []string{"inspect", "revoke"} {
		_, err := g.Run(ctx, foreign, "token", command)
		wantError(t, err, "not signed by a key")
	}
}

func TestTokenRefusesAFileUnlessTold(t *testing.T) {
	g := ht.Home(t, harness.Options{})
	for flag, written := range map[string]bool{"--ttl=1h": false, "--stdout": true} {
		file := must(os.Create(filepath.Join(t.TempDir(), "token")))
		command := g.Command(ht.Context(t), "token", flag)
		command.Stdout = file
		if err := command.Run(); (err == nil) != written || (must(file.Stat()).Size() > 0) != written {
			t.Errorf("%s gave %v", flag, err)
		}
		file.Close()
	}
}

func TestStartUpSaysWhatToDoNext(t *testing.T) {
	r := start(t, "")
	shell := exec.CommandContext(r.ctx, "sh", "-c", gjson.Get(r.logged("gateway.listening"), "next").Str+`; printf %s "$GATEWAY_TOKEN"`)
	shell.Dir, shell.Env = "/", []string{}
	r.dial("new", string(must(shell.Output())))

	port := r.CDP[strings.LastIndex(r.CDP, ":")+1:]
	_, err := r.Run(r.ctx, "", "cdp", "--cdp-port", port, "--port", "0")
	wantError(t, err, "127.0.0.1:"+port, "--cdp-port")
	_, err = ht.Home(t, harness.Options{Config: "[cdp]\nhost = \"0.0.0.0\""}).Run(r.ctx, "", "cdp", "--cdp-port", "0", "--port", "0")
	wantError(t, err, "[cdp].host", "[tls].terminated_by_proxy")
}

func TestDoctor(t *testing.T) {
	r := start(t, "")
	portOf := func(url string) string { return url[strings.LastIndex(url, ":")+1:] }
	out, err := r.Run(r.ctx, "", "doctor", "--cdp-port", portOf(r.CDP), "--port", portOf(r.HTTP))
	if err != nil || strings.Count(out.Stdout, "held by a running gateway") != 2 || !regexp.MustCompile(`ok +launch`).MatchString(out.Stdout) || strings.Contains(out.Stdout, "\x1b") {
		t.Errorf("%v\n%s", err, out.Stdout)
	}

	sick := ht.Home(t, harness.Options{Env: []string{"GATEWAY_BROWSER_EXECUTABLE=/bin/false"}})
	ht.Token(t, sick)
	must(0, os.Chmod(sick.Home+"/signing-key.json", 0o644))
	must(0, os.WriteFile(sick.Home+"/revocations.json", []byte("{"), 0o600))
	for g, want := range map[*harness.Gateway]string{sick: `["key","revocations","cdp-port","launch"]`, ht.Home(t, harness.Options{Config: "[cdp]\nprot = 1"}): `["config"]`} {
		out, _ = g.Run(r.ctx, "", "doctor", "--json", "--cdp-port", portOf(newSite(t).URL), "--port", "0")
		failed := gjson.Get(out.Stdout, `checks.#(status=="fail")#`)
		if out.ExitCode != 1 || failed.Get("#.name").Raw != want || len(failed.Get("#.fix").Array()) != len(failed.Array()) {
			t.Errorf("exit %d: %s", out.ExitCode, out.Stdout)
		}
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	g, ctx := ht.Home(t, harness.Options{}), ht.Context(t)
	_, listing, _ := strings.Cut(must(g.Run(ctx, "", "--help")).Stdout, "Commands:")
	commands := regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  `).FindAllStringSubmatch(listing, -1)
	if len(commands) < 12 {
		t.Fatalf("only %d commands in %s", len(commands), listing)
	}
	for _, command := range commands {
		if help := must(g.Run(ctx, "", append(strings.Fields(command[1]), "--help")...)).Stdout; !strings.Contains(help, "Example") {
			t.Errorf("gateway %s --help has no example", command[1])
		}
	}
}
