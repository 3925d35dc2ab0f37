package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// The clients that can be pinned.
const (
	Playwright       = "playwright-core"
	Puppeteer        = "puppeteer-core"
	PlaywrightPython = "playwright-python"
)

// cores maps each npm package that drives a browser to the one that speaks the protocol for it.
var cores = map[string]string{
	Playwright: Playwright, "playwright": Playwright, "@playwright/test": Playwright,
	Puppeteer: Puppeteer, "puppeteer": Puppeteer,
}

// Client is an installed client package.
type Client struct {
	Name    string `json:"client"`
	Version string `json:"version"`
	Dir     string `json:"dir"`
	TestDir string `json:"testDir,omitempty"` // the same release of Playwright's test package, if it is there
}

func (c Client) String() string { return c.Name + " " + c.Version }

// Locate identifies the client package at dir, going from a wrapper such as puppeteer to its core.
func Locate(dir string) (Client, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // pnpm keeps a package's dependencies beside its real folder.
	}
	if err != nil {
		return Client{}, fmt.Errorf("find the client package: %w", err)
	}
	if python, ok := pythonPackage(dir); ok {
		return python, nil
	}
	client := npmPackage(dir)
	core := cores[client.Name]
	if core == "" {
		example := filepath.Join("node_modules", Playwright)
		if within := Installed(dir); len(within) > 0 {
			example = within[0].Dir
		}
		return Client{}, fmt.Errorf("%s is no Playwright or Puppeteer package; name the package's own folder, such as %s", dir, example)
	}
	if client.Name != core {
		wrapper := client
		if client = dependency(dir, core); client.Name == "" {
			return Client{}, fmt.Errorf("%s is installed without %s; run `npm install` first", wrapper, core)
		}
	}
	if test := dependency(client.Dir, "playwright"); core == Playwright && test.Version == client.Version {
		client.TestDir = test.Dir
	}
	return client, nil
}

// Installed lists the clients in a project's node_modules.
func Installed(project string) []Client {
	var clients []Client
	for name := range cores {
		dir := filepath.Join(project, "node_modules", name)
		if cores[npmPackage(dir).Name] == "" {
			continue
		}
		if client, err := Locate(dir); err == nil && !slices.Contains(clients, client) {
			clients = append(clients, client)
		}
	}
	slices.SortFunc(clients, func(a, b Client) int { return slices.Compare([]byte(a.Dir), []byte(b.Dir)) })
	return clients
}

// npmPackage returns the zero Client if dir holds no readable package.
func npmPackage(dir string) Client {
	var manifest struct{ Name, Version string }
	file, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err != nil || json.Unmarshal(file, &manifest) != nil {
		return Client{}
	}
	return Client{Name: manifest.Name, Version: manifest.Version, Dir: dir}
}

// dependency finds a package as Node would from dir.
func dependency(dir, name string) Client {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found := npmPackage(filepath.Join(dir, "node_modules", name)); found.Name == name {
			return found
		}
	}
	return Client{}
}

var pythonVersion = regexp.MustCompile(`(?m)^(?:__version__ = )?version = ['"]([^'"]+)['"]`)

func pythonPackage(dir string) (Client, bool) {
	file, _ := os.ReadFile(filepath.Join(dir, "_repo_version.py")) // Absent from any other folder.
	version := pythonVersion.FindSubmatch(file)
	if version == nil {
		return Client{}, false
	}
	return Client{Name: PlaywrightPython, Version: string(version[1]), Dir: dir}, true
}
