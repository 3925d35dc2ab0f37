// Package chromium finds, launches, supervises and reaps the browser, and
// carries messages over its pipe. It knows nothing of sessions or tokens.
package chromium

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// places lists where to look, best first: the headless shell starts twice as
// fast and takes a quarter of the memory per context. A bare name is looked up
// on PATH, and the rest are patterns.
func places() []string {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	playwright := cmp.Or(os.Getenv("PLAYWRIGHT_BROWSERS_PATH"), filepath.Join(cache, "ms-playwright"))
	puppeteer := cmp.Or(os.Getenv("PUPPETEER_CACHE_DIR"), filepath.Join(home, ".cache", "puppeteer"))
	return []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell",
		playwright + "/chromium_headless_shell-*/*/chrome-headless-shell",
		playwright + "/chromium_headless_shell-*/*/headless_shell",
		puppeteer + "/chrome-headless-shell/*/*/chrome-headless-shell",
		"chromium", "chromium-browser", "google-chrome-stable", "google-chrome",
		"/usr/lib/chromium/chromium", "/opt/google/chrome/chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		playwright + "/chromium-*/*/chrome", playwright + "/chromium-*/*/*.app/Contents/MacOS/*",
		puppeteer + "/chrome/*/*/chrome", puppeteer + "/chrome/*/*/*.app/Contents/MacOS/*",
	}
}

// Find returns the configured browser or, for "", the best one installed.
func Find(configured string) (string, error) { return find(configured, places()) }

// FindHeaded is Find for a browser that can show a window.
func FindHeaded(configured string) (string, error) {
	if IsHeadlessShell(configured) {
		configured = ""
	}
	return find(configured, slices.DeleteFunc(places(), IsHeadlessShell))
}

func find(configured string, places []string) (string, error) {
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fmt.Errorf("[browser].executable cannot be run (%w); correct it, or leave it empty to search", err)
		}
		return filepath.Abs(path)
	}
	for _, place := range places {
		candidates := []string{place}
		if filepath.IsAbs(place) {
			candidates, _ = filepath.Glob(place)
			slices.Reverse(candidates) // the latest download first
		}
		for _, candidate := range candidates {
			if path, err := exec.LookPath(candidate); err == nil {
				return path, nil
			}
		}
	}
	release, _ := os.ReadFile("/etc/os-release")
	return "", fmt.Errorf("no Chromium found; install one with `%s`, or set [browser].executable",
		installCommand(runtime.GOOS, string(release)))
}

// IsHeadlessShell reports whether the executable is the build without windows.
func IsHeadlessShell(executable string) bool {
	return strings.Contains(filepath.Base(executable), "headless")
}

func installCommand(goos, osRelease string) string {
	if goos == "darwin" {
		return "brew install --cask google-chrome"
	}
	// Ubuntu is left out: its package is a snap, confined to folders of its own.
	byDistribution := map[string]string{
		"debian": "sudo apt-get install chromium-headless-shell",
		"fedora": "sudo dnf install chromium",
		"alpine": "sudo apk add chromium",
		"arch":   "sudo pacman -S chromium",
	}
	for line := range strings.Lines(osRelease) {
		if id, ok := strings.CutPrefix(line, "ID="); ok {
			if command, known := byDistribution[strings.Trim(id, "\"\n")]; known {
				return command
			}
		}
	}
	return "npx playwright install --with-deps chromium-headless-shell"
}
