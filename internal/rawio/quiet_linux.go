package rawio

import (
	"syscall"
	"unsafe"
)

func quietRead(fd int, b []byte) (int, error)  { return quiet(syscall.SYS_READ, fd, b) }
func quietWrite(fd int, b []byte) (int, error) { return quiet(syscall.SYS_WRITE, fd, b) }

func quiet(call uintptr, fd int, b []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
