package cdp

import (
	"encoding/binary"
	"math/bits"
)

const (
	everyByte = 0x0101010101010101
	highBits  = 0x8080808080808080
)

// specialBits marks the bytes of a word that JSON must escape: a quote, a
// backslash or a control character. Only the lowest mark is exact.
func specialBits(word uint64) uint64 {
	quote, backslash := word^(everyByte*'"'), word^(everyByte*'\\')
	return ((word - everyByte*0x20) | (quote - everyByte) | (backslash - everyByte)) &^ word & highBits
}

// plainPrefix counts the leading bytes that stand for themselves in a JSON string.
func plainPrefix(b []byte) int {
	n := 0
	for ; len(b)-n >= 16; n += 16 {
		words := b[n : n+16 : n+16]
		low, high := specialBits(binary.LittleEndian.Uint64(words)), specialBits(binary.LittleEndian.Uint64(words[8:]))
		if low|high != 0 {
			if low != 0 {
				return n + bits.TrailingZeros64(low)/8
			}
			return n + 8 + bits.TrailingZeros64(high)/8
		}
	}
	for n < len(b) && b[n] >= 0x20 && b[n] != '"' && b[n] != '\\' {
		n++
	}
	return n
}
