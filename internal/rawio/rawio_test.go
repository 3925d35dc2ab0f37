package rawio

import (
	"bytes"
	"io"
	"os"
	"sync"
	"testing"
)

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func TestConcurrentWritesOfEverySizeArriveWhole(t *testing.T) {
	r, w := pipe(t)
	sizes, out := []int{1, bulk - 1, bulk, 70_000, 3 << 20}, New(w)
	go func() {
		var writers sync.WaitGroup
		for i, size := range sizes {
			writers.Go(func() { _, _ = out.Write(bytes.Repeat([]byte{byte(i)}, size)) })
		}
		writers.Wait()
		w.Close()
	}()
	got, err := io.ReadAll(New(r))
	for i, size := range sizes {
		if bytes.Count(got, []byte{byte(i)}) != size || !bytes.Contains(got, bytes.Repeat([]byte{byte(i)}, size)) {
			t.Errorf("the write of %d bytes is not whole (%v)", size, err)
		}
	}
}

func TestTryWriteNeverWaitsAndCloseEndsAWait(t *testing.T) {
	r, w := pipe(t)
	out, large := New(w), make([]byte, 8<<20)
	if first, second := out.TryWrite(large), out.TryWrite(large[:1]); first == 0 || first == len(large) || second != 0 {
		t.Errorf("a pipe took %d bytes, and %d when full", first, second)
	}
	go r.Close()
	if _, err := out.Write(large); err == nil {
		t.Error("a write to a closed pipe succeeded")
	}
	r, _ = pipe(t)
	in := New(r)
	go r.Close()
	if _, err := in.Read(large); err == nil {
		t.Error("a read from a closed pipe succeeded")
	}
}
