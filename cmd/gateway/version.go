package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by `make dist`. Other builds take theirs from the Go toolchain.
var version string

type versionCommand struct{}

func (versionCommand) Help() string { return "Example:\n\n\tgateway version" }

func (versionCommand) Run() error {
	fmt.Printf("gateway %s\n", buildVersion())
	if info, ok := debug.ReadBuildInfo(); ok {
		labels := map[string]string{"vcs.revision": "commit", "vcs.time": "date", "vcs.modified": "modified"}
		for _, setting := range info.Settings {
			if label := labels[setting.Key]; label != "" {
				fmt.Printf("%-9s%s\n", label, setting.Value)
			}
		}
	}
	fmt.Printf("%-9s%s %s/%s\n", "go", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}

func buildVersion() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(version, cmp.Or(info, &debug.BuildInfo{}).Main.Version, "(devel)")
}
