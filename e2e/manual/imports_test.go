package manual_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cdpgateway/internal/harness"
)

// layers lists the shipped packages from the top down. A package imports only from lower lines.
var layers = []string{
	"cmd/gateway",
	"gateway internal/doctor",
	"internal/mcp internal/metrics pins/record",
	"play internal/control",
	"internal/app internal/driver internal/fixture",
	"internal/relay",
	"allowlist broker",
	"pins internal/chromium internal/egress internal/files internal/auth internal/audit",
	"internal/cdp internal/config internal/capability internal/buffers internal/rawio internal/scratch internal/spelling",
}

// apart holds what a package must not import although it stands lower.
var apart = map[string][]string{
	"allowlist":       {"os", "net", "net/http", "internal/chromium", "internal/egress", "internal/files"},
	"broker":          {"pins", "net/http", "github.com/coder/websocket"},
	"gateway":         {"allowlist", "pins", "internal/chromium"},
	"internal/driver": {"broker", "allowlist", "internal/relay", "internal/chromium"},
}

func TestImportOrder(t *testing.T) {
	layerOf := func(name string) int {
		return slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), name) })
	}
	const ours = "cdpgateway/"
	listing := must(harness.Capture(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ours+"cmd/gateway")))
	seen := 0
	for line := range strings.Lines(listing.Stdout) {
		paths := strings.Fields(line)
		name, isOurs := strings.CutPrefix(paths[0], ours)
		if !isOurs {
			continue
		}
		if seen++; layerOf(name) < 0 {
			t.Errorf("%s is in the binary, and in no layer", name)
		}
		for _, path := range paths[1:] {
			if imported, isOurs := strings.CutPrefix(path, ours); isOurs && layerOf(imported) <= layerOf(name) || slices.Contains(apart[name], imported) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
	}
	if listed := len(strings.Fields(strings.Join(layers, " "))); seen != listed {
		t.Errorf("the binary has %d packages of ours, and the layers list %d", seen, listed)
	}
}
