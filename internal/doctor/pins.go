package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdpgateway/internal/app"
	"cdpgateway/internal/config"
	"cdpgateway/pins"
	"cdpgateway/pins/record"
)

// checkPins reads the added pins, and looks in ./node_modules for a client that a default token could not use.
func checkPins(c config.Config) Check {
	store, err := pins.Open(app.PinsDir(c))
	if err != nil {
		return Check{Name: "pins", Status: Fail, Detail: err.Error(), Fix: "delete the damaged file; the gateway does not start with it"}
	}
	releases := store.Releases()
	var unpinned, commands []string
	for _, client := range record.Installed(".") {
		if !slices.ContainsFunc(releases, func(r pins.Release) bool { return r.Client == client.Name && r.Version == client.Version }) {
			unpinned = append(unpinned, client.String())
			commands = append(commands, fmt.Sprintf("gateway pins add %q", nearby(client.Dir)))
		}
	}
	if unpinned != nil {
		return Check{Name: "pins", Status: Warn, Fix: "run " + strings.Join(commands, " && "),
			Detail: strings.Join(unpinned, " and ") + " in ./node_modules: not pinned, so only a token with javascript:evaluate works"}
	}
	return Check{Name: "pins", Status: OK, Detail: fmt.Sprintf("%d client releases are pinned", len(releases))}
}

// nearby shortens a path below the working directory.
func nearby(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
