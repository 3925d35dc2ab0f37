package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// FormatVersion is the version of the file format. A file without one has this.
const FormatVersion = 1

// Load returns the defaults, changed by the file and then by the environment.
// An empty file name means config.toml in GATEWAY_HOME, which may be missing.
func Load(file string) (Config, error) {
	c := Default()
	var err error
	if c.Home, err = home(); err != nil {
		return c, err
	}
	path := cmp.Or(file, filepath.Join(c.Home, "config.toml"))
	var document map[string]any
	if _, err := toml.DecodeFile(path, &document); err == nil {
		c.File = path
	} else if file != "" || !errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("config %s: %w", path, err)
	}
	if err := c.applyFile(document, filepath.Dir(path)); err != nil {
		return c, fmt.Errorf("config %s: %w", path, err)
	}
	if err := c.applyEnvironment(os.Environ()); err != nil {
		return c, err
	}
	return c, c.validate()
}

func home() (string, error) {
	if dir := os.Getenv("GATEWAY_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; set GATEWAY_HOME to a folder for the gateway's key", err)
	}
	return filepath.Join(dir, "cdp-gateway"), nil
}

// named returns a struct's settings by their TOML names.
func named(parent reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range parent.Fields() {
		if name := field.Tag.Get("toml"); name != "-" {
			fields[name] = value
		}
	}
	return fields
}

func choices(fields map[string]reflect.Value) string {
	return strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
}

func canonical(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

func (c *Config) applyFile(document map[string]any, base string) error {
	sections := named(reflect.ValueOf(c).Elem())
	seen := map[string]bool{}
	for _, title := range slices.Sorted(maps.Keys(document)) {
		if canonical(title) == "version" {
			if fmt.Sprint(document[title]) != fmt.Sprint(FormatVersion) {
				return fmt.Errorf("version is %v, and this gateway reads version %d; upgrade it", document[title], FormatVersion)
			}
			continue
		}
		section, known := sections[canonical(title)]
		table, isTable := document[title].(map[string]any)
		if !known || !isTable {
			return fmt.Errorf("unknown key or section %q; keys go under one of the sections %s", title, choices(sections))
		}
		fields := named(section)
		for _, key := range slices.Sorted(maps.Keys(table)) {
			name := fmt.Sprintf("[%s].%s", canonical(title), canonical(key))
			field, known := fields[canonical(key)]
			if !known {
				return fmt.Errorf("unknown key [%s].%s; the section takes %s", title, key, choices(fields))
			}
			if seen[name] {
				return fmt.Errorf("%s is set twice, in different spellings; keep one", name)
			}
			seen[name] = true
			if err := assign(field, table[key], base); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func (c *Config) applyEnvironment(environment []string) error {
	sections := named(reflect.ValueOf(c).Elem())
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		rest, ours := strings.CutPrefix(name, "GATEWAY_")
		title, key, _ := strings.Cut(strings.ToLower(rest), "_")
		section, isSection := sections[title]
		if !ours || !isSection || key == "" || value == "" {
			continue
		}
		fields := named(section)
		field, known := fields[key]
		if !known {
			return fmt.Errorf("%s names no key; [%s] takes %s", name, title, choices(fields))
		}
		if err := assign(field, value, ""); err != nil {
			return fmt.Errorf("%s ([%s].%s): %w", name, title, key, err)
		}
	}
	return nil
}
