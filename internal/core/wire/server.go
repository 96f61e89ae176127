package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"fixpoint/internal/core/value"
)

// A Handler runs one request. It is called from many goroutines.
type Handler func(ctx context.Context, request *Request) *Reply

// Failure is the reply of a task that failed with err.
func Failure(err error) *Reply {
	reply := &Reply{Result: value.NewDict("changed", false, "failed", true, "msg", err.Error())}
	if errors.Is(err, ErrNotRoot) {
		reply.Problem = NeedsRoot
	}
	return reply
}

type server struct {
	handle     Handler
	outdated   func() bool
	sender     *sender
	controller *presence
	running    sync.WaitGroup
	arrivals   atomic.Uint64
	began      func() time.Time
	spent      atomic.Bool // see Terms.Outdates
	ended      sync.Map    // windows

	mu         sync.Mutex
	tasks      map[uint32]*task
	streams    map[uint32]*stream
	lastStream uint32
	lastLog    *task // see Request.LogOnly
	closed     bool
}

type task struct {
	cancel  context.CancelFunc
	done    chan struct{}
	vacated chan struct{}
	arrival uint64 // its number among the connection's requests
	// vouched is the last arrival that need not ask whether the agent is outdated, if it follows this task.
	// Whatever such a request may count on had happened when this one asked, and since then the host was only read.
	vouched uint64
}

// Serve answers requests until the connection or ctx ends. It then cancels those that still run,
// and waits for them. A connection that simply ends is no error.
func Serve(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	return ServeUntilOutdated(ctx, in, out, handle, func() bool { return false })
}

// ServeUntilOutdated is Serve, but asks outdated before each request that may be refused.
func ServeUntilOutdated(ctx context.Context, in io.Reader, out io.Writer, handle Handler, outdated func() bool) error {
	ctx, stop := context.WithCancelCause(ctx)
	s := &server{handle: handle, outdated: outdated, sender: newSender(out), tasks: map[uint32]*task{}, streams: map[uint32]*stream{}}
	s.controller = newPresence(s.sender)
	s.began = sync.OnceValue(time.Now)
	go func() {
		for ctx.Err() == nil {
			f, err := readFrame(in)
			if err == nil {
				err = s.receive(ctx, f)
			}
			if err != nil {
				stop(err)
			}
		}
	}()
	<-ctx.Done()
	s.sender.stop()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.running.Wait()
	if err := context.Cause(ctx); errors.Is(err, ErrMalformed) {
		return err
	}
	return nil
}

func (s *server) receive(ctx context.Context, f frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch f.kind {
	case kindRequest:
		return s.start(ctx, f)
	case kindPong:
		return s.controller.pong(f.body)
	case kindQuit:
		return io.EOF
	case kindVacated:
		if t := s.tasks[f.id]; t != nil && len(t.vacated) == 0 {
			t.vacated <- struct{}{}
		}
	case kindCancel:
		if t := s.tasks[f.id]; t != nil {
			t.cancel()
		}
	case kindChunk, kindEnd:
		if file := s.streams[f.id]; file != nil {
			if len(file.arrived) == cap(file.arrived) {
				return fmt.Errorf("%w: more chunks than were asked for", ErrMalformed)
			}
			file.arrived <- f
		}
	default:
		return fmt.Errorf("%w: a frame that only agents send", ErrMalformed)
	}
	return nil
}

func (s *server) start(ctx context.Context, f frame) error {
	var message envelope
	if err := Unmarshal(f.body, &message); err != nil || s.closed {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	t := &task{cancel: cancel, done: make(chan struct{}), vacated: make(chan struct{}, 1), arrival: s.arrivals.Add(1)}
	if message.Crowded {
		ctx = s.withVacate(ctx, f.id, t)
	}
	previous := s.tasks[message.After]
	s.tasks[f.id] = t
	log := s.lastLog
	if message.Request.LogOnly {
		s.lastLog = t
	}
	s.running.Go(func() {
		if log != nil { // lines keep the order of their tasks
			<-log.done
		}
		if previous != nil {
			s.controller.await(ctx, previous.done)
			t.vouched = previous.vouched
		}
		kind, body := s.answer(ctx, f.id, t, &message)
		cancel()
		s.mu.Lock()
		_ = s.sender.post(kind, f.id, body) // nobody is left to tell
		delete(s.tasks, f.id)
		s.mu.Unlock()
		close(t.done)
	})
	return nil
}

// answer runs a request, and returns the frame that ends it.
func (s *server) answer(ctx context.Context, id uint32, t *task, message *envelope) (kind byte, body []byte) {
	reply := Failure(errors.New("the task was cancelled"))
	window := message.Request.Window
	if _, ended := s.ended.Load(window); ended { // even if outdated, since another agent would not know
		reply = &Reply{Result: value.NewDict(), EndsWindow: true}
	} else if ctx.Err() == nil {
		if message.UnlessOutdated && (message.Outdates && s.hasAged() || s.refuses(t)) {
			return kindOutdated, nil
		}
		reply = s.handle(ctx, s.connect(ctx, id, message))
		if message.Outdates && Acted(&message.Request, reply) {
			s.spent.Store(true)
		}
		if window != 0 && reply.Result.Has("ansible_facts") {
			s.ended.Store(window, true)
			reply.EndsWindow = true
		}
	}
	if !reply.Quiet {
		t.vouched = 0
	}
	body, err := Marshal(reply)
	if err != nil {
		failure := Failure(fmt.Errorf("the module ran, but its result cannot be returned: %w", err))
		failure.Result.Set("changed", reply.Result.Is("changed"))
		body, _ = Marshal(failure)
	}
	return kindReply, body
}

// hasAged reports whether so much time has passed since the first request that something in the background may have changed the host.
func (s *server) hasAged() bool {
	const moment = 500 * time.Millisecond
	return time.Since(s.began()) > moment
}

func (s *server) refuses(t *task) bool {
	if t.arrival <= t.vouched {
		return false
	}
	arrived := s.arrivals.Load()
	if s.spent.Load() || s.outdated() {
		return true
	}
	t.vouched = arrived
	return false
}

// connect gives a request the parts that stayed on the controller.
func (s *server) connect(ctx context.Context, id uint32, message *envelope) *Request {
	request := &message.Request
	if message.Output {
		output := frameWriter{ctx, s.sender, kindOutput, id}
		request.Output = func(chunk []byte) { _, _ = output.Write(chunk) }
	}
	if message.Download {
		request.Download = frameWriter{ctx, s.sender, kindDownload, id}
	}
	lazy := &readAhead{files: request.Files, ask: func(i int) (io.ReadCloser, error) {
		return s.open(ctx, opening{Request: id, File: uint32(i)})
	}}
	for i := range request.Files {
		file := &request.Files[i]
		file.Open = func() (io.ReadCloser, error) {
			if file.Lazy {
				return lazy.open(i)
			}
			return io.NopCloser(bytes.NewReader(file.Content)), nil
		}
	}
	return request
}

type frameWriter struct {
	ctx    context.Context
	sender *sender
	kind   byte
	id     uint32
}

func (w frameWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	if err := w.sender.stream(w.kind, w.id, data); err != nil {
		return 0, err
	}
	return len(data), nil
}
