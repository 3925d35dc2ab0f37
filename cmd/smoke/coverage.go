package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cdpgateway/allowlist"
	"cdpgateway/cmd/smoke/groups"
	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
)

// reconcileCoverage keeps docs/cdp-support.json honest: a group may be named for a method only if
// it has just sent that method to the gateway. With update, it records what was sent.
func reconcileCoverage(results []suite.Result, update bool) error {
	claimed, err := allowlist.Coverage()
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.Target != suite.Gateway {
			continue
		}
		if update {
			claimed[result.Group] = slices.DeleteFunc(slices.Clone(result.Methods), func(method string) bool { return !allowlist.Lists(method) })
		}
		for _, method := range claimed[result.Group] {
			if !slices.Contains(result.Methods, method) {
				return fmt.Errorf("docs/cdp-support.json says that %s covers %s, which it did not send: run with --update-coverage", result.Group, method)
			}
		}
	}
	if !update {
		return nil
	}
	current := map[string][]string{}
	for _, group := range groups.All() {
		if methods := claimed[group.Name]; len(methods) > 0 {
			current[group.Name] = methods
		}
	}
	root, err := harness.Root()
	if err != nil {
		return err
	}
	if err := writeJSON(filepath.Join(root, "allowlist", "coverage.json"), current); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote allowlist/coverage.json; now run `go generate ./allowlist`")
	return nil
}
