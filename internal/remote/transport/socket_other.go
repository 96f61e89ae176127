//go:build !linux

package transport

import (
	"syscall"
	"time"
)

func acknowledgeNow(syscall.RawConn) {}

func leastRoundTrip(syscall.RawConn) time.Duration { return 0 }
