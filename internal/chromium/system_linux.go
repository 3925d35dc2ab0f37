package chromium

import (
	"os"

	"golang.org/x/sys/unix"
)

// enlarge lets a large message cross in few wake-ups. It may fail on a user's
// pipe quota, which only costs speed.
func enlarge(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
