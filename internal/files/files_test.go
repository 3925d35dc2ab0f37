package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cdpgateway/internal/config"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world has the gateway's home inside a shared root, as a careless operator might.
func world(t *testing.T) (dir string, store *Store) {
	dir = t.TempDir()
	for _, name := range []string{"shared/a.txt", "shared/home/signing-key.json", "shared/cdpgw-1/x", "shared/folder/b.txt", "own/ann/a.txt", "own/bob/a.txt", "shared-not/a.txt"} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte("text"), 0o600))
	}
	for link, target := range map[string]string{"shared/out": "../shared-not", "shared/key": "home/signing-key.json", "shared/state": "home"} {
		must(0, os.Symlink(target, filepath.Join(dir, link)))
	}
	must(0, syscall.Mkfifo(filepath.Join(dir, "shared/fifo"), 0o600))
	c := config.Default()
	c.Home, c.Files.Quota = filepath.Join(dir, "shared/home"), 20
	c.Files.UploadRoots = []config.Path{config.Path(dir + "/shared"), config.Path(dir + "/own/{principal}")}
	c.Files.DownloadRoots = c.Files.UploadRoots
	return dir, NewHost(c).NewStore(filepath.Join(dir, "store"), "ann")
}

func TestUploadsStayInsideTheRoots(t *testing.T) {
	dir, store := world(t)
	for name, inside := range map[string]string{"shared/a.txt": "", "own/ann/a.txt": "", "shared/folder": "b.txt"} {
		staged := must(store.Stage(dir + "/" + name))
		if filepath.Base(staged) != filepath.Base(name) || string(must(os.ReadFile(filepath.Join(staged, inside)))) != "text" {
			t.Errorf("%s was staged as %s", name, staged)
		}
	}
	for _, name := range strings.Fields(`shared-not/a.txt shared/../shared-not/a.txt shared/out/a.txt own/bob/a.txt shared/missing shared/fifo
		shared/home/signing-key.json shared/key shared/state/signing-key.json shared/cdpgw-1/x shared`) {
		if _, err := store.Stage(dir + "/" + name); err == nil || !strings.Contains(err.Error(), "[files].upload_roots") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestPrincipalsGetDistinctPlainFolders(t *testing.T) {
	seen := map[string]bool{}
	for _, principal := range []string{"ann", "Ann", "%41nn", ".", "..", "../bob", "a/b", "ann@example.com"} {
		name := strings.ToLower(folderName(principal))
		if seen[name] || !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
			t.Errorf("%q became %q", principal, name)
		}
		seen[name] = true
	}
}

func TestQuotaRefusesAndRefunds(t *testing.T) {
	_, store := world(t)
	if _, err := store.Upload("big", strings.NewReader(strings.Repeat("x", 21))); !errors.Is(err, ErrQuota) {
		t.Errorf("21 bytes gave %v", err)
	}
	path := must(store.Upload("fits", strings.NewReader(strings.Repeat("x", 20))))
	if must(store.Stage(path)) != path {
		t.Error("the session's own upload was not accepted as it is")
	}
	if _, err := store.Upload("../x", strings.NewReader("")); !errors.Is(err, ErrName) {
		t.Errorf("a name with a slash gave %v", err)
	}
	store.Remove()
	if _, err := store.Upload("late", strings.NewReader("")); !errors.Is(err, ErrClosed) || exists(store.dir) {
		t.Errorf("after the end an upload gave %v", err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestDeliveryNeverOverwritesOrLeavesItsFolder(t *testing.T) {
	dir, store := world(t)
	source := dir + "/own/bob/a.txt"
	shared := must(store.Destination(dir + "/shared"))
	for name, want := range map[string]string{"a.txt": "a (1).txt", "key": "key (1)", "../../up.txt": "up.txt"} {
		if got := must(shared.Deliver(source, name)); got != dir+"/shared/"+want || !exists(got) {
			t.Errorf("%s went to %s", name, got)
		}
	}
	for _, name := range []string{"shared-not", "own/bob", "shared/home", "shared/home/pins", "shared/state/new", "shared/out"} {
		if _, err := store.Destination(dir + "/" + name); err == nil || !strings.Contains(err.Error(), "[files].download_roots") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestPlaywrightsFolderIsUsedOnlyIfItIsReallyOurs(t *testing.T) {
	dir, store := world(t)
	must(0, os.Mkdir(dir+"/playwright-artifacts-real", 0o700))
	must(0, os.Mkdir(dir+"/shared/home/playwright-artifacts-state", 0o700))
	must(0, os.Symlink("shared-not", dir+"/playwright-artifacts-link"))
	unusable := []string{dir + "/playwright-artifacts-link", dir + "/playwright-artifacts-elsewhere", dir + "/shared/home/playwright-artifacts-state", `C:\Temp\playwright-artifacts-x`}
	if os.Geteuid() == 0 { // only root can give a folder away
		unusable = append(unusable, dir+"/playwright-artifacts-theirs")
		must(0, errors.Join(os.Mkdir(unusable[4], 0o777), os.Chown(unusable[4], 1, 1)))
	}
	for _, path := range unusable {
		if destination := must(store.Destination(path)); destination != nil {
			t.Errorf("%s would be written to", path)
		}
	}
	destination := must(store.Destination(dir + "/playwright-artifacts-real"))
	must(destination.Deliver(dir+"/shared/a.txt", "guid"))
	if _, err := destination.Deliver(dir+"/shared/a.txt", "guid"); err == nil || len(must(os.ReadDir(dir+"/playwright-artifacts-real"))) != 1 {
		t.Errorf("a second file of that name gave %v", err)
	}
}
