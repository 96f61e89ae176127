package view

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A view lacks the host's processes, services, network and kernel, so a task that asks about them
// gets another answer than the real run will. The witness finds such tasks by what they do. The
// kernel stops each of a few system calls of the door and its descendants until the witness has
// looked at it, and the witness appends what it has seen to a file. It never refuses a call.

const sightingsFile = ownFolder + "/sightings"

// The sightings that say no more than this. Those of a socket or a port name it.
const (
	needsNetwork   = "it needs the network, which a rehearsal does not have"
	changesKernel  = "it would change the kernel, which a rehearsal shares with the host"
	restartsHost   = "it would restart or stop the host"
	readsProcesses = "it looks at the host's processes, which a rehearsal does not have"
	readsPorts     = "it looks at the host's ports or firewall, which a rehearsal does not have"
	asksSystemd    = "it asks about the host's services, which a rehearsal starts only when they are named"
)

const openOnAMD64 = 2 // other machines have only openat

func kernelCalls() []uint32 {
	return []uint32{
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_FSOPEN, unix.SYS_OPEN_TREE, unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_MKNODAT,
		unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_SETTIMEOFDAY, unix.SYS_CLOCK_SETTIME,
	}
}

// installFilter has the calling thread, and all that it starts, wait for the witness that holds the returned file.
func installFilter() (*os.File, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known || !kernelAtLeast(5, 5) { // before that, a call could not be let go on
		return nil, errors.ErrUnsupported
	}
	calls := append(kernelCalls(), unix.SYS_OPENAT, unix.SYS_CONNECT, unix.SYS_SOCKET, unix.SYS_REBOOT, unix.SYS_KILL)
	if runtime.GOARCH == "amd64" {
		calls = append(calls, openOnAMD64)
	}
	const load, jumpIfEqual, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const numberField, architectureField = 0, 4
	program := []unix.SockFilter{
		{Code: load, K: architectureField},
		{Code: jumpIfEqual, K: architecture, Jf: uint8(len(calls) + 1)},
		{Code: load, K: numberField},
	}
	for i, call := range calls {
		program = append(program, unix.SockFilter{Code: jumpIfEqual, K: call, Jt: uint8(len(calls) - i)})
	}
	program = append(program, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF})
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	if kernelAtLeast(5, 19) { // a signal then does not cut the wait short
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return nil, errno
	}
	return os.NewFile(listener, "seccomp"), nil
}

// These are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id                   uint64
		pid, _               uint32
		number, architecture uint32
		_                    uint64
		args                 [6]uint64
	}
	response struct {
		id           uint64
		_            int64
		errno, flags uint32
	}
)

// runWitness serves the listener that it has been given, for as long as the view lasts.
func runWitness() error {
	const listener, syncWakeUp = 3, 1
	host, err := readSurvey()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(sightingsFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, syncWakeUp) // faster, where the kernel has it
	w := witness{host, regexp.MustCompile(`^/proc/((self|thread-self|\d+)/)?net/(tcp|udp|unix|raw)6?$`)}
	for {
		var call notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno == unix.EINTR || errno == unix.ENOENT { // the caller has gone
			continue
		} else if errno != 0 {
			return errno
		}
		if seen := w.judge(&call); seen != "" {
			fmt.Fprintln(log, seen)
		}
		goOn := response{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&goOn)))
	}
}

type witness struct {
	*survey
	socketTable *regexp.Regexp
}

// memory returns up to size bytes that an argument points to.
func (n *notification) memory(argument, size int) []byte {
	buffer := make([]byte, size)
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(size)
	// A read stops at the first part that is not mapped, so the end of the page ends a part.
	start, page := uintptr(n.args[argument]), uintptr(os.Getpagesize())
	first := min(size, int(page-start%page))
	remote := []unix.RemoteIovec{{Base: start, Len: first}, {Base: start + uintptr(first), Len: size - first}}
	read, _ := unix.ProcessVMReadv(int(n.pid), local, remote, 0)
	return buffer[:max(read, 0)]
}

