package cdp

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Of encodes nil, a string, bool, int, float64, Value, []Value or []string.
// Any other type is a programming error and panics.
func Of(x any) Value { return appendAny(nil, x) }

// Object builds a map from alternating keys and values, leaving out absent Values.
func Object(keysAndValues ...any) Value {
	dst := openContainer(make([]byte, 0, 128), byteMap)
	for pair := range slices.Chunk(keysAndValues, 2) {
		dst = appendField(dst, pair[0].(string), pair[1])
	}
	return closeContainer(dst, 0)
}

// With returns a copy of the map v with key set to x, in place if it was there.
func (v Value) With(key string, x any) Value {
	dst := openContainer(make([]byte, 0, len(v)+len(key)+64), byteMap)
	replaced := false
	for name, value := range v.pairs {
		if name.Is(key) {
			dst, replaced = appendField(dst, key, x), true
		} else {
			dst = append(append(dst, name...), value...)
		}
	}
	if !replaced {
		dst = appendField(dst, key, x)
	}
	return closeContainer(dst, 0)
}

// Without returns the map v less the given keys. It copies only if one is there.
func (v Value) Without(keys ...string) Value {
	if !slices.ContainsFunc(keys, func(key string) bool { return v.Get(key) != nil }) {
		return v
	}
	dst := openContainer(make([]byte, 0, len(v)), byteMap)
	for name, value := range v.pairs {
		if !slices.ContainsFunc(keys, name.Is) {
			dst = append(append(dst, name...), value...)
		}
	}
	return closeContainer(dst, 0)
}

func appendField(dst []byte, key string, x any) []byte {
	if value, ok := x.(Value); ok && len(value) == 0 {
		return dst
	}
	return appendAny(appendString(dst, key), x)
}

func appendAny(dst []byte, x any) []byte {
	switch x := x.(type) {
	case nil:
		return append(dst, byteNull)
	case bool:
		if x {
			return append(dst, byteTrue)
		}
		return append(dst, byteFalse)
	case int:
		return appendNumber(dst, float64(x))
	case float64:
		return appendNumber(dst, x)
	case string:
		return appendString(dst, x)
	case Value:
		return append(dst, x...)
	case []Value:
		return appendArray(dst, x)
	case []string:
		return appendArray(dst, x)
	}
	panic(fmt.Sprintf("cdp: cannot encode a %T", x))
}

func appendArray[T any](dst []byte, items []T) []byte {
	start := len(dst)
	dst = openContainer(dst, byteArray)
	for _, item := range items {
		dst = appendAny(dst, item)
	}
	return closeContainer(dst, start)
}

func openContainer(dst []byte, kind byte) []byte {
	return append(dst, byteEnvelope, 0x18, 0x5a, 0, 0, 0, 0, kind)
}

func closeContainer(dst []byte, start int) []byte {
	dst = append(dst, byteStop)
	binary.BigEndian.PutUint32(dst[start+3:], uint32(len(dst)-start-HeaderSize))
	return dst
}

func appendHead(dst []byte, major byte, argument int) []byte {
	switch {
	case argument < 24:
		return append(dst, major|byte(argument))
	case argument <= math.MaxUint8:
		return append(dst, major|24, byte(argument))
	case argument <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, major|25), uint16(argument))
	}
	return binary.BigEndian.AppendUint32(append(dst, major|26), uint32(argument))
}

// appendNumber follows Chromium's JSON parser: what fits an int32 is one.
func appendNumber(dst []byte, number float64) []byte {
	switch {
	case number != math.Trunc(number) || number < math.MinInt32 || number > math.MaxInt32:
		return binary.BigEndian.AppendUint64(append(dst, byteDouble), math.Float64bits(number))
	case number < 0:
		return appendHead(dst, majorNegative, int(-1-number))
	}
	return appendHead(dst, majorUnsigned, int(number))
}

func appendString(dst []byte, text string) []byte {
	if !utf8.ValidString(text) {
		return appendUTF16(dst, []byte(text))
	}
	return append(appendHead(dst, majorUTF8, len(text)), text...)
}
