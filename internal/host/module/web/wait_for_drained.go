package web

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/host/system"
)

// tcpStates are in the order of the kernel's numbers, from 1.
func tcpStates() []string {
	return strings.Fields("ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING")
}

func (w *watch) resolve(hosts ...string) (all []netip.Addr, err error) {
	for _, host := range hosts {
		found, err := w.call.LookupHost(host)
		if err != nil {
			return nil, err
		}
		for _, address := range found {
			all = append(all, address.Unmap())
		}
	}
	return all, nil
}

func (w *watch) drained() (bool, error) {
	own, err := w.resolve(w.Host)
	if err != nil {
		return false, err
	}
	excluded, err := w.resolve(w.ExcludeHosts...)
	if err != nil {
		return false, err
	}
	table, err := w.call.ReadFile("/proc/net/tcp")
	states := tcpStates()
	for line := range strings.Lines(string(table) + w.call.ReadText("/proc/net/tcp6")) {
		fields := append(strings.Fields(line), "", "", "", "")
		state, _ := strconv.ParseUint(fields[3], 16, 8)
		local, peer := kernelAddress(fields[1]), kernelAddress(fields[2])
		active := state > 0 && int(state) <= len(states) && slices.Contains(w.ActiveStates, states[state-1])
		onAddress := own[0].IsUnspecified() || slices.Contains(own, local.Addr())
		if active && onAddress && int(local.Port()) == *w.Port && !slices.Contains(excluded, peer.Addr()) {
			return false, nil
		}
	}
	return true, err
}

// listens reads from the kernel's tables whether the port is open, which is known only of this host.
func (w *watch) listens() (listens, known bool) {
	wanted, err := w.resolve(w.Host)
	own, _ := w.call.Addresses()
	isOwn := func(a netip.Addr) bool {
		return a.IsLoopback() || a.IsUnspecified() || slices.ContainsFunc(own, func(o system.Address) bool { return o.Prefix.Addr() == a })
	}
	table := w.call.ReadText("/proc/net/tcp")
	if err != nil || table == "" || !slices.ContainsFunc(wanted, isOwn) {
		return false, false
	}
	const listening = "0A"
	for line := range strings.Lines(table + "\n" + w.call.ReadText("/proc/net/tcp6")) {
		fields := append(strings.Fields(line), "", "", "", "")
		local := kernelAddress(fields[1])
		onAddress := local.Addr().IsUnspecified() || wanted[0].IsUnspecified() || slices.Contains(wanted, local.Addr())
		if fields[3] == listening && int(local.Port()) == *w.Port && onAddress {
			return true, true
		}
	}
	return false, true
}

// kernelAddress reads an address of /proc/net/tcp, whose words are in the machine's byte order.
func kernelAddress(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(number))
}
