package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

const maxFilesAhead = 128

// A readAhead opens a request's lazy files. The longer the run of neighbours that have been
// opened, the more small files it asks for in advance, so a new tree costs few round trips.
type readAhead struct {
	files []File
	ask   func(i int) (io.ReadCloser, error)

	mu    sync.Mutex
	next  int             // the file after the last one opened
	run   int             // how many neighbours were opened in a row
	asked []io.ReadCloser // for the files from next on; nil where one is not small and lazy
}

func (r *readAhead) open(i int) (file io.ReadCloser, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i < r.next {
		return r.ask(i)
	}
	r.run++
	if i > r.next {
		r.run = 0
	}
	for ; r.next <= i && len(r.asked) > 0; r.next, r.asked = r.next+1, r.asked[1:] {
		if r.next == i {
			file = r.asked[0]
		} else if r.asked[0] != nil {
			r.asked[0].Close()
		}
	}
	r.next = i + 1
	if file == nil {
		file, err = r.ask(i)
	}
	for err == nil && len(r.asked) < min(4*(r.run-1), maxFilesAhead, len(r.files)-r.next) {
		var ahead io.ReadCloser
		if j := r.next + len(r.asked); r.files[j].Lazy && r.files[j].Size <= inlineFile {
			ahead, err = r.ask(j)
		}
		r.asked = append(r.asked, ahead)
	}
	return file, err
}

// A stream is a file being read from the controller.
type stream struct {
	ctx     context.Context
	server  *server
	id      uint32
	arrived chan frame
	rest    []byte
	err     error
}

func (s *server) open(ctx context.Context, wanted opening) (io.ReadCloser, error) {
	body, err := Marshal(&wanted)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastStream++
	file := &stream{ctx: ctx, server: s, id: s.lastStream, arrived: make(chan frame, window+1)}
	s.streams[file.id] = file
	context.AfterFunc(ctx, func() { file.Close() })
	return file, s.sender.post(kindOpen, file.id, body)
}

func (f *stream) Read(p []byte) (int, error) {
	for len(f.rest) == 0 {
		if f.err != nil {
			return 0, f.err
		}
		select {
		case <-f.ctx.Done():
			f.err = errors.New("the transfer was cut off") // never io.EOF: half a file must not pass for all
		case next := <-f.arrived:
			switch {
			case next.kind == kindChunk:
				f.rest = next.body
				f.err = f.server.sender.post(kindMore, f.id, nil)
			case len(next.body) > 0:
				f.err = fmt.Errorf("on the controller: %s", next.body)
			default:
				f.err = io.EOF
			}
		}
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

func (f *stream) Close() error {
	f.server.mu.Lock()
	defer f.server.mu.Unlock()
	if f.server.streams[f.id] != nil {
		delete(f.server.streams, f.id)
		_ = f.server.sender.post(kindShut, f.id, nil) // a dead connection has shut it already
	}
	return nil
}
