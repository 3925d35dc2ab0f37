package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"github.com/tidwall/gjson"

	"cdpgateway/internal/chromium"
	"cdpgateway/internal/harness"
)

// A machine is the content of environment.json. What a system does not tell is left out.
type machine struct {
	Command   string  `json:"command"`
	System    string  `json:"system"`
	Processor string  `json:"processor,omitempty"`
	Cores     int     `json:"cores"`
	MemoryGB  float64 `json:"memoryGB,omitempty"`
	Load      float64 `json:"loadAverageAtStart"`
	Sandboxed bool    `json:"browserSandbox"`
}

func outputOf(name string, args ...string) string {
	out, _ := exec.Command(name, args...).Output()
	return strings.TrimSpace(string(out))
}

func describeMachine() machine {
	words := []string{"go run ./cmd/bench"}
	for _, word := range os.Args[1:] {
		if word = withoutSecrets(word); strings.Contains(word, " ") {
			word = strconv.Quote(word)
		}
		words = append(words, word)
	}
	m := machine{
		Command: strings.Join(words, " "),
		System:  outputOf("uname", "-srm"), Cores: runtime.NumCPU(), Sandboxed: chromium.Sandboxed(),
	}
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return m
	}
	processors, _ := os.ReadFile("/proc/cpuinfo") // procfs reads this only when built for Linux
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(processors); model != nil {
		m.Processor = string(model[1])
	}
	if memory, err := proc.Meminfo(); err == nil && memory.MemTotalBytes != nil {
		m.MemoryGB = float64(*memory.MemTotalBytes) / 1e9
	}
	if load, err := proc.LoadAvg(); err == nil {
		m.Load = load.Load1
	}
	return m
}

// versions returns the content of versions.json.
func (b *bench) versions() map[string]string {
	versions := map[string]string{"go": runtime.Version(), "node": outputOf("node", "--version")}
	if commit := outputOf("git", "describe", "--always", "--dirty"); commit != "" {
		versions["commit"] = commit
	}
	if executable, err := harness.Browser(); err == nil {
		versions[filepath.Base(executable)] = outputOf(executable, "--version")
	}
	root, _ := harness.Root() // the driver has found it already
	for _, name := range []string{"playwright-core", "puppeteer-core"} {
		manifest, _ := os.ReadFile(filepath.Join(root, "e2e", "node_modules", name, "package.json"))
		versions[name] = gjson.GetBytes(manifest, "version").Str
	}
	return versions
}
