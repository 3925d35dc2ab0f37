package pins

import (
	"errors"
	"math"

	"cdpgateway/internal/cdp"
)

// A dialect is one way to write a call's arguments. It accepts only what some
// pinned call needs: no URLs, errors, typed arrays, maps or function bindings.
type dialect interface {
	// read says what an encoded value is.
	read(encoded cdp.Value) (node, error)
	// members visits a container's members in order, with a nil key in an array.
	members(container node, visit func(key, member cdp.Value) error) error
	// inner is the dialect of a container's members.
	inner() dialect
}

type shape uint8

const (
	scalar    shape = iota // value is a JSON scalar, or nil for undefined
	special                // NaN, an infinity, -0, a date or a regular expression
	array                  // value is for members
	object                 // value is for members
	handle                 // value is an object id, or an index into the call's handles
	reference              // value numbers an earlier container
)

type node struct {
	shape shape
	value cdp.Value
	id    cdp.Value // the number that a container gives itself, in the dialect that writes one
}

var (
	errProtoKey      = errors.New("its data has a __proto__ key")
	errUnknownTag    = errors.New("its data holds a kind of value that no pinned call needs")
	specialNumbers   = words("NaN Infinity -Infinity -0")
	errNotSerialised = errors.New("unserializableValue may only be NaN, Infinity, -Infinity or -0")
)

// direct is the protocol's own CallArgument, as Puppeteer uses it.
type direct struct{ plain }

func (direct) read(argument cdp.Value) (node, error) {
	if argument.Kind() != cdp.Map || argument.Len() > 1 {
		return node{}, errMalformed
	}
	for key, value := range argument.Fields() {
		switch {
		case key == "value":
			return plain{}.read(value)
		case key == "objectId" && value.Kind() == cdp.String:
			return node{shape: handle, value: value}, nil
		case key == "unserializableValue" && specialNumbers[value.Text()]:
			return node{shape: special}, nil
		case key == "unserializableValue":
			return node{}, errNotSerialised // Chromium evaluates it.
		}
		return node{}, errMalformed
	}
	return node{}, nil
}

// plain is JSON that stands for itself.
type plain struct{}

func (plain) inner() dialect { return plain{} }

func (plain) read(v cdp.Value) (node, error) {
	switch v.Kind() {
	case cdp.Array:
		return node{shape: array, value: v}, nil
	case cdp.Map:
		return node{shape: object, value: v}, nil
	}
	return node{value: v}, nil
}

func (plain) members(container node, visit func(key, member cdp.Value) error) error {
	for key, member := range container.value.Fields() {
		if err := visit(cdp.Of(key), member); err != nil {
			return err
		}
	}
	return visitItems(container.value, visit)
}

func visitItems(list cdp.Value, visit func(key, member cdp.Value) error) error {
	for member := range list.Items() {
		if err := visit(nil, member); err != nil {
			return err
		}
	}
	return nil
}

// keyed is Playwright's serialisation up to 1.65: {a: […], id} and {o: [{k, v}…], id}.
type keyed struct{}

func (keyed) inner() dialect { return keyed{} }

func (keyed) read(v cdp.Value) (node, error) {
	id := v.Get("id")
	if id == nil {
		return readPlaywrightLeaf(v)
	}
	n := node{shape: array, value: v.Get("a"), id: id}
	if n.value == nil {
		n.shape, n.value = object, v.Get("o")
	}
	if n.value.Kind() != cdp.Array || v.Len() != 2 {
		return node{}, errUnknownTag
	}
	return n, nil
}

func (keyed) members(container node, visit func(key, member cdp.Value) error) error {
	if container.shape == array {
		return visitItems(container.value, visit)
	}
	for entry := range container.value.Items() {
		key, member := entry.Get("k"), entry.Get("v")
		if key.Kind() != cdp.String || member == nil || entry.Len() != 2 {
			return errMalformed
		}
		if err := visit(key, member); err != nil {
			return err
		}
	}
	return nil
}

// tagged is Playwright's serialisation from 1.66: ["a", …] and ["o", key, value, …].
type tagged struct{}

func (tagged) inner() dialect { return tagged{} }

func (tagged) read(v cdp.Value) (node, error) {
	for tag := range v.Items() {
		switch {
		case tag.Is("a"):
			return node{shape: array, value: v}, nil
		case tag.Is("o"):
			return node{shape: object, value: v}, nil
		}
		return node{}, errUnknownTag
	}
	return readPlaywrightLeaf(v)
}

func (tagged) members(container node, visit func(key, member cdp.Value) error) error {
	var key cdp.Value
	isTag := true
	for item := range container.value.Items() {
		switch {
		case isTag:
			isTag = false
		case container.shape == object && key == nil:
			if key = item; key.Kind() != cdp.String {
				return errMalformed
			}
		default:
			if err := visit(key, item); err != nil {
				return err
			}
			key = nil
		}
	}
	if key != nil {
		return errMalformed
	}
	return nil
}

var null = cdp.Of(nil)

func readPlaywrightLeaf(v cdp.Value) (node, error) {
	if isScalar(v, nil) {
		return node{value: v}, nil
	}
	if v.Len() != 1 {
		return node{}, errUnknownTag
	}
	for tag, body := range v.Fields() {
		switch {
		case tag == "v" && body.Is(undefined):
			return node{}, nil
		case tag == "v" && body.Is("null"):
			return node{value: null}, nil
		case tag == "v" && specialNumbers[body.Text()],
			tag == "d" && body.Kind() == cdp.String,
			tag == "r" && body.Len() == 2 && body.Get("p").Kind() == cdp.String && body.Get("f").Kind() == cdp.String:
			return node{shape: special}, nil
		case tag == "h" && body.Kind() == cdp.Number:
			return node{shape: handle, value: body}, nil
		case tag == "ref":
			return node{shape: reference, value: body}, nil
		}
	}
	return node{}, errUnknownTag
}

// smallIndex returns v if it is a whole number from 0 up to, but not including, limit.
func smallIndex(v cdp.Value, limit int) (int, bool) {
	n := v.Float()
	return int(n), v.Kind() == cdp.Number && n >= 0 && n < float64(limit) && n == math.Trunc(n)
}
