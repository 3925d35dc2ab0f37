// Package harness runs the product from outside, as a user does: the gateway and a plain Chromium
// as processes, Node scripts, and a raw CDP client. Tests, cmd/smoke and cmd/bench share it.
//
// It does not import package testing (see harnesstest), and its client shares no codec with the
// gateway, so that a fault in one cannot hide a fault in the other.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// BinaryVariable names a gateway binary to use in place of a fresh build, such as one built with -race.
const BinaryVariable = "HARNESS_GATEWAY_BINARY"

// Root returns the folder that holds go.mod.
var Root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOMOD: %w", err)
	}
	goMod := strings.TrimSpace(string(out))
	if filepath.Base(goMod) != "go.mod" {
		return "", errors.New("no go.mod here: run this from inside the repository")
	}
	return filepath.Dir(goMod), nil
})

// Binary returns the path of the gateway under test, and builds it on first use.
var Binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv(BinaryVariable); path != "" {
		return filepath.Abs(path)
	}
	root, err := Root()
	if err != nil {
		return "", err
	}
	// A fixed path lets go build skip the link when nothing changed, and leaves nothing to clean up.
	path := filepath.Join(root, ".artifacts", "harness", "gateway")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/gateway")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the gateway: %w\n%s", err, out)
	}
	return path, nil
})
