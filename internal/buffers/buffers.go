// Package buffers lends byte buffers by size class, so that large messages
// reuse memory and an idle socket holds none.
package buffers

import (
	"math/bits"
	"sync"
)

const smallestClass = 12 // 4 KiB

// Buffer is a lent slice. B may be replaced by a longer one before Release.
type Buffer struct{ B []byte }

var pools [bits.UintSize]sync.Pool

// Get returns an empty buffer with room for at least size bytes.
func Get(size int) *Buffer {
	class := max(smallestClass, bits.Len(uint(max(size, 1)-1)))
	if buffer, ok := pools[class].Get().(*Buffer); ok {
		return buffer
	}
	return &Buffer{B: make([]byte, 0, 1<<class)}
}

// Grow makes room for n more bytes, trading the slice for a pooled one.
func (b *Buffer) Grow(n int) {
	if cap(b.B)-len(b.B) >= n {
		return
	}
	larger := Get(len(b.B) + n)
	b.B, larger.B = append(larger.B, b.B...), b.B
	larger.Release()
}

// Release returns the buffer. Nothing may refer to its bytes afterwards.
func (b *Buffer) Release() {
	b.B = b.B[:0]
	pools[bits.Len(uint(cap(b.B)|1))-1].Put(b)
}
