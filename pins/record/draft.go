package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

// draft is a signature being widened by each call that has its texts.
type draft struct {
	pins.Signature
	needs   capability.Set // what all the operations that sent it have in common
	writes  bool           // its texts look as if they change the page
	excerpt string
}

const (
	// anyNumber is how many nodes in one list show that the list takes any number of them.
	anyNumber = 3
	// eventInit is the caller's own object in dispatchEvent, which may hold nodes under any key.
	eventInit = ".eventInit."
)

// sight adds one call to the drafts, and returns the kind of its result.
func (r *recording) sight(call *pins.Call, needs capability.Set, kindOf func(objectID string) (pins.Kind, error)) (pins.Kind, error) {
	seen := pins.Signature{Form: call.Form, Text: piecesOf(call.Text), Code: map[string]pins.Piece{}}
	rules, handles, data := map[string]pins.Rule{}, map[string]pins.Kind{}, map[string]cdp.Kind{}
	// A bootstrap defines much that it does not call, so only the others are searched for sinks.
	var called []byte
	if call.Form == pins.Expression {
		seen.Yields = bootstrapKind(call.Text)
	}
	if seen.Yields == "" && len(call.Text) < 8<<10 {
		called = slices.Clone(call.Text)
	}
	err := call.Walk(func(path []byte, leaf pins.Leaf) (err error) {
		switch {
		case leaf.ObjectID != "":
			handles[string(path)], err = kindOf(leaf.ObjectID)
		case leaf.Value.Kind() == cdp.String && functionText.Match(leaf.Value.Bytes()):
			seen.Code[string(path)] = pins.PieceOf(leaf.Value.Bytes())
			called = append(called, leaf.Value.Bytes()...)
			r.expect(leaf.Value.Bytes())
		case ruleFor(leaf.Value) != "":
			rules[string(path)] = ruleFor(leaf.Value)
		default:
			data[string(path)] = leaf.Value.Kind()
		}
		return err
	})
	if err == nil && call.This != "" {
		err = sightThis(call, seen, handles, kindOf)
	}
	if err != nil {
		return "", err
	}
	if markupSink.Match(called) {
		if len(data) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(data)), func(k cdp.Kind) bool { return k != cdp.Number }) {
			return "", errors.New("it writes markup")
		}
		for path := range data {
			rules[path] = pins.Number
		}
	}
	d := r.drafts[seen.ID()]
	if d == nil {
		r.texts = append(r.texts, string(call.Text), string(called))
		d = &draft{Signature: seen, needs: needs, writes: writeSink.Match(called), excerpt: excerpt(call.Text)}
		d.Rules, d.Handles = map[string]pins.Rule{}, map[string][]pins.Kind{}
		r.drafts[seen.ID()] = d
	}
	d.needs &= needs
	maps.Copy(d.Rules, rules)
	return d.takeHandles(handles)
}

func sightThis(call *pins.Call, seen pins.Signature, handles map[string]pins.Kind, kindOf func(string) (pins.Kind, error)) error {
	kind, err := kindOf(call.This)
	switch {
	case err != nil:
		return err
	case call.Through != "" && kind != call.Through:
		return errors.New("its utility script is of an unknown kind")
	case call.Through == "" && (len(seen.Code) > 0 || !strings.Contains(string(call.Text), ".jsonValue(")):
		return errors.New("its wire format is unknown")
	case call.Through == "":
		handles[pins.ThisPath] = kind
	}
	return nil
}

func (d *draft) takeHandles(handles map[string]pins.Kind) (yields pins.Kind, err error) {
	yields = cmp.Or(d.Yields, pins.Result)
	nodesIn := map[string]int{}
	for path, kind := range handles {
		switch kind {
		case pins.Withheld, pins.ScriptElement:
			return "", fmt.Errorf("it takes a handle of the kind %q", kind)
		case pins.PageData:
			yields = pins.PageData
		case pins.Node:
			nodesIn[anyIndex(path)]++
		}
	}
	for path, kind := range handles {
		if holder, _, found := strings.Cut(path, eventInit); found && kind == pins.Node {
			path = holder + eventInit + "*"
		} else if kind == pins.Node && nodesIn[anyIndex(path)] >= anyNumber {
			path = anyIndex(path)
		}
		if !slices.Contains(d.Handles[path], kind) {
			d.Handles[path] = append(d.Handles[path], kind)
			slices.Sort(d.Handles[path])
		}
	}
	// A property's value is the page's own, and must not pass for something that a pinned function made.
	if slices.Contains(slices.Collect(maps.Values(d.Rules)), pins.PropertyName) {
		d.Yields, yields = pins.PageData, pins.PageData
	}
	return yields, nil
}

// anyIndex puts * for the index that path ends in, if it does.
func anyIndex(path string) string {
	if list := strings.TrimRight(path, "0123456789"); list == "" || strings.HasSuffix(list, ".") {
		return list + "*"
	}
	return path
}

// cut returns the finished signatures, or all that is wrong with the recording.
func (r *recording) cut() ([]pins.Signature, []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.compiled == 0 {
		r.problems["the debugger reported no script, so nothing shows that data is not compiled"] = true
	}
	var signatures []pins.Signature
	for _, id := range slices.Sorted(maps.Keys(r.drafts)) {
		d := r.drafts[id]
		if d.writes && !d.needs.Has(capability.PageWrite) {
			r.problems[fmt.Sprintf("an operation that only reads sent %s, which changes the page", d.excerpt)] = true
		}
		for path, kinds := range d.Handles {
			if path != anyIndex(path) && slices.Equal(kinds, d.Handles[anyIndex(path)]) {
				delete(d.Handles, path)
			}
		}
		d.Needs = (d.needs &^ capability.PageRead).Names()
		signatures = append(signatures, d.Signature)
	}
	return signatures, slices.Sorted(maps.Keys(r.problems))
}
