package system

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// minDialTime is the least that one of a name's addresses is given, as in Go's own dialer.
const minDialTime = 2 * time.Second

// LookupHost returns the addresses of a name as any program on the host would find them. Go's own
// resolver knows only files and DNS, and goes on using an /etc/hosts that a task has just changed.
func (s *System) LookupHost(name string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{address}, nil
	}
	found := s.askGetent(name)
	if found == nil {
		found = s.inHostsFile(name)
	}
	if found != nil {
		return found, nil
	}
	return net.DefaultResolver.LookupNetIP(s.ctx, "ip", name)
}

func (s *System) askGetent(name string) (found []netip.Addr) {
	if strings.HasPrefix(name, "-") || !s.HasProgram("getent") {
		return nil
	}
	output, _ := s.Query(s.Tool("getent", "ahosts", name)) // the other ways report a failure
	for line := range strings.Lines(output.Stdout) {
		first, _, _ := strings.Cut(line, " ")
		if address, err := netip.ParseAddr(first); err == nil && !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	return found
}

func (s *System) inHostsFile(name string) (found []netip.Addr) {
	for line := range strings.Lines(s.ReadText("/etc/hosts")) {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(strings.ToLower(line))
		if len(fields) < 2 || !slices.Contains(fields[1:], strings.ToLower(name)) {
			continue
		}
		if address, err := netip.ParseAddr(fields[0]); err == nil {
			found = append(found, address)
		}
	}
	return found
}

// Dial connects to an address, trying each of those that LookupHost gives for its name. A timeout of
// 0 is none.
func (s *System) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	s.Disturb()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	name, port, err := net.SplitHostPort(address)
	if network == "unix" || name == "" || err != nil {
		return (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
	}
	found, err := s.LookupHost(name)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	if timeout > 0 {
		timeout = max(timeout/time.Duration(len(found)), min(timeout, minDialTime))
	}
	var first error
	for _, ip := range found {
		conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}
