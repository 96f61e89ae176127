package confine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
)

// A confined process has a network of its own, in which every address is local. The worker listens in
// there, on each port that is allowed for some host, and passes on the connections that are allowed.
// So ssh, rsync and Python need no proxy setting, and cannot get round it.

const dialTimeout = 30 * time.Second

// A relay knows what one run may reach.
type relay struct {
	reach   settings.Reach
	written []string              // HOST:PORT, of the environment's targets
	names   map[netip.Addr]string // the made-up addresses that stand for names inside
}

func newRelay(job *spec.Job, reach settings.Reach) *relay {
	r := &relay{reach: reach, written: job.Confined.Reach, names: map[netip.Addr]string{}}
	hosts := map[string]bool{}
	for _, entry := range slices.Concat(r.written, reach) {
		host, _, _ := net.SplitHostPort(entry)
		hosts[host] = true
	}
	for _, target := range job.Targets {
		if reach.Allows(target.Host, 0) {
			hosts[target.Host] = true
		}
	}
	address := netip.MustParseAddr("198.18.0.0") // a range that is kept for tests
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		if _, notAddress := netip.ParseAddr(host); notAddress != nil && (spec.Target{Host: host}).Check() == nil {
			address = address.Next()
			r.names[address] = host
		}
	}
	return r
}

// hostsFile is all the name service that the process has.
func (r *relay) hostsFile() string {
	var text strings.Builder
	for _, address := range slices.SortedFunc(maps.Keys(r.names), netip.Addr.Compare) {
		fmt.Fprintln(&text, address, r.names[address])
	}
	return text.String() + "127.0.0.1 localhost\n"
}

func (r *relay) ports() (ports []int) {
	for _, entry := range slices.Concat(r.written, r.reach) {
		_, text, _ := net.SplitHostPort(entry)
		if port, _ := strconv.Atoi(text); port > 0 && port < 1<<16 && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// destination returns where a connection to an address inside may go, or "".
func (r *relay) destination(inside netip.AddrPort) string {
	host, port := cmp.Or(r.names[inside.Addr().Unmap()], inside.Addr().Unmap().String()), int(inside.Port())
	if address := net.JoinHostPort(host, strconv.Itoa(port)); slices.Contains(r.written, address) || r.reach.Allows(host, port) {
		return address
	}
	return ""
}

// serve passes on what a listener accepts, until ctx ends.
func (r *relay) serve(ctx context.Context, listener net.Listener, refused func(string)) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go r.pass(ctx, conn.(*net.TCPConn), refused)
	}
}

func (r *relay) pass(ctx context.Context, inside *net.TCPConn, refused func(string)) {
	defer inside.Close()
	address := r.destination(inside.LocalAddr().(*net.TCPAddr).AddrPort())
	if address == "" {
		refused(fmt.Sprintf("a confined run may not reach %s: see server.confine.reach in %s", inside.LocalAddr(), settings.File))
		_ = inside.SetLinger(0)
		return
	}
	outside, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		refused(err.Error()) // inside, it looks like a reset
		_ = inside.SetLinger(0)
		return
	}
	defer outside.Close()
	defer context.AfterFunc(ctx, func() { outside.Close() })()
	go func() {
		_, _ = io.Copy(outside, inside)
		_ = outside.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(inside, outside)
}
