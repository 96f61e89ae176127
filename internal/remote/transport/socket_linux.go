package transport

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// acknowledgeNow turns off delayed acknowledgements, which Linux turns on again by itself. sshd
// leaves Nagle's algorithm on for a session without a terminal, and the two together stall 40 ms.
func acknowledgeNow(socket syscall.RawConn) {
	_ = socket.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
	})
}

// leastRoundTrip is what the kernel has measured on a TCP socket, or 0.
func leastRoundTrip(socket syscall.RawConn) (took time.Duration) {
	_ = socket.Control(func(fd uintptr) {
		if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			took = time.Duration(info.Min_rtt) * time.Microsecond
		}
	})
	return took
}
