// Package cdp owns the protocol's message type and its two forms: JSON on a
// client's socket and CBOR on Chromium's pipe. It knows no method or policy.
package cdp

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
)

// Value is one CBOR item in Chromium's dialect, read lazily. Nil means absent,
// and every method accepts it, so lookups chain.
type Value []byte

// Kind is the JSON type of a Value. Binary is base64 text in JSON.
type Kind uint8

// The kinds of Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Binary
	Array
	Map
)

const (
	majorUnsigned = 0x00
	majorNegative = 0x20
	majorUTF16    = 0x40 // an untagged byte string is UTF-16LE text
	majorUTF8     = 0x60
	majorMask     = 0xe0

	byteArray    = 0x9f
	byteMap      = 0xbf
	byteBinary   = 0xd6
	byteEnvelope = 0xd8
	byteFalse    = 0xf4
	byteTrue     = 0xf5
	byteNull     = 0xf6
	byteDouble   = 0xfb
	byteStop     = 0xff

	// HeaderSize is the length of the envelope that starts every map and array.
	HeaderSize = 7
)

// EnvelopeSize returns the whole length of the map or array that starts with
// header, or 0 if header is no envelope.
func EnvelopeSize(header []byte) int {
	if len(header) < HeaderSize || header[0] != byteEnvelope || header[1] != 0x18 || header[2] != 0x5a {
		return 0
	}
	return HeaderSize + int(binary.BigEndian.Uint32(header[3:]))
}

// head returns an item's argument and the length of its head, 0 if malformed.
func head(b []byte) (argument uint64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	switch info := b[0] &^ majorMask; {
	case info < 24:
		return uint64(info), 1
	case info == 24 && len(b) >= 2:
		return uint64(b[1]), 2
	case info == 25 && len(b) >= 3:
		return uint64(binary.BigEndian.Uint16(b[1:])), 3
	case info == 26 && len(b) >= 5:
		return uint64(binary.BigEndian.Uint32(b[1:])), 5
	case info == 27 && len(b) >= 9:
		return binary.BigEndian.Uint64(b[1:]), 9
	}
	return 0, 0
}

// first splits the first item off b. The item is nil at the end or if malformed.
func first(b []byte) (item Value, rest []byte) {
	if len(b) == 0 {
		return nil, nil
	}
	size := 0
	switch b[0] {
	case byteEnvelope:
		if size = EnvelopeSize(b); size < HeaderSize+2 {
			return nil, nil
		}
	case byteFalse, byteTrue, byteNull:
		size = 1
	case byteDouble:
		size = 9
	case byteBinary:
		if length, n := head(b[1:]); n > 0 && b[1]&majorMask == majorUTF16 && length <= uint64(len(b)) {
			size = 1 + n + int(length)
		}
	default:
		length, n := head(b)
		switch b[0] & majorMask {
		case majorUnsigned, majorNegative:
			size = n
		case majorUTF16, majorUTF8:
			if n > 0 && length <= uint64(len(b)) {
				size = n + int(length)
			}
		}
	}
	if size == 0 || size > len(b) {
		return nil, nil
	}
	return b[:size:size], b[size:]
}

// Kind reports the value's type.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Absent
	}
	switch v[0] {
	case byteEnvelope:
		if len(v) >= HeaderSize+2 && v[HeaderSize] == byteMap {
			return Map
		}
		if len(v) >= HeaderSize+2 && v[HeaderSize] == byteArray {
			return Array
		}
	case byteNull:
		return Null
	case byteFalse, byteTrue:
		return Bool
	case byteDouble:
		return Number
	case byteBinary:
		return Binary
	}
	switch v[0] & majorMask {
	case majorUnsigned, majorNegative:
		return Number
	case majorUTF16, majorUTF8:
		return String
	}
	return Absent
}

// members returns the items inside v if it is a container of the given kind.
func (v Value) members(kind Kind) []byte {
	if v.Kind() != kind {
		return nil
	}
	return v[HeaderSize+1 : len(v)-1]
}

// pairs yields a map's keys undecoded, so that a lookup does not allocate.
func (v Value) pairs(yield func(key, value Value) bool) {
	for rest := v.members(Map); len(rest) > 0; {
		var key, value Value
		key, rest = first(rest)
		value, rest = first(rest)
		if value == nil || !yield(key, value) {
			return
		}
	}
}

// Get returns a map's field. Keys are case-sensitive, as in Chromium.
func (v Value) Get(key string) Value {
	for name, value := range v.pairs {
		if name.Is(key) {
			return value
		}
	}
	return nil
}

// Fields yields a map's fields in order.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, value := range v.pairs {
			if !yield(key.Text(), value) {
				return
			}
		}
	}
}

// Items yields an array's items in order.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for item, rest := first(v.members(Array)); item != nil && yield(item); {
			item, rest = first(rest)
		}
	}
}

// Len counts an array's items or a map's fields.
func (v Value) Len() (n int) {
	for range v.Items() {
		n++
	}
	for range v.pairs {
		n++
	}
	return n
}

func (v Value) payload() []byte {
	_, n := head(v)
	return v[n:]
}

// Bytes returns a string's text or a binary's data, without copying where it
// can. A lone surrogate is given as WTF-8, which Of turns back.
func (v Value) Bytes() []byte {
	switch {
	case len(v) == 0:
		return nil
	case v[0]&majorMask == majorUTF8:
		return v.payload()
	case v[0]&majorMask == majorUTF16:
		return utf16ToWTF8(v.payload())
	case v[0] == byteBinary:
		return v[1:].payload()
	}
	return nil
}

// Text returns a string's text, and "" for any other kind.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return string(v.Bytes())
}

// Is reports whether v is the given string.
func (v Value) Is(text string) bool {
	return v.Kind() == String && string(v.Bytes()) == text
}

// Float returns a number, and 0 for any other kind.
func (v Value) Float() float64 {
	if v.Kind() != Number {
		return 0
	}
	argument, _ := head(v)
	switch {
	case v[0] == byteDouble:
		return math.Float64frombits(argument)
	case v[0]&majorMask == majorNegative:
		return -1 - float64(argument)
	}
	return float64(argument)
}

// Int returns a number without its fraction, and 0 for any other kind.
func (v Value) Int() int { return int(v.Float()) }

// True reports whether v is the boolean true.
func (v Value) True() bool { return len(v) == 1 && v[0] == byteTrue }

// Clone copies v out of a buffer that will be reused.
func (v Value) Clone() Value { return bytes.Clone(v) }
