package cdp

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxOutputDepth is above Chromium's own limit of 1,000. It only keeps a
// compromised renderer from exhausting our stack.
const maxOutputDepth = 4096

// AppendJSON appends v as JSON. The result is always valid JSON in valid UTF-8:
// an absent or malformed item becomes null.
func (v Value) AppendJSON(dst []byte) []byte { return v.appendJSON(dst, maxOutputDepth) }

// String returns v as JSON text.
func (v Value) String() string { return string(v.AppendJSON(nil)) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

func (v Value) appendJSON(dst []byte, depthLeft int) []byte {
	switch kind := v.Kind(); {
	case kind == String && v[0]&majorMask == majorUTF8:
		return appendQuoted(dst, v.payload())
	case kind == String:
		return appendQuotedUTF16(dst, v.payload())
	case kind == Number:
		return appendJSONNumber(dst, v.Float())
	case kind == Bool:
		return strconv.AppendBool(dst, v.True())
	case kind == Binary:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes()), '"')
	case kind == Map && depthLeft > 0:
		dst = append(dst, '{')
		for key, value := range v.pairs {
			if key.Kind() == String {
				dst = append(key.appendJSON(dst, 0), ':')
				dst = append(value.appendJSON(dst, depthLeft-1), ',')
			}
		}
		return closeJSON(dst, '}')
	case kind == Array && depthLeft > 0:
		dst = append(dst, '[')
		for item, rest := first(v.members(Array)); item != nil; item, rest = first(rest) {
			dst = append(item.appendJSON(dst, depthLeft-1), ',')
		}
		return closeJSON(dst, ']')
	}
	return append(dst, "null"...)
}

// closeJSON puts the closer in place of the last member's comma, if any.
func closeJSON(dst []byte, closer byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, closer)
}

func appendJSONNumber(dst []byte, number float64) []byte {
	switch size := math.Abs(number); {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return append(dst, "null"...)
	case size < 1<<53 && number == math.Trunc(number):
		return strconv.AppendInt(dst, int64(number), 10)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(dst, number, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, number, 'f', -1, 64)
}

var escaped = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func appendEscape(dst []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	if r < utf8.RuneSelf && escaped[r] != 0 {
		return append(dst, '\\', escaped[r])
	}
	return append(dst, '\\', 'u', hex[r>>12&15], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}

func appendQuoted(dst, text []byte) []byte {
	if !utf8.Valid(text) {
		// Raw header bytes get here. A WebSocket peer would hang up on them.
		text = bytes.ToValidUTF8(text, nil)
	}
	dst = append(dst, '"')
	for {
		n := plainPrefix(text)
		dst = append(dst, text[:n]...)
		if n == len(text) {
			return append(dst, '"')
		}
		dst, text = appendEscape(dst, rune(text[n])), text[n+1:]
	}
}

func appendQuotedUTF16(dst, text []byte) []byte {
	dst = append(slices.Grow(dst, len(text)/2+2), '"')
	for len(text) >= 2 {
		// Most of a page is plain ASCII, which goes four units at a time.
		if len(text) >= 8 {
			if word := binary.LittleEndian.Uint64(text); word&0xff80ff80ff80ff80 == 0 {
				word = (word | word>>8) & 0x0000ffff0000ffff
				if packed := uint32(word | word>>16); uint32(specialBits(uint64(packed))) == 0 {
					dst, text = binary.LittleEndian.AppendUint32(dst, packed), text[8:]
					continue
				}
			}
		}
		r, size := decodeUTF16(text)
		if r < 0x20 || r == '"' || r == '\\' || utf16.IsSurrogate(r) {
			dst = appendEscape(dst, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
		text = text[size:]
	}
	return append(dst, '"')
}
