package chromium

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheHeadlessShellIsPreferredEvenFromACache(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir+"/bin")
	t.Setenv("PLAYWRIGHT_BROWSERS_PATH", dir+"/playwright")
	t.Setenv("PUPPETEER_CACHE_DIR", dir+"/puppeteer")
	for _, best := range []string{
		"bin/chromium",
		"puppeteer/chrome-headless-shell/linux-150.0/chrome-headless-shell-linux64/chrome-headless-shell",
		"playwright/chromium_headless_shell-1200/chrome-linux/headless_shell",
		"playwright/chromium_headless_shell-1201/chrome-linux/headless_shell",
		"bin/chromium-headless-shell",
	} {
		best = filepath.Join(dir, best)
		if os.MkdirAll(filepath.Dir(best), 0o700) != nil || os.WriteFile(best, nil, 0o700) != nil {
			t.Fatal("cannot write", best)
		}
		if got, err := Find(""); got != best {
			t.Errorf("found %s (%v), want %s", got, err, best)
		}
	}
	if got, _ := FindHeaded(""); got != dir+"/bin/chromium" {
		t.Errorf("for a window, found %s", got)
	}
	if _, err := Find(dir + "/missing"); err == nil || !strings.Contains(err.Error(), "[browser].executable") {
		t.Errorf("a wrong setting gave %v", err)
	}
}

func TestWithoutABrowserTheErrorSaysHowToInstallOne(t *testing.T) {
	if _, err := find("", nil); err == nil || !strings.Contains(err.Error(), "install") {
		t.Error(err)
	}
	for want, got := range map[string]string{
		"apt-get": installCommand("linux", "NAME=x\nID=debian\n"), "dnf": installCommand("linux", `ID="fedora"`),
		"npx": installCommand("linux", "ID=ubuntu\nID_LIKE=debian"), "brew": installCommand("darwin", ""),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestTheSandboxIsOffOnlyForRoot(t *testing.T) {
	if off := slices.Contains(Flags("chromium"), "--no-sandbox"); off != (os.Geteuid() == 0) {
		t.Errorf("--no-sandbox is %v for user %d", off, os.Geteuid())
	}
}
