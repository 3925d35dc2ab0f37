// Package spelling finds the valid name that a mistyped one was meant to be.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work spent on a name that no valid one resembles.
const longest = 64

// Nearest returns the closest of the valid names, which must not be empty.
func Nearest(name string, valid []string) string {
	return slices.MinFunc(valid, func(a, b string) int { return cost(name, a) - cost(name, b) })
}

// IsSlip reports whether name is so close to valid that it must have been meant.
func IsSlip(name, valid string) bool {
	return cost(name, valid) <= 2*min(2, len(valid)/4)
}

// cost is twice the edit distance, ignoring case and separators. A name that only lacks a prefix
// or suffix, such as "timeout" or "Esc", is closer than any edit.
func cost(name, valid string) int {
	name, valid = plain(name), plain(valid)
	if len(name) > 1 && name != valid && (strings.HasPrefix(valid, name) || strings.HasSuffix(valid, name)) {
		return 1
	}
	edits := levenshtein.ComputeDistance(name, valid)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(name))), slices.Sorted(slices.Values([]byte(valid)))) {
		edits = 1 // two letters swapped
	}
	if len(name) > 3 && edits > 1 && edits == len(valid)-len(name) && name[0] == valid[0] {
		return 3 // only letters left out, as in "Ctrl"
	}
	return 2 * edits
}

func plain(name string) string {
	name = strings.ToLower(name[:min(len(name), longest)])
	return strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", "")
}
