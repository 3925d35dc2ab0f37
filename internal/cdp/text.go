package cdp

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

// JavaScript strings may hold lone surrogates, which UTF-8 cannot. In Go they
// travel as WTF-8 (a surrogate in three bytes), and on the pipe as UTF-16.

func appendWTF8(dst []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(dst, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
	}
	return utf8.AppendRune(dst, r)
}

// decodeUTF16 reads one character, or one lone surrogate, from UTF-16LE.
func decodeUTF16(b []byte) (r rune, size int) {
	r = rune(binary.LittleEndian.Uint16(b))
	if utf16.IsSurrogate(r) && len(b) >= 4 {
		if pair := utf16.DecodeRune(r, rune(binary.LittleEndian.Uint16(b[2:]))); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return r, 2
}

func utf16ToWTF8(b []byte) []byte {
	text := make([]byte, 0, len(b)/2)
	for len(b) >= 2 {
		r, size := decodeUTF16(b)
		text, b = appendWTF8(text, r), b[size:]
	}
	return text
}

// appendUTF16 appends WTF-8 text as a UTF-16 item.
func appendUTF16(dst, text []byte) []byte {
	units := make([]byte, 0, 2*len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 && len(text) >= 3 && text[0] == 0xed && text[1]&0xe0 == 0xa0 && text[2]&0xc0 == 0x80 {
			r, size = 0xd000|rune(text[1]&0x3f)<<6|rune(text[2]&0x3f), 3
		}
		if r > 0xffff {
			var high rune
			high, r = utf16.EncodeRune(r)
			units = binary.LittleEndian.AppendUint16(units, uint16(high))
		}
		units, text = binary.LittleEndian.AppendUint16(units, uint16(r)), text[size:]
	}
	return append(appendHead(dst, majorUTF16, len(units)), units...)
}
