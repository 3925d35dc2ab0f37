// Package rawio moves small messages over non-blocking descriptors without telling
// Go's scheduler. An ordinary system call wakes its monitor thread, which on a link
// that is idle between commands costs more than all our own work on one.
package rawio

import (
	"errors"
	"io"
	"syscall"
)

// From this size on, calls go the ordinary way: the work around them takes long
// enough that the monitor should be awake to let other goroutines in.
const bulk = 4096

// Conn is a socket or a pipe. One goroutine at a time may Read; any may write.
// It heeds its descriptor's deadlines and Close.
type Conn struct {
	raw  syscall.RawConn
	busy bool // the last read was in bulk
}

// New wraps a *net.TCPConn, or an end of an os.Pipe.
func New(conn syscall.Conn) *Conn {
	raw, _ := conn.SyscallConn() // it fails only for a nil one
	return &Conn{raw: raw}
}

func (c *Conn) Read(b []byte) (n int, err error) {
	if len(b) == 0 {
		return 0, nil
	}
	read := quietRead
	if c.busy {
		read = syscall.Read
	}
	if waitErr := c.raw.Read(func(fd uintptr) bool {
		n, err = uninterrupted(read, fd, b)
		return !errors.Is(err, syscall.EAGAIN)
	}); waitErr != nil {
		return 0, waitErr
	}
	if c.busy = n >= bulk; n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

// Write writes all of b, with no other write in between.
func (c *Conn) Write(b []byte) (int, error) { return c.write(b, true) }

// TryWrite writes what the kernel takes at once. An error shows again in a later call.
func (c *Conn) TryWrite(b []byte) int {
	n, _ := c.write(b, false)
	return n
}

func (c *Conn) write(b []byte, wait bool) (written int, err error) {
	write := quietWrite
	if len(b) >= bulk {
		write = syscall.Write
	}
	if waitErr := c.raw.Write(func(fd uintptr) bool {
		for err = nil; err == nil && written < len(b); {
			var n int
			n, err = uninterrupted(write, fd, b[written:])
			written += n
		}
		return !wait || !errors.Is(err, syscall.EAGAIN)
	}); waitErr != nil {
		return written, waitErr
	}
	return written, err
}

func uninterrupted(call func(int, []byte) (int, error), fd uintptr, b []byte) (int, error) {
	for {
		if n, err := call(int(fd), b); !errors.Is(err, syscall.EINTR) {
			return max(n, 0), err
		}
	}
}
