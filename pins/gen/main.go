// Command gen records the shipped releases and writes pins/releases.json and the
// tables in docs/pins.md. Run it from the repository's root, as `make pins` does.
//
//	go run ./pins/gen [-cache DIR] [CLIENT@VERSION | PACKAGE_DIR]...
//
// With no argument it records every stable release that npm has from the oldest
// supported one on, and the Python package if micromamba is there to install it.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"time"

	"github.com/google/renameio/v2"

	"cdpgateway/internal/config"
	"cdpgateway/pins"
	"cdpgateway/pins/record"
)

const releasesFile = "pins/releases.json"

func main() {
	cache := flag.String("cache", ".artifacts/clients", "the folder to install releases in")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := generate(ctx, *cache, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context, cache string, wanted []string) (err error) {
	if len(wanted) == 0 {
		if wanted, err = supported(ctx); err != nil {
			return err
		}
	}
	for _, release := range wanted {
		if cause := pin(ctx, cache, release); cause != nil {
			log.Print(cause)
			err = errors.Join(err, fmt.Errorf("%s was left as it was", release))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

func pin(ctx context.Context, cache, release string) error {
	dir, err := install(ctx, cache, release)
	if err != nil {
		return err
	}
	client, err := record.Locate(dir)
	if err != nil {
		return err
	}
	started := time.Now()
	result, err := record.Record(ctx, config.Default().Browser, client, func(string, int, int) {})
	if err != nil {
		return err
	}
	log.Printf("%s: %d operations, %d signatures, %.0f s", client, result.Release.Operations, len(result.Signatures), time.Since(started).Seconds())
	if err := requireReached(ctx, client, result.Texts); err != nil {
		return err
	}
	file, err := os.ReadFile(releasesFile)
	if err != nil {
		return err
	}
	set, err := pins.ParseSet(file)
	if err != nil {
		return fmt.Errorf("%s: %w", releasesFile, err)
	}
	set.Add(result.Release, result.Signatures)
	if err := renameio.WriteFile(releasesFile, set.Encode(), 0o644); err != nil {
		return err
	}
	return updateManual(set, result)
}

// requireReached fails if the client's source has a text that is neither recorded nor excused.
func requireReached(ctx context.Context, client record.Client, texts []string) error {
	if client.Name == record.PlaywrightPython {
		return nil // Its driver is a playwright-core, which is checked as such.
	}
	input, err := json.Marshal(texts)
	if err != nil {
		return err
	}
	list := exec.CommandContext(ctx, "node", "e2e/pins-unreached.mjs", client.Dir)
	list.Stdin = bytes.NewReader(input)
	if unreached, err := list.CombinedOutput(); err != nil || len(unreached) > 0 {
		return errors.Join(err, fmt.Errorf("%s has texts that the catalogue does not reach; add an operation, or a reason to e2e/pins-unreached.mjs:\n%s", client, unreached))
	}
	return nil
}
