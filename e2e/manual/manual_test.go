// Package manual_test holds the manual to the product: its snippets run, and what it names exists.
package manual_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cdpgateway/internal/config"
	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
	"cdpgateway/play"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(path string) string { return string(must(os.ReadFile(filepath.Join(root, path)))) }

func pages() (paths []string) {
	return slices.Concat(must(fs.Glob(os.DirFS(root), "*.md")), must(fs.Glob(os.DirFS(root), "docs/*.md")))
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func snippets(page, language string) []string {
	return matches("(?s)```"+language+"\n(.*?)```", read(page))
}

// reader follows the manual in an empty folder, with its addresses changed to the test's own.
type reader struct {
	t       *testing.T
	dir     string
	env     []string
	replace *strings.Replacer
}

func newReader(t *testing.T) reader {
	gateway, site := ht.Gateway(t, harness.Options{}), must(fixture.Start())
	t.Cleanup(site.Close)
	dir := t.TempDir()
	must(0, os.Mkdir(dir+"/bin", 0o700))
	for link, target := range map[string]string{
		"bin/gateway": must(harness.Binary()), "node_modules": root + "/e2e/node_modules", "examples": root + "/examples",
	} {
		must(0, os.Symlink(must(filepath.Abs(target)), filepath.Join(dir, link)))
	}
	port := gateway.HTTP[strings.LastIndex(gateway.HTTP, ":")+1:]
	env := append(gateway.Environ(), "PATH="+dir+"/bin:"+os.Getenv("PATH"), "no_proxy=*", "GATEWAY_SERVER_PORT="+port)
	return reader{t, dir, env, strings.NewReplacer(
		"127.0.0.1:9222", strings.TrimPrefix(gateway.CDP, "http://"), "http://127.0.0.1:7777", gateway.HTTP,
		"https://example.com/", site.URL+"/portal/login", "http://localhost:3000/", site.URL+"/portal/login",
	)}
}

func (r reader) save(name, text string) {
	must(0, os.WriteFile(filepath.Join(r.dir, name), []byte(r.replace.Replace(text)), 0o600))
}

// run runs a shell script, which must print each of want.
func (r reader) run(script string, want ...string) {
	r.t.Helper()
	shell := exec.CommandContext(ht.Context(r.t), "bash", "-e", "-o", "pipefail", "-c", r.replace.Replace(script))
	shell.Dir, shell.Env = r.dir, r.env
	out, err := harness.Capture(shell)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, part := range want {
		if !strings.Contains(out.Stdout, part) {
			r.t.Errorf("%s\nprinted no %q:\n%s", script, part, out.Stdout)
		}
	}
}

func TestReadmeSnippets(t *testing.T) {
	r, token, programs := newReader(t), snippets("README.md", "sh")[1], snippets("README.md", "js")
	r.save("first.mjs", programs[0])
	r.run(token+"node first.mjs; head -c 4 first.png", "Sign in", "PNG")
	r.save("second.mjs", programs[1])
	r.run(token+"node second.mjs", "Sign in")
}

func TestAPISnippets(t *testing.T) {
	r, scripts := newReader(t), snippets("docs/api.md", "sh")
	job, closing, _ := strings.Cut(scripts[0], "api sessions/$session -X DELETE")
	upload, download, _ := strings.Cut(scripts[1], "\n\n")
	r.save("invoice.pdf", "an invoice")
	// The manual leaves out the steps that belong to one site alone.
	r.run(strings.Join([]string{
		strings.Replace(job, "api pages/$page/click", `api pages/$page/fill -d '{"label": "Password", "text": "lovelace"}'`+"\napi pages/$page/click", 1),
		upload, `api pages/$page/click -d '{"role": "button", "name": "Send"}'`, download,
		strings.Replace(scripts[2], "close ID", "list", 1), "api sessions/$session -X DELETE", closing, "cat receipt.txt; head -c 4 page.png",
	}, "\n"), `textbox "User"`, "PRINCIPAL", "file=invoice.pdf", "PNG")
}

func TestTokenSnippets(t *testing.T) {
	newReader(t).run(snippets("docs/tokens.md", "sh")[0]+`echo "$GATEWAY_TOKEN" | gateway token inspect 2>&1 || true`, `"local"`, "was revoked")
}

func TestPlaySnippets(t *testing.T) {
	r := newReader(t)
	r.run(snippets("docs/play.md", "sh")[0]+"ls .artifacts/delivery", "experience-run.json", "index.html")
	r.save("first.play.json", snippets("docs/play.md", "json")[0])
	if _, err := play.LoadScenario(r.dir + "/first.play.json"); err != nil {
		t.Error(err)
	}
}

func TestConfigSnippetsLoad(t *testing.T) {
	t.Setenv("GATEWAY_HOME", t.TempDir())
	for _, page := range pages() {
		for _, snippet := range snippets(page, "toml") {
			file := filepath.Join(t.TempDir(), "config.toml")
			must(0, os.WriteFile(file, []byte(snippet), 0o600))
			if _, err := config.Load(file); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestLinksAndTestNamesLeadSomewhere(t *testing.T) {
	var tests []string
	must(0, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || path != "." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, "_test.go") {
			tests = append(tests, matches(`(?m)^func ((?:Test|Fuzz)\w+)`, read(path))...)
		}
		return err
	}))
	for _, page := range pages() {
		for _, name := range matches("`((?:Test|Fuzz)[A-Z]\\w+)`", read(page)) {
			if !slices.Contains(tests, name) {
				t.Errorf("%s names %s, which does not exist", page, name)
			}
		}
		for _, link := range matches(`\]\(([^):]+)\)`, read(page)) {
			file, anchor, _ := strings.Cut(link, "#")
			if file = filepath.Join(filepath.Dir(page), file); link[0] == '#' {
				file = page
			}
			text, err := os.ReadFile(filepath.Join(root, file))
			headings := matches(`(?m)^#+-(.*)`, strings.ToLower(strings.ReplaceAll(string(text), " ", "-")))
			if err != nil || anchor != "" && !slices.Contains(headings, anchor) {
				t.Errorf("%s links to %s, which does not exist", page, link)
			}
		}
	}
}
