package pins

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"cdpgateway/internal/capability"
)

// index finds the pins for a text. Only its templates' caches change once it is built.
type index struct {
	releases  []Release
	whole     map[textKey][]*pin
	lengths   map[int]bool // of the texts in whole, which spares hashing the others
	templates []*template  // by the length of their first piece
}

type textKey struct {
	form Form
	text Piece
}

// pin is a signature made ready for matching.
type pin struct {
	Signature
	code  []codeSlot
	needs capability.Set
}

type codeSlot struct {
	path  string
	piece Piece
}

// template is a text with holes, and the pins that use it.
type template struct {
	form   Form
	pieces []Piece
	pins   []*pin
	// head is the first piece's text, once seen. Playwright sends 330 kB of it
	// per document, and comparing is many times quicker than hashing.
	head atomic.Pointer[[]byte]
}

type indexBuilder struct {
	index
	added map[string]bool
}

func newIndexBuilder() *indexBuilder {
	return &indexBuilder{index{whole: map[textKey][]*pin{}, lengths: map[int]bool{}}, map[string]bool{}}
}

func (b *indexBuilder) addFile(path string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	set, err := ParseSet(file)
	if err != nil {
		return err
	}
	return b.add(set, path)
}

// add takes all of a set's releases, or none.
func (b *indexBuilder) add(set *Set, source string) error {
	fresh := map[string]*pin{}
	for _, release := range set.Releases {
		for _, id := range release.Signatures {
			if b.added[id] || fresh[id] != nil {
				continue
			}
			p, err := newPin(set.Signatures[id])
			if err != nil {
				return fmt.Errorf("signature %s: %w", id, err)
			}
			fresh[id] = p
		}
	}
	for _, id := range slices.Sorted(maps.Keys(fresh)) {
		b.added[id] = true
		b.insert(fresh[id])
	}
	for _, release := range set.Releases {
		release.Source = source
		b.releases = append(b.releases, release)
	}
	return nil
}

func newPin(signature Signature) (*pin, error) {
	if len(signature.Text) == 0 {
		return nil, errors.New("it has no text")
	}
	named := slices.Collect(maps.Values(signature.Rules))
	for i, piece := range signature.Text {
		if piece.Length < 0 {
			return nil, errors.New("it has a negative length")
		}
		if i < len(signature.Text)-1 {
			named = append(named, piece.Hole)
		}
	}
	for _, rule := range named {
		if rules[rule].accepts == nil {
			return nil, fmt.Errorf("this gateway has no rule %q", rule)
		}
	}
	p := &pin{Signature: signature}
	for path, piece := range signature.Code {
		p.code = append(p.code, codeSlot{path, piece})
	}
	slices.SortFunc(p.code, func(a, b codeSlot) int { return strings.Compare(a.path, b.path) })
	var err error
	p.needs, err = capability.Parse(strings.Join(signature.Needs, ","))
	return p, err
}

func (b *indexBuilder) insert(p *pin) {
	if len(p.Text) == 1 {
		key := textKey{p.Form, p.Text[0]}
		b.whole[key] = append(b.whole[key], p)
		b.lengths[key.text.Length] = true
		return
	}
	for _, t := range b.templates {
		if t.form == p.Form && slices.Equal(t.pieces, p.Text) {
			t.pins = append(t.pins, p)
			return
		}
	}
	b.templates = append(b.templates, &template{form: p.Form, pieces: p.Text, pins: []*pin{p}})
}

func (b *indexBuilder) finish() *index {
	slices.SortStableFunc(b.releases, compareReleases)
	slices.SortStableFunc(b.templates, func(x, y *template) int { return cmp.Compare(x.pieces[0].Length, y.pieces[0].Length) })
	return &b.index
}

// match is a text recognised.
type match struct {
	pins  []*pin
	text  []byte         // rebuilt
	needs capability.Set // on account of what is in its holes
}

var errNotPinned = errors.New("this script is not pinned")

func (ix *index) find(form Form, text []byte) (match, error) {
	if ix.lengths[len(text)] {
		if found := ix.whole[textKey{form, PieceOf(text)}]; found != nil {
			return match{pins: found, text: text}, nil
		}
	}
	cause := errNotPinned
	for t := range ix.startedBy(form, text) {
		m, err := t.fill(text)
		if err == nil {
			return m, nil
		}
		if !errors.Is(err, errNotPinned) {
			cause = err
		}
	}
	return match{}, cause
}

// startedBy yields the templates whose first piece text begins with, hashing text at most once.
func (ix *index) startedBy(form Form, text []byte) func(yield func(*template) bool) {
	return func(yield func(*template) bool) {
		var unseen []*template
		for _, t := range ix.templates {
			if t.form != form || t.pieces[0].Length >= len(text) {
				continue
			}
			if head := t.head.Load(); head == nil {
				unseen = append(unseen, t)
			} else if bytes.HasPrefix(text, *head) && !yield(t) {
				return
			}
		}
		hash, hashed := sha256.New(), 0
		for _, t := range unseen {
			hash.Write(text[hashed:t.pieces[0].Length])
			hashed = t.pieces[0].Length
			if Digest(hash.Sum(nil)) != t.pieces[0].Digest {
				continue
			}
			t.head.Store(new(bytes.Clone(text[:hashed])))
			if !yield(t) {
				return
			}
		}
	}
}
