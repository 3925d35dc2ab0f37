package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string) (Config, error) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("GATEWAY_HOME", home)
	t.Setenv("GATEWAY_BROWSER_EXECUTABLE", "")
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load("")
}

func TestExampleHoldsEveryKeyAtItsDefault(t *testing.T) {
	example, err := os.ReadFile("../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	got, err := load(t, string(example))
	got.Home, got.File = "", ""
	want := Default()
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the example gives %+v (%v), want %+v", got, err, want)
	}
	for title, section := range named(reflect.ValueOf(want)) {
		_, text, _ := strings.Cut(string(example), "\n["+title+"]")
		text, _, _ = strings.Cut(text, "\n[")
		for key := range named(section) {
			if !regexp.MustCompile(`(?m)^` + key + ` = `).MatchString(text) {
				t.Errorf("the example lacks [%s].%s", title, key)
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           "[cdp]\nport = 9333\nauto_session = false\n[session]\nidle_timeout = \"48h\"\n",
		"byte-order mark": "\ufeff[cdp]\nport = 9333\nauto_session = false\n[session]\nidle_timeout = \"48h\"",
		"CRLF":            "[cdp]\r\nport = 9333\r\nauto_session = false\r\n[session]\r\nidle_timeout = \"48h\"\r\n",
		"letter case":     "[CDP]\nPort = 9333\nAuto-Session = false\n[Session]\nIDLE_TIMEOUT = \"48H\"\n",
		"quoted":          "version = \"1\"\n[cdp]\nport = \" 9333\"\nauto_session = \"False\"\n[session]\nidle_timeout = \"2 d\"\n",
		"dotted":          "cdp.port = 9333.0\ncdp.auto_session = false\nsession.idle_timeout = \"1d24h\"\n",
	} {
		c, err := load(t, text)
		if err != nil || c.CDP.Port != 9333 || c.CDP.AutoSession || c.Session.IdleTimeout != 48*time.Hour {
			t.Errorf("%s: %+v %+v (%v)", name, c.CDP, c.Session, err)
		}
	}
}

func TestMistakesNameTheKey(t *testing.T) {
	for text, want := range map[string]string{
		"[cdp]\nprot = 1":                             "unknown key [cdp].prot",
		"[cpd]\nport = 1":                             `section "cpd"`,
		"port = 1":                                    `"port"`,
		"version = 2":                                 "version is 2",
		"[session]\nidle_timeout = 30":                `[session].idle_timeout: "30" is not valid: write a positive duration with a unit`,
		"[session]\nidle_timeout = \"-1s\"":           "[session].idle_timeout",
		"[cdp]\nport = 1\nPort = 2":                   "[cdp].port is set twice",
		"[cdp]\nport = 1\n[CDP]\nport = 2":            "[cdp].port is set twice",
		"[cdp]\nport = 70000":                         "[cdp].port",
		"[cdp]\nhost = \"\"":                          "[cdp].host",
		"[limits]\nsessions = 0":                      "[limits].sessions",
		"[limits]\nmessage_size = \"1GiB\"":           "[limits].message_size",
		"[files]\nquota = \"5 parsecs\"":              "[files].quota",
		"[files]\nupload_roots = [\"\"]":              "[files].upload_roots",
		"[tls]\nkey = \"a\"":                          "[tls].certificate",
		"[auth]\nissuer = \"\"":                       "[auth].issuer",
		"[auth]\njwks_url = \"http://example.com/k\"": "[auth].jwks_url",
		"[auth]\njwks_url = \"::\"":                   "[auth].jwks_url",
		"[browser]\nflags = [\"--no-proxy-server\"]":  "[browser].flags",
		"[cdp]\nport = ":                              "line 2",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestEnvironmentBeatsTheFile(t *testing.T) {
	t.Setenv("GATEWAY_CDP_PORT", "2")
	t.Setenv("GATEWAY_EGRESS_DENY", "a.test, b.test")
	t.Setenv("GATEWAY_TOKEN", "not a setting")
	c, err := load(t, "[cdp]\nport = 1\n[egress]\ndeny = [\"c.test\"]\n[files]\nupload_roots = [\"in\"]\nquota = \"1.5 MB\"")
	if err != nil || c.CDP.Port != 2 || strings.Join(c.Egress.Deny, " ") != "a.test b.test" {
		t.Fatalf("%+v %+v (%v)", c.CDP, c.Egress, err)
	}
	if c.Files.UploadRoots[0] != Path(filepath.Join(c.Home, "in")) || c.Files.Quota != 1_500_000 {
		t.Errorf("%+v", c.Files)
	}
	t.Setenv("GATEWAY_EGRESS_DENNY", "x")
	if _, err := load(t, ""); err == nil || !strings.Contains(err.Error(), "GATEWAY_EGRESS_DENNY") {
		t.Errorf("a misspelt variable gave %v", err)
	}
}

func TestNamedFileMustExist(t *testing.T) {
	t.Setenv("GATEWAY_HOME", t.TempDir())
	if _, err := Load(""); err != nil {
		t.Error(err)
	}
	if _, err := Load("missing.toml"); err == nil {
		t.Error("a missing --config file was ignored")
	}
}
