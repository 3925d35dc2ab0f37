package allowlist

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cdpgateway/internal/capability"
	"cdpgateway/pins"
)

// Support is the content of docs/cdp-support.json.
type Support struct {
	Format             string                     `json:"format"`
	Capabilities       []string                   `json:"capabilities"`
	DefaultToken       []string                   `json:"defaultCapabilities"`
	PinnedReleases     map[string][]string        `json:"pinnedReleases"`
	Methods            map[string]SupportedMethod `json:"methods"`
	Events             map[string]string          `json:"events"`
	UnsupportedMethods map[string]reason          `json:"unsupportedMethods"`
	UnsupportedDomains map[string]reason          `json:"unsupportedDomains"`
	Differences        []string                   `json:"otherDifferences"`
}

// SupportedMethod describes an allowed method.
type SupportedMethod struct {
	Capability string   `json:"capability"`
	Rule       string   `json:"rule,omitempty"`
	Groups     []string `json:"groups,omitempty"` // the conformance groups that send it
}

// Describe returns what the table and the built-in pins allow.
func Describe() (Support, error) {
	store, err := pins.Open("")
	if err != nil {
		return Support{}, err
	}
	byGroup, err := Coverage()
	if err != nil {
		return Support{}, err
	}
	groups := map[string][]string{}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		for _, name := range byGroup[group] {
			groups[name] = append(groups[name], group)
		}
	}
	s := Support{
		Format: "cdp-gateway/support@1", Capabilities: capability.All.Names(), DefaultToken: capability.Default.Names(),
		PinnedReleases: map[string][]string{}, Methods: map[string]SupportedMethod{}, Events: map[string]string{},
		UnsupportedMethods: map[string]reason{}, UnsupportedDomains: unsupportedDomains, Differences: differences,
	}
	for _, release := range store.Releases() {
		s.PinnedReleases[release.Client] = append(s.PinnedReleases[release.Client], release.Version)
	}
	for name, entry := range methods {
		if entry.refused != "" {
			s.UnsupportedMethods[name] = entry.refused
		} else {
			s.Methods[name] = SupportedMethod{Capability: entry.needs.String(), Rule: entry.note, Groups: groups[name]}
		}
	}
	for name, needs := range events {
		s.Events[name] = needs.String()
	}
	return s, nil
}

// SupportJSON returns the text of docs/cdp-support.json.
func SupportJSON() ([]byte, error) {
	support, err := Describe()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(support, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
