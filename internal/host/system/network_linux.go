package system

import (
	"cmp"
	"encoding/binary"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// A netlinkRecord is an address or a route: a fixed header, and attributes by type.
type netlinkRecord struct {
	header     []byte
	attributes map[uint16][]byte
}

func (r netlinkRecord) address(attribute uint16) netip.Addr {
	address, _ := netip.AddrFromSlice(r.attributes[attribute])
	return address
}

func parseNetlink(data []byte, kind uint16) []netlinkRecord {
	messages, _ := syscall.ParseNetlinkMessage(data)
	var records []netlinkRecord
	for _, message := range messages {
		if message.Header.Type != kind {
			continue
		}
		attributes, _ := syscall.ParseNetlinkRouteAttr(&message)
		record := netlinkRecord{message.Data, map[uint16][]byte{}}
		for _, attribute := range attributes {
			record.attributes[attribute.Attr.Type] = attribute.Value
		}
		records = append(records, record)
	}
	return records
}

// Addresses returns the addresses of all interfaces.
func (s *System) Addresses() ([]Address, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	names := map[uint32]string{}
	for _, device := range interfaces {
		names[uint32(device.Index)] = device.Name
	}
	data, err := syscall.NetlinkRIB(unix.RTM_GETADDR, unix.AF_UNSPEC)
	scopes := map[byte]string{unix.RT_SCOPE_SITE: "site", unix.RT_SCOPE_LINK: "link", unix.RT_SCOPE_HOST: "host"}
	var all []Address
	for _, r := range parseNetlink(data, unix.RTM_NEWADDR) {
		length, flags, scope, device := r.header[1], r.header[2], r.header[3], names[binary.NativeEndian.Uint32(r.header[4:])]
		local := cmp.Or(r.address(unix.IFA_LOCAL), r.address(unix.IFA_ADDRESS))
		var peer netip.Addr
		if r.address(unix.IFA_ADDRESS) != local {
			peer = r.address(unix.IFA_ADDRESS)
		}
		all = append(all, Address{
			Device: device, Label: cmp.Or(unix.ByteSliceToString(r.attributes[unix.IFA_LABEL]), device),
			Prefix: netip.PrefixFrom(local, int(length)), Peer: peer,
			Broadcast: r.address(unix.IFA_BROADCAST), Scope: cmp.Or(scopes[scope], "global"),
			Secondary: flags&unix.IFA_F_SECONDARY != 0, HasMetric: len(r.attributes[unix.IFA_RT_PRIORITY]) > 0,
		})
	}
	return all, err
}

// askRoutes sends the kernel one question about routes, and returns those in its answer.
func askRoutes(flags uint16, header unix.RtMsg, target []byte) []netlinkRecord {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return nil
	}
	defer unix.Close(socket)
	// With this a dump holds only the table asked for, which matters on a router.
	_ = unix.SetsockoptInt(socket, unix.SOL_NETLINK, unix.NETLINK_GET_STRICT_CHK, 1)
	body, _ := binary.Append(nil, binary.NativeEndian, header)
	if target != nil {
		body, _ = binary.Append(body, binary.NativeEndian, unix.RtAttr{Len: uint16(unix.SizeofRtAttr + len(target)), Type: unix.RTA_DST})
		body = append(body, target...)
	}
	envelope := unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + len(body)), Type: unix.RTM_GETROUTE, Flags: unix.NLM_F_REQUEST | flags}
	request, _ := binary.Append(nil, binary.NativeEndian, envelope)
	if unix.Sendto(socket, append(request, body...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return nil
	}
	// The kernel queues each part of its answer before the call that asks for it returns.
	var records []netlinkRecord
	for {
		buffer := make([]byte, 32<<10)
		n, _, err := unix.Recvfrom(socket, buffer, unix.MSG_DONTWAIT)
		if err != nil {
			return records
		}
		records = append(records, parseNetlink(buffer[:n], unix.RTM_NEWROUTE)...)
	}
}

// RouteTo asks the kernel how it would reach an address. Nothing is sent there.
func (s *System) RouteTo(target netip.Addr) (Route, bool) {
	header := unix.RtMsg{Family: unix.AF_INET6, Dst_len: uint8(target.BitLen())}
	if target.Is4() {
		header.Family = unix.AF_INET
	}
	for _, r := range askRoutes(0, header, target.AsSlice()) {
		if index := r.attributes[unix.RTA_OIF]; len(index) == 4 {
			if device, err := net.InterfaceByIndex(int(binary.NativeEndian.Uint32(index))); err == nil {
				return Route{device.Name, r.address(unix.RTA_GATEWAY), r.address(unix.RTA_PREFSRC)}, true
			}
		}
	}
	return Route{}, false
}

// LocalPrefixes returns the ranges of addresses that are this host itself.
func (s *System) LocalPrefixes() []netip.Prefix {
	var prefixes []netip.Prefix
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		for _, r := range askRoutes(unix.NLM_F_DUMP, unix.RtMsg{Family: family, Table: unix.RT_TABLE_LOCAL}, nil) {
			if length, table, kind := r.header[1], r.header[4], r.header[7]; table == unix.RT_TABLE_LOCAL && kind == unix.RTN_LOCAL {
				prefixes = append(prefixes, netip.PrefixFrom(r.address(unix.RTA_DST), int(length)))
			}
		}
	}
	return prefixes
}

// Space returns the use of the file system that holds path. It may hang on a dead network mount.
func (s *System) Space(path string) (Space, error) {
	var raw unix.Statfs_t
	err := unix.Statfs(path, &raw)
	return Space{int(raw.Frsize), int(raw.Blocks), int(raw.Bavail), int(raw.Files), int(raw.Ffree)}, err
}
