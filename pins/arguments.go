package pins

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"cdpgateway/internal/cdp"
)

// arguments are what a call passes to its function, still encoded: walking them
// in place keeps memory flat however large they are.
type arguments struct {
	dialect dialect
	list    cdp.Value
	handles []string // Playwright's, which the list names by index
}

// Leaf is an argument, or a part of one, that holds no other.
type Leaf struct {
	Value    cdp.Value // a JSON scalar, if that is what it is
	ObjectID string    // a handle, if that is what it is
}

var errFound = errors.New("found")

// at returns the scalar at path, nil if its container has undefined or nothing
// there, and otherwise an empty map. It is only as good as Walk's verdict.
func (a *arguments) at(path string) cdp.Value {
	container, reader, walker := node{shape: array, value: a.list}, a.dialect, dialect(plain{})
	for step := range strings.SplitSeq(path, ".") {
		if container.shape != array && container.shape != object {
			return notScalar
		}
		index, err := strconv.Atoi(step)
		if err != nil {
			index = -1
		}
		var found cdp.Value
		_ = walker.members(container, func(key, member cdp.Value) error {
			if key == nil && index == 0 || key != nil && string(key.Bytes()) == step {
				found = member
				return errFound
			}
			index--
			return nil
		})
		if found == nil {
			return nil
		}
		container, _ = reader.read(found)
		walker, reader = reader, reader.inner()
	}
	if container.shape != scalar {
		return notScalar
	}
	return container.value
}

var notScalar = cdp.Object()

// Walk checks that the arguments are plain data and handles, which the page will
// read just as they are read here, and visits each leaf. The path is only valid
// during the visit.
func (a *arguments) Walk(visit func(path []byte, leaf Leaf) error) error {
	w := walk{visit: visit, handles: a.handles, path: make([]byte, 0, 128), keys: make([][]byte, 0, 32)}
	if err := w.container(plain{}, a.dialect, node{shape: array, value: a.list}); err != nil {
		return err
	}
	if w.handlesSeen < len(a.handles) {
		return errMalformed
	}
	return nil
}

// plainJSON checks a JSON value that is to be written into a script.
func plainJSON(v cdp.Value) error {
	w := walk{visit: func([]byte, Leaf) error { return nil }}
	return w.value(plain{}, v)
}

type walk struct {
	visit       func(path []byte, leaf Leaf) error
	handles     []string
	handlesSeen int
	path        []byte
	keys        [][]byte // of the open objects
	// shareable tells, for each container in order, that it is complete and holds no
	// handle. A reference to any other could carry a handle to a path not meant for it.
	shareable []bool
}

func (w *walk) value(d dialect, encoded cdp.Value) error {
	n, err := d.read(encoded)
	if err != nil {
		return err
	}
	switch n.shape {
	case array, object:
		number, handlesBefore := len(w.shareable), w.handlesSeen
		w.shareable = append(w.shareable, false)
		if n.id != nil && n.id.Float() != float64(number+1) {
			return errMalformed
		}
		err := w.container(d, d.inner(), n)
		w.shareable[number] = w.handlesSeen == handlesBefore
		return err
	case reference:
		if number, ok := smallIndex(n.value, len(w.shareable)+1); !ok || number == 0 || !w.shareable[number-1] {
			return errors.New("its data refers to itself or shares a handle")
		}
		return nil
	case handle:
		id := n.value.Text()
		if n.value.Kind() == cdp.Number {
			// Playwright numbers handles in the order that it meets them.
			if n.value.Float() != float64(w.handlesSeen) || w.handlesSeen >= len(w.handles) {
				return errMalformed
			}
			id = w.handles[w.handlesSeen]
		}
		if id == "" {
			return errMalformed
		}
		w.handlesSeen++
		return w.visit(w.path, Leaf{ObjectID: id})
	}
	return w.visit(w.path, Leaf{Value: n.value})
}

func (w *walk) container(d, inner dialect, n node) error {
	parent, firstKey, index := len(w.path), len(w.keys), 0
	err := d.members(n, func(key, member cdp.Value) error {
		if w.path = w.path[:parent]; parent > 0 {
			w.path = append(w.path, '.')
		}
		switch name := key.Bytes(); {
		case key == nil:
			w.path = strconv.AppendInt(w.path, int64(index), 10)
			index++
		case string(name) == "__proto__":
			return errProtoKey
		case bytes.ContainsAny(name, ".*"):
			w.keys, w.path = append(w.keys, name), append(w.path, '?') // It must not pass for a pinned path.
		default:
			w.keys, w.path = append(w.keys, name), append(w.path, name...)
		}
		return w.value(inner, member)
	})
	keys := w.keys[firstKey:]
	w.path, w.keys = w.path[:parent], w.keys[:firstKey]
	if slices.SortFunc(keys, bytes.Compare); err == nil && len(slices.CompactFunc(keys, bytes.Equal)) < len(keys) {
		return errors.New("its data repeats a key") // The page would take the last, and at the first.
	}
	return err
}
