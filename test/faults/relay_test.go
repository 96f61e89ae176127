//go:build lab

package faults

import (
	"net"
	"sync"
	"testing"
)

// A relay is the network between the controller and the faulty host. It stops by itself after a
// number of bytes, so a fault strikes at a known point however busy the machine is.
type relay struct {
	net.Listener
	stopped chan struct{} // closed when it has stopped by itself

	mu      sync.Mutex
	conns   []net.Conn
	stopAt  int64
	flowing chan struct{} // open while nothing may pass
	passed  int64
}

func newRelay(t *testing.T, own, host string, stopAt int64) *relay {
	listener, err := net.Listen("tcp", own+":0")
	if err != nil {
		t.Fatal(err)
	}
	r := &relay{Listener: listener, stopAt: stopAt, stopped: make(chan struct{})}
	t.Cleanup(func() { r.Close(); r.cut() })
	go func() {
		for {
			near, err := r.Accept()
			if err != nil {
				return
			}
			_ = near.(*net.TCPConn).SetReadBuffer(256 << 10) // or the kernel would take in megabytes
			far, err := net.Dial("tcp", host+":22")
			if err != nil {
				near.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, near, far)
			r.mu.Unlock()
			go r.carry(near, far)
			go r.carry(far, near)
		}
	}()
	return r
}

func (r *relay) carry(from, to net.Conn) {
	defer from.Close()
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		r.admit(n)
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			return
		}
	}
}

// admit waits until n more bytes may pass.
func (r *relay) admit(n int) {
	r.mu.Lock()
	r.passed += int64(n)
	if r.stopAt > 0 && r.passed > r.stopAt {
		r.stopAt, r.flowing = 0, make(chan struct{})
		close(r.stopped)
	}
	flowing := r.flowing
	r.mu.Unlock()
	if flowing != nil {
		<-flowing
	}
}

// silence lets nothing pass, and tells neither side.
func (r *relay) silence() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.flowing == nil {
		r.flowing = make(chan struct{})
	}
}

func (r *relay) resume() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.flowing != nil {
		close(r.flowing)
		r.flowing = nil
	}
}

// cut ends the connections that are open. New ones pass.
func (r *relay) cut() {
	r.mu.Lock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.conns = nil
	r.mu.Unlock()
	r.resume()
}
