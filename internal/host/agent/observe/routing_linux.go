package observe

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// readRouting notes the network's devices, addresses, routes and rules, but not those that the
// kernel makes by itself.
func (s settings) readRouting() {
	devices, _ := net.Interfaces()
	names := map[uint32]string{}
	for _, device := range devices {
		names[uint32(device.Index)] = device.Name
		if strings.HasPrefix(device.Name, "veth") { // a container's
			continue
		}
		state := "down"
		if device.Flags&net.FlagUp != 0 {
			state = "up"
		}
		s["device "+device.Name] = fmt.Sprintf("%s, mtu %d", state, device.MTU)
	}
	dump(unix.RTM_GETADDR, unix.SizeofIfAddrmsg, func(header []byte, attributes attributes) {
		address := cmp.Or(attributes.address(unix.IFA_LOCAL), attributes.address(unix.IFA_ADDRESS))
		if !address.IsLinkLocalUnicast() && header[2]&unix.IFA_F_PERMANENT != 0 {
			s.add(fmt.Sprintf("address %s/%d", address, header[1]), "on "+names[binary.NativeEndian.Uint32(header[4:])])
		}
	})
	dump(unix.RTM_GETROUTE, unix.SizeofRtMsg, func(header []byte, attributes attributes) {
		if protocol := header[5]; protocol == unix.RTPROT_BOOT || protocol == unix.RTPROT_STATIC {
			way := fmt.Sprintf("table %d, metric %d", attributes.number(unix.RTA_TABLE), attributes.number(unix.RTA_PRIORITY))
			if gateway := attributes.address(unix.RTA_GATEWAY); gateway.IsValid() {
				way = "via " + gateway.String() + ", " + way
			}
			s.add("route "+attributes.prefix(unix.RTA_DST, header[1]), strings.TrimSpace(names[attributes.number(unix.RTA_OIF)]+" "+way))
		}
	})
	dump(unix.RTM_GETRULE, unix.SizeofRtMsg, func(header []byte, attributes attributes) {
		name := fmt.Sprintf("rule from %s to %s", attributes.prefix(unix.FRA_SRC, header[2]), attributes.prefix(unix.FRA_DST, header[1]))
		s.add(name, fmt.Sprint("table ", attributes.number(unix.FRA_TABLE)))
	})
}

type attributes map[uint16][]byte

func (a attributes) address(kind uint16) netip.Addr {
	address, _ := netip.AddrFromSlice(a[kind])
	return address
}

func (a attributes) prefix(kind uint16, bits byte) string {
	if bits == 0 {
		return "all"
	}
	return netip.PrefixFrom(a.address(kind), int(bits)).String()
}

func (a attributes) number(kind uint16) uint32 {
	if len(a[kind]) < 4 {
		return 0
	}
	return binary.NativeEndian.Uint32(a[kind])
}

// dump visits each entry of one of the kernel's routing tables.
func dump(request, headerSize int, visit func(header []byte, attributes attributes)) {
	answer, _ := syscall.NetlinkRIB(request, unix.AF_UNSPEC)
	messages, _ := syscall.ParseNetlinkMessage(answer)
	for _, message := range messages {
		if message.Header.Type == unix.NLMSG_DONE || len(message.Data) < headerSize {
			continue
		}
		found := attributes{}
		for rest := message.Data[headerSize:]; len(rest) >= unix.SizeofRtAttr; {
			size := int(binary.NativeEndian.Uint16(rest))
			if size < unix.SizeofRtAttr || size > len(rest) {
				break
			}
			found[binary.NativeEndian.Uint16(rest[2:])] = rest[unix.SizeofRtAttr:size]
			rest = rest[min((size+3)&^3, len(rest)):]
		}
		visit(message.Data[:headerSize], found)
	}
}
