//go:build !linux

package transport

import "syscall"

func acknowledgeNow(syscall.RawConn) {}
