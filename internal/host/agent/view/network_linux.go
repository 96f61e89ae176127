package view

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/wire"
)

// A device is one of the host's network devices.
type device struct {
	net.Interface
	addresses []netip.Prefix
}

func hostDevices() (devices []device) {
	all, _ := net.Interfaces()
	for _, found := range all {
		d := device{Interface: found}
		addresses, _ := found.Addrs()
		for _, address := range addresses {
			// Link-local ones count too: without any of IPv6, the C library resolves no name to that family.
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && !prefix.Addr().IsLoopback() {
				d.addresses = append(d.addresses, prefix)
			}
		}
		isAddressed := slices.ContainsFunc(d.addresses, func(p netip.Prefix) bool { return p.Addr().IsGlobalUnicast() })
		if !strings.HasPrefix(d.Name, "veth") || isAddressed { // not a container's
			devices = append(devices, d)
		}
	}
	return devices
}

// isolateNetwork gives the calling thread a network, host name and IPC of its own. Each of the host's
// devices has a stand-in there, with its name and addresses and no route, so services can bind to them.
func isolateNetwork(devices []device) error {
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
	for _, d := range devices {
		standsIn := d.Flags&net.FlagLoopback == 0 && addStandIn(socket, d) == nil
		for _, prefix := range d.addresses {
			address := prefix.Addr()
			header := unix.IfAddrmsg{Family: unix.AF_INET6, Prefixlen: uint8(address.BitLen()), Index: loopback}
			if standsIn {
				header.Prefixlen, header.Index = uint8(prefix.Bits()), uint32(d.Index)
			}
			if address.Is4() {
				header.Family = unix.AF_INET
			}
			flags := attribute(unix.IFA_FLAGS, uint32(unix.IFA_F_NOPREFIXROUTE|unix.IFA_F_NODAD))
			_ = askKernel(socket, unix.RTM_NEWADDR, unix.NLM_F_CREATE, header, attribute(unix.IFA_LOCAL, address.AsSlice()), flags) // IPv6 may be off
		}
	}
	return nil
}

// addStandIn makes a device that leads nowhere, of the first kind that the kernel has.
func addStandIn(socket int, d device) (err error) {
	header := unix.IfInfomsg{Index: int32(d.Index), Change: unix.IFF_UP}
	if d.Flags&net.FlagUp != 0 {
		header.Flags = unix.IFF_UP
	}
	parts := []any{header, attribute(unix.IFLA_IFNAME, []byte(d.Name+"\x00")), attribute(unix.IFLA_MTU, uint32(d.MTU))}
	if len(d.HardwareAddr) == 6 {
		parts = append(parts, attribute(unix.IFLA_ADDRESS, []byte(d.HardwareAddr)))
	}
	for _, kind := range []string{"dummy", "bridge"} {
		info := attribute(unix.IFLA_LINKINFO, attribute(unix.IFLA_INFO_KIND, []byte(kind)))
		err = askKernel(socket, unix.RTM_NEWLINK, unix.NLM_F_CREATE|unix.NLM_F_EXCL, append(parts, info)...)
		if err == nil {
			break
		}
	}
	return err
}

// attribute returns a part of a netlink request, padded as the kernel wants it.
func attribute(kind uint16, content any) []byte {
	size := unix.SizeofRtAttr + binary.Size(content)
	packed, _ := binary.Append(nil, binary.NativeEndian, unix.RtAttr{Len: uint16(size), Type: kind}) // all are of fixed size
	packed, _ = binary.Append(packed, binary.NativeEndian, content)
	return append(packed, make([]byte, -size&3)...)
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
