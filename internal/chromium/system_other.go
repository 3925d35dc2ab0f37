//go:build !linux

package chromium

import "os"

// enlarge does nothing: only Linux can resize a pipe.
func enlarge(*os.File) {}
