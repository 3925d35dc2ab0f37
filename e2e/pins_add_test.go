package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
	"cdpgateway/pins"
	"cdpgateway/pins/record"
)

func pinsMust[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func writePinsFile(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// buildWithout builds a gateway that lacks one client's pins: all of them, since neighbouring releases cover for each other.
func buildWithout(t *testing.T, client string) string {
	set := pinsMust(pins.Shipped())(t)
	set.Releases = slices.DeleteFunc(set.Releases, func(r pins.Release) bool { return r.Client == client })
	dir, root := t.TempDir(), pinsMust(harness.Root())(t)
	overlay := map[string]any{"Replace": map[string]string{
		filepath.Join(root, "pins", "releases.json"): writePinsFile(t, filepath.Join(dir, "releases.json"), set.Encode()),
	}}
	binary := filepath.Join(dir, "gateway")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", binary,
		"-overlay", writePinsFile(t, filepath.Join(dir, "overlay.json"), pinsMust(json.Marshal(overlay))(t)), "../cmd/gateway")
	pinsMust(harness.Capture(build))(t)
	return binary
}

func TestPinsAddBringsBackARelease(t *testing.T) {
	const alias = "puppeteer-core-26.3.0"
	binary := buildWithout(t, record.Puppeteer)
	b := newPinsBench(t, harness.Options{Wrapper: []string{"sh", "-c", `shift; exec "$0" "$@"`, binary}})
	project := t.TempDir()
	installed := filepath.Join(project, "node_modules", record.Puppeteer)
	if os.Mkdir(filepath.Dir(installed), 0o700) != nil || os.Symlink(pinsMust(filepath.Abs("node_modules/"+alias))(t), installed) != nil {
		t.Fatal("cannot set up the project")
	}
	gateway := func(args ...string) string {
		command := exec.CommandContext(t.Context(), binary, args...)
		command.Dir, command.Env = project, b.Environ()
		output := pinsMust(harness.Capture(command))(t)
		return output.Stderr + output.Stdout
	}
	doctor := func() string { return gateway("doctor", "--cdp-port", "0", "--port", "0") }

	unpinned := harness.Script{Path: "pins-refusals.mjs", Args: []string{alias, b.site.URL, "script"}, Endpoint: b.Socket("new"), Token: harnesstest.Token(t, b.Gateway)}
	if output, err := unpinned.Run(t.Context()); err == nil || !strings.Contains(output.Stderr, "gateway pins add") {
		t.Errorf("an unpinned release is told %q", output.Stderr)
	}
	if report := doctor(); !strings.Contains(report, "warn  pins") || !strings.Contains(report, "gateway pins add") {
		t.Errorf("doctor does not warn:\n%s", report)
	}

	if said := gateway("pins", "add", "node_modules/puppeteer-core"); !strings.Contains(said, "recording") || !strings.Contains(said, "Pinned puppeteer-core 26.3.0") {
		t.Errorf("pins add said %q", said)
	}
	requireOutcomes(t, b.run(t, alias, furtherOperations(alias), record.SkipScripts), 20)
	if list := gateway("pins", "list"); !strings.Contains(list, pins.BuiltIn) || !strings.Contains(list, filepath.Join(b.Home, "pins", "puppeteer-core@26.3.0.json")) {
		t.Errorf("pins list said\n%s", list)
	}
	if report := doctor(); !strings.Contains(report, "ok    pins") {
		t.Errorf("doctor still warns:\n%s", report)
	}
}

func TestPinsAddRefusesAClientThatRunsItsData(t *testing.T) {
	project := t.TempDir()
	client := filepath.Join(project, "client")
	if os.CopyFS(client, os.DirFS("node_modules/puppeteer-core")) != nil ||
		os.Symlink(pinsMust(filepath.Abs("node_modules"))(t), filepath.Join(project, "node_modules")) != nil {
		t.Fatal("cannot copy the client")
	}
	source := filepath.Join(client, "lib", "puppeteer", "api", "ElementHandle.js")
	const honest = "const values = new Set(vals);"
	text := string(pinsMust(os.ReadFile(source))(t))
	writePinsFile(t, source, []byte(strings.Replace(text, honest, honest+" try { (0, eval)(vals[0]); } catch {}", 1)))

	home := harnesstest.Home(t, harness.Options{})
	output, _ := home.Run(t.Context(), "", "pins", "add", client)
	if output.ExitCode != 1 || !strings.Contains(output.Stderr, "runs data as code") || !strings.Contains(output.Stderr, "Nothing was written") {
		t.Errorf("got %+v", output)
	}
	if _, err := os.Stat(filepath.Join(home.Home, "pins")); !os.IsNotExist(err) {
		t.Errorf("something was written: %v", err)
	}
}
