package device

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"fixpoint/internal/remote/transport"
)

// A Stream is the bytes of a device's terminal. A Shell and a collection's plugins take turns at it.
type Stream struct {
	conn      io.ReadWriteCloser
	chunks    chan []byte
	cause     error // of its end; set once chunks is closed
	ended     atomic.Bool
	closed    chan struct{}
	closeOnce sync.Once
}

// Dial logs in over SSH and opens a terminal.
func Dial(ctx context.Context, dialer *transport.Dialer, target transport.SSHTarget) (*Stream, error) {
	conn, err := dialer.Session(ctx, target, transport.Service{})
	if err != nil {
		return nil, err
	}
	s := &Stream{conn: conn, chunks: make(chan []byte, 16), closed: make(chan struct{})}
	go s.pump()
	return s, nil
}

func (s *Stream) pump() {
	defer close(s.chunks)
	defer s.ended.Store(true)
	buffer := make([]byte, 16<<10)
	for {
		n, err := s.conn.Read(buffer)
		select {
		case s.chunks <- append([]byte(nil), buffer[:n]...):
		case <-s.closed:
			return
		}
		if err != nil {
			s.cause = err
			return
		}
	}
}

// Close ends the session.
func (s *Stream) Close() {
	s.closeOnce.Do(func() {
		s.ended.Store(true)
		close(s.closed)
		s.conn.Close()
	})
}

// Alive reports whether neither side has hung up.
func (s *Stream) Alive() bool { return !s.ended.Load() }

// Discard drops what the device has said unasked.
func (s *Stream) Discard() {
	for len(s.chunks) > 0 {
		<-s.chunks
	}
}

// TypeFrom sends the device what a borrower writes, until that hangs up.
func (s *Stream) TypeFrom(borrower io.Reader) {
	_, _ = io.Copy(s.conn, borrower) // whichever side has gone, the other finds out when it reads
}

// Lend passes what the device says to a borrower, until it is taken back.
func (s *Stream) Lend(borrower net.Conn) (takeBack func()) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	_ = borrower.SetWriteDeadline(time.Time{}) // if it is closed, so says the write
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			case chunk, open := <-s.chunks:
				if !open {
					borrower.Close()
					return
				}
				if _, err := borrower.Write(chunk); err != nil {
					return
				}
			}
		}
	}()
	return func() {
		close(stop)
		_ = borrower.SetWriteDeadline(time.Now())
		<-stopped
	}
}