func beforeNUL(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

// judge says how a call meets the view's bounds, or returns "".
func (w witness) judge(n *notification) string {
	const longestOfInterest = 128
	switch {
	case n.number == unix.SYS_OPENAT:
		return w.opening(beforeNUL(n.memory(1, longestOfInterest)), n.args[2])
	case n.number == unix.SYS_CONNECT:
		return w.connecting(n.memory(1, int(min(max(n.args[2], 1), longestOfInterest))))
	case n.number == unix.SYS_SOCKET:
		if n.args[0] == unix.AF_NETLINK && (n.args[2] == unix.NETLINK_SOCK_DIAG || n.args[2] == unix.NETLINK_NETFILTER) {
			return readsPorts
		}
	case n.number == unix.SYS_KILL:
		if pid := int32(n.args[0]); pid > 0 && n.args[1] == 0 && !exists(fmt.Sprint("/proc/", pid)) {
			return readsProcesses
		}
	case n.number == unix.SYS_REBOOT:
		return restartsHost
	case n.number == unix.SYS_MKNODAT && n.args[2]&unix.S_IFMT == unix.S_IFIFO:
	case slices.Contains(kernelCalls(), n.number):
		return changesKernel
	default: // open
		return w.opening(beforeNUL(n.memory(0, longestOfInterest)), n.args[1])
	}
	return ""
}

func (w witness) opening(name string, flags uint64) string {
	name = inRun(path.Clean(name))
	writes := flags&unix.O_ACCMODE != unix.O_RDONLY
	switch {
	case name == "/proc", !writes && slices.Contains(w.PIDFiles, name) && !exists(name):
		return readsProcesses
	case !strings.HasPrefix(name, "/proc/") && !strings.HasPrefix(name, "/sys/"):
	case w.socketTable.MatchString(name):
		return readsPorts
	case writes && strings.HasPrefix(name, "/proc/sys/") && !strings.HasPrefix(name, "/proc/sys/net/"),
		writes && strings.HasPrefix(name, "/sys/") && !strings.HasPrefix(name, "/sys/fs/cgroup/"):
		return changesKernel
	}
	return ""
}

func inRun(name string) string {
	if rest, found := strings.CutPrefix(name, "/var/run/"); found {
		return "/run/" + rest
	}
	return name
}

func (w witness) connecting(address []byte) string {
	if len(address) < 4 {
		return ""
	}
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_UNIX && address[2] == 0:
		return w.reaching("@" + beforeNUL(address[3:]))
	case family == unix.AF_UNIX:
		return w.reaching(inRun(path.Clean(beforeNUL(address[2:]))))
	case family == unix.AF_INET && len(address) >= 8:
		ip = netip.AddrFrom4([4]byte(address[4:8]))
	case family == unix.AF_INET6 && len(address) >= 24:
		ip = netip.AddrFrom16([16]byte(address[8:24])).Unmap()
	default:
		return ""
	}
	const nameService = 53
	switch port := int(binary.BigEndian.Uint16(address[2:])); {
	case port == 0: // the C library only asks which address it would send from
	case !w.isOwn(ip.String()), port == nameService && !slices.Contains(listeningPorts(), port):
		return needsNetwork
	case w.onlyOutside(port):
		return fmt.Sprintf("it needs port %d, where a service of the host listens that the play has not started", port)
	}
	return ""
}

func (w witness) reaching(socket string) string {
	askedByAll := []string{"/run/systemd", "/run/dbus", "/run/nscd", "/var/lib/sss"} // for the journal and accounts' names
	switch {
	case socket == "/run/systemd/private", socket == "/run/dbus/system_bus_socket":
		return asksSystemd
	case slices.ContainsFunc(askedByAll, func(folder string) bool { return within(socket, folder) }):
	case slices.Contains(w.Sockets, socket) && !slices.Contains(listeningSockets(), socket):
		return "it needs " + socket + ", where a service of the host listens that the play has not started"
	}
	return ""
}
