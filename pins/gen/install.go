package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cdpgateway/pins/record"
)

// shipped says which releases get pins, as npm ranges. Playwright 1.58.0 and
// 1.60.0 are the drivers of Playwright for Python 1.58 on PyPI and on conda-forge.
var shipped = []string{
	record.Playwright + "@1.58.0 || 1.60.0 || >=1.61.0",
	record.Puppeteer + "@24.30.0 || >=25.0.0",
}

const shippedPython = record.PlaywrightPython + "@1.58.0"

func supported(ctx context.Context) (releases []string, err error) {
	for _, versions := range shipped {
		out, err := exec.CommandContext(ctx, "npm", "view", "--json", versions, "version").Output()
		var found []string
		if err == nil {
			err = json.Unmarshal(out, &found)
		}
		if err != nil {
			return nil, fmt.Errorf("npm view %q: %w", versions, err)
		}
		name, _, _ := strings.Cut(versions, "@")
		for _, version := range found {
			releases = append(releases, name+"@"+version)
		}
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		log.Printf("%s keeps its pins: recording it needs micromamba", shippedPython)
		return releases, nil
	}
	return append(releases, shippedPython), nil
}

// install returns the package folder of a release, which may be given as that folder.
func install(ctx context.Context, cache, release string) (string, error) {
	if _, err := os.Stat(release); err == nil {
		return release, nil
	}
	name, version, _ := strings.Cut(release, "@")
	prefix, err := filepath.Abs(filepath.Join(cache, name+"-"+version))
	if err != nil {
		return "", err
	}
	command := []string{"npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", release}
	folder := filepath.Join(prefix, "node_modules", name)
	switch name {
	case record.Playwright:
		command = append(command, "playwright@"+version) // for the real matchers
	case record.PlaywrightPython:
		command = []string{"micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", name + "=" + version, "playwright=1.60.0"}
		folder = filepath.Join(prefix, "lib", "python3.*", "site-packages", "playwright")
	}
	if out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("install %s: %w\n%s", release, err, out)
	}
	found, _ := filepath.Glob(folder)
	if len(found) == 0 {
		return "", fmt.Errorf("install %s: nothing is at %s", release, folder)
	}
	return found[0], nil
}
