package transport

import "syscall"

// acknowledgeNow turns off delayed acknowledgements, which Linux turns on again by itself. sshd
// leaves Nagle's algorithm on for a session without a terminal, and the two together stall 40 ms.
func acknowledgeNow(socket syscall.RawConn) {
	_ = socket.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
	})
}
