// Package pins decides which scripts may run for a token without
// javascript:evaluate: those that known Playwright and Puppeteer releases send
// on their own account. It owns the pin data, the decoders for the clients'
// wire formats, and the table of remote objects that each socket may name.
// It knows nothing of sockets, sessions or the browser process.
package pins

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// FormatVersion is the version of the pin files that this build reads and writes.
const FormatVersion = 1

// Set is the content of one pin file. Releases that send the same call share its signature.
type Set struct {
	Format     int                  `json:"format"`
	Releases   []Release            `json:"releases"`
	Signatures map[string]Signature `json:"signatures"`
}

// Release is one pinned version of a client.
type Release struct {
	Client     string   `json:"client"`
	Version    string   `json:"version"`
	Operations int      `json:"operations"` // how many passed under these pins when they were cut
	Signatures []string `json:"signatures"`
	Source     string   `json:"-"` // BuiltIn, or the file that added it
}

// Signature is one whole call. A nested function decides which other argument
// is code, so no part of a signature means anything alone. An argument's path
// is its indexes and keys joined by dots; whatever has no entry is plain data.
type Signature struct {
	Form    Form              `json:"form"`
	Text    []Piece           `json:"text"`
	Code    map[string]Piece  `json:"code,omitempty"`    // arguments that the page compiles
	Rules   map[string]Rule   `json:"rules,omitempty"`   // arguments that are data, but not just any
	Handles map[string][]Kind `json:"handles,omitempty"` // a final * stands for any path below
	Yields  Kind              `json:"yields,omitempty"`  // "" is Result
	Needs   []string          `json:"needs,omitempty"`   // capabilities beyond page:read
}

// Piece stands for a run of text without holding it.
type Piece struct {
	Length int    `json:"length"`
	Digest Digest `json:"sha256"`
	Hole   Rule   `json:"hole,omitempty"` // governs the JSON value that follows; "" on the last piece
}

// PieceOf returns the piece that stands for text.
func PieceOf(text []byte) Piece {
	return Piece{Length: len(text), Digest: sha256.Sum256(text)}
}

func (p Piece) is(text []byte) bool {
	return len(text) == p.Length && sha256.Sum256(text) == p.Digest
}

// Digest is a SHA-256 sum, in hexadecimal when written.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText implements encoding.TextMarshaler.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%q is no SHA-256 digest", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// ID names a signature by its content.
func (s Signature) ID() string {
	sum := sha256.Sum256(compactJSON(s))
	return hex.EncodeToString(sum[:6])
}

// Add puts a release and its signatures into the set, in place of an earlier entry for it.
func (s *Set) Add(release Release, signatures []Signature) {
	if s.Signatures == nil {
		s.Signatures = map[string]Signature{}
	}
	release.Signatures = nil
	for _, signature := range signatures {
		s.Signatures[signature.ID()] = signature
		release.Signatures = append(release.Signatures, signature.ID())
	}
	slices.Sort(release.Signatures)
	s.Remove(release.Client, release.Version)
	s.Releases = append(s.Releases, release)
	slices.SortFunc(s.Releases, compareReleases)
}

// Remove takes a release out. Signatures that no release names are neither honoured nor written.
func (s *Set) Remove(client, version string) {
	s.Releases = slices.DeleteFunc(s.Releases, func(r Release) bool { return r.Client == client && r.Version == version })
}

// SignaturesOf returns the signatures that a release of this set names.
func (s *Set) SignaturesOf(release Release) []Signature {
	var signatures []Signature
	for _, id := range release.Signatures {
		signatures = append(signatures, s.Signatures[id])
	}
	return signatures
}

// Encode returns the set as a pin file, with a line per release and per signature so that diffs stay small.
func (s *Set) Encode() []byte {
	var releases, signatures []string
	used := map[string]bool{}
	for _, release := range s.Releases {
		releases = append(releases, string(compactJSON(release)))
		for _, id := range release.Signatures {
			used[id] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(used)) {
		signatures = append(signatures, fmt.Sprintf("%q:%s", id, compactJSON(s.Signatures[id])))
	}
	return fmt.Appendf(nil, "{\"format\":%d,\n\"releases\":[\n%s\n],\n\"signatures\":{\n%s\n}}\n",
		FormatVersion, strings.Join(releases, ",\n"), strings.Join(signatures, ",\n"))
}

// ParseSet reads a pin file. A signature that no longer matches its id was
// edited or holds a constraint unknown to this build, and fails the whole file.
func ParseSet(file []byte) (*Set, error) {
	var s Set
	if err := json.Unmarshal(bytes.TrimPrefix(file, []byte("\ufeff")), &s); err != nil {
		return nil, err
	}
	if s.Format != FormatVersion {
		return nil, fmt.Errorf("it has format %d, and this gateway reads format %d", s.Format, FormatVersion)
	}
	for id, signature := range s.Signatures {
		if signature.ID() != id {
			return nil, fmt.Errorf("signature %s was changed after it was recorded", id)
		}
	}
	for _, release := range s.Releases {
		for _, id := range release.Signatures {
			if _, found := s.Signatures[id]; !found {
				return nil, fmt.Errorf("signature %s is missing", id)
			}
		}
	}
	return &s, nil
}

func compactJSON(v any) []byte {
	encoded, _ := json.Marshal(v) // This package's types always encode.
	return encoded
}

func compareReleases(a, b Release) int {
	return cmp.Or(cmp.Compare(a.Client, b.Client), slices.Compare(numbers(a.Version), numbers(b.Version)))
}

func numbers(version string) (parts []int) {
	for part := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}
