package view

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/wire"
)

// isolateNetwork gives the calling thread a network, host name and IPC of its own. The network has
// only a loopback device, which also answers to the host's addresses, so services can bind to them.
func isolateNetwork(addresses []netip.Addr) error {
	if borrowNamespaces() != nil {
		if err := unix.Unshare(unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC); err != nil {
			return fmt.Errorf("making a network namespace: %w", err)
		}
	}
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	const loopback = 1
	if err := askKernel(socket, unix.RTM_NEWLINK, 0, unix.IfInfomsg{Index: loopback, Flags: unix.IFF_UP, Change: unix.IFF_UP}); err != nil {
		return fmt.Errorf("starting the view's loopback device: %w", err)
	}
	for _, address := range addresses {
		header := unix.IfAddrmsg{Family: unix.AF_INET6, Prefixlen: uint8(address.BitLen()), Index: loopback}
		if address.Is4() {
			header.Family = unix.AF_INET
		}
		local := unix.RtAttr{Len: uint16(unix.SizeofRtAttr + address.BitLen()/8), Type: unix.IFA_LOCAL}
		_ = askKernel(socket, unix.RTM_NEWADDR, unix.NLM_F_CREATE, header, local, address.AsSlice()) // IPv6 may be off
	}
	return nil
}

// borrowNamespaces enters namespaces that belong to a new user namespace. Root may then set the
// view's host name and network with no capability that reaches the host's.
func borrowNamespaces() error {
	holder := exec.Command("/proc/self/exe", wire.AgentFlag, Role, "holder")
	root := []syscall.SysProcIDMap{{Size: 1}}
	holder.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
		UidMappings: identity("/proc/self/uid_map", root), GidMappings: identity("/proc/self/gid_map", root),
	}
	input, err := holder.StdinPipe()
	err = cmp.Or(err, holder.Start())
	if err != nil {
		return err
	}
	defer func() {
		input.Close()
		_ = holder.Wait()
	}()
	for _, kind := range []string{"net", "uts", "ipc"} {
		namespace, err := unix.Open(fmt.Sprintf("/proc/%d/ns/%s", holder.Process.Pid, kind), unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		err = unix.Setns(namespace, 0)
		unix.Close(namespace)
		if err != nil {
			return err
		}
	}
	return nil
}

// identity maps each id that this process has to itself.
func identity(path string, otherwise []syscall.SysProcIDMap) (ranges []syscall.SysProcIDMap) {
	for _, fields := range table(path) {
		var first, outer, count int
		if _, err := fmt.Sscan(fields[0]+" "+fields[1]+" "+fields[2], &first, &outer, &count); err != nil {
			return otherwise
		}
		ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: count})
	}
	return ranges
}

// askKernel sends one netlink request and waits for its answer.
func askKernel(socket int, kind, flags uint16, parts ...any) error {
	var message []byte
	for _, part := range append([]any{unix.NlMsghdr{Type: kind, Flags: flags | unix.NLM_F_REQUEST | unix.NLM_F_ACK}}, parts...) {
		message, _ = binary.Append(message, binary.NativeEndian, part) // all are of fixed size
	}
	binary.NativeEndian.PutUint32(message, uint32(len(message)))
	if _, err := unix.Write(socket, message); err != nil {
		return err
	}
	answer := make([]byte, 4096)
	if _, err := unix.Read(socket, answer); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(answer[unix.SizeofNlMsghdr:])); code != 0 {
		return unix.Errno(-code)
	}
	return nil
}
