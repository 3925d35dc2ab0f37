package record

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// pythonOf returns the interpreter of the environment that holds the package,
// which is at PREFIX/lib/pythonX.Y/site-packages/playwright.
func pythonOf(client Client) string {
	own := filepath.Join(client.Dir, "..", "..", "..", "..", "bin", "python3")
	if _, err := exec.LookPath(own); err != nil {
		return "python3"
	}
	return own
}

// driverOf finds the playwright-core that a Python package drives. It sends all
// but a few of the package's texts, and need not have the package's version.
func driverOf(ctx context.Context, client Client) (Client, error) {
	const ask = "import sys; sys.path.insert(0, sys.argv[1]); from playwright._impl._driver import compute_driver_executable as find; print(find()[1])"
	cli, err := exec.CommandContext(ctx, pythonOf(client), "-c", ask, filepath.Dir(client.Dir)).CombinedOutput()
	if err != nil {
		return Client{}, fmt.Errorf("ask %s for its driver: %w\n%s", client, err, cli)
	}
	script, err := filepath.EvalSymlinks(strings.TrimSpace(string(cli)))
	if err != nil {
		return Client{}, fmt.Errorf("find the driver of %s: %w", client, err)
	}
	return Locate(filepath.Dir(script))
}
