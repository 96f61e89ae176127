package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"sync"
)

const version = 4

// MaxMessage is the size limit of one request or reply. Files and downloads have none.
// It leaves room for 256 MB of content in base64.
const MaxMessage = 384 << 20

const (
	chunkSize    = 128 << 10
	window       = 32       // chunks of one file that may be on their way
	inlineFile   = 64 << 10 // larger files are sent only when opened
	inlineBudget = 1 << 20  // for all the files of one request
	maxStreams   = 1024     // files open at once
	maxQueued    = 1 << 20  // beyond this a sender waits for the connection
	headerSize   = 9
)

var errTooLarge = fmt.Errorf("the message is larger than the limit of %d MB", MaxMessage>>20)

// A frame is a kind, an id and a length, then the body. The id names a request or an open file.
type frame struct {
	kind byte
	id   uint32
	body []byte
}

// The kinds of frame. None is printable, so stray text is noticed at once.
const (
	// From the controller.
	kindRequest byte = 0xe0 + iota // an envelope
	kindCancel
	kindChunk // of an open file
	kindEnd   // of an open file; the body is the error, if any
	kindPong  // repeats a ping's body
	kindVacated
	kindQuit

	// From the agent.
	kindReply
	kindOutput
	kindDownload
	kindOpen // an opening
	kindMore // the reader has taken a chunk
	kindShut // the reader wants no more
	kindPing // see presence
	kindVacate
	kindOutdated // in place of a reply
)

// An envelope is a Request with what stands in for the parts that stay on the controller.
type envelope struct {
	Request  Request
	After    uint32 // the request to wait for, or 0
	Output   bool
	Download bool

	UnlessOutdated bool
	Outdates       bool
	Crowded        bool // Terms.Vacate is set
}

// An opening asks for the content of one file of a request.
type opening struct {
	Request uint32
	File    uint32
}

func readFrame(in io.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return frame{}, err
	}
	f := frame{kind: header[0], id: binary.BigEndian.Uint32(header[1:])}
	size := binary.BigEndian.Uint32(header[5:])
	switch {
	case f.kind < kindRequest || f.kind > kindOutdated:
		return f, fmt.Errorf("%w: it starts with %q", ErrMalformed, header)
	case size > MaxMessage:
		return f, fmt.Errorf("%w: %w", ErrMalformed, errTooLarge)
	case size <= chunkSize:
		f.body = make([]byte, size)
		_, err := io.ReadFull(in, f.body)
		return f, err
	}
	var body bytes.Buffer // grows with what really arrives
	_, err := io.CopyN(&body, in, int64(size))
	f.body = body.Bytes()
	return f, err
}

// A sender writes frames from many goroutines. Those queued during one write go out in the next.
type sender struct {
	out io.Writer

	mu      sync.Mutex
	drained sync.Cond
	queue   []byte
	writing bool
	err     error
}

func newSender(out io.Writer) *sender {
	s := &sender{out: out}
	s.drained.L = &s.mu
	return s
}

// post queues a frame without waiting.
func (s *sender) post(kind byte, id uint32, body []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return s.err
	}
	s.queue = append(s.queue, kind)
	s.queue = binary.BigEndian.AppendUint32(s.queue, id)
	s.queue = binary.BigEndian.AppendUint32(s.queue, uint32(len(body)))
	s.queue = append(s.queue, body...)
	if !s.writing {
		s.writing = true
		go s.flush()
	}
	return nil
}

// offer queues a frame that may be lost, unless the connection is far behind.
func (s *sender) offer(kind byte, body []byte) {
	s.mu.Lock()
	behind := len(s.queue) > 2*maxQueued
	s.mu.Unlock()
	if !behind {
		_ = s.post(kind, 0, body) // the reading side reports a dead connection
	}
}

// stream queues bulk data, at the pace of the connection.
func (s *sender) stream(kind byte, id uint32, data []byte) error {
	for len(data) > 0 {
		s.mu.Lock()
		for len(s.queue) > maxQueued && s.err == nil {
			s.drained.Wait()
		}
		s.mu.Unlock()
		n := min(len(data), chunkSize)
		if err := s.post(kind, id, data[:n]); err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

func (s *sender) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var batch []byte
	for len(s.queue) > 0 && s.err == nil {
		batch, s.queue = s.queue, batch[:0]
		s.drained.Broadcast()
		s.mu.Unlock()
		_, err := s.out.Write(batch)
		s.mu.Lock()
		if err != nil {
			s.err = err
		}
	}
	s.queue = nil
	s.writing = false
	s.drained.Broadcast()
}

// stop fails all later sends, and wakes those that wait.
func (s *sender) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = io.ErrClosedPipe
	s.drained.Broadcast()
}
