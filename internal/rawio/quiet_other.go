//go:build !linux

package rawio

import "syscall"

// Only Linux lets a program make system calls by number.
var quietRead, quietWrite = syscall.Read, syscall.Write
