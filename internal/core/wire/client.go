package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// ErrNotSent means that the connection had already ended, so the request may go on another.
var ErrNotSent = errors.New("the connection had ended")

// ErrOutdated means that the agent has not run the request, and that a new agent should.
var ErrOutdated = errors.New("the agent is outdated")

// A Client is the controller's end of a connection. It trusts nothing that it reads.
type Client struct {
	sender *sender
	gone   chan struct{} // closed when the connection's end has been explained

	mu      sync.Mutex
	lastID  uint32
	calls   map[uint32]*Call
	streams map[uint32]chan struct{} // of open files; one token for each chunk that may be sent
	ended   bool
}

// A Call is a request on its way.
type Call struct {
	client    *Client
	id        uint32
	files     []File
	vacate    func()
	refusable bool
	done      chan struct{}
	reply     *Reply
	err       error

	mu        sync.Mutex // held while output or download is in use
	output    func([]byte)
	download  io.Writer
	abandoned bool
}

// NewClient talks to an agent that has greeted. When the connection ends, explain turns the error
// of reading into that of the calls still open.
func NewClient(in io.Reader, out io.Writer, explain func(error) error) *Client {
	c := &Client{sender: newSender(out), gone: make(chan struct{}), calls: map[uint32]*Call{}, streams: map[uint32]chan struct{}{}}
	go func() {
		var err error
		for err == nil {
			var f frame
			f, err = readFrame(in)
			if err == nil {
				err = c.receive(f)
			}
		}
		c.end(err, explain)
		close(c.gone)
	}()
	return c
}

// Ended reports whether the connection is over.
func (c *Client) Ended() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ended
}

// Quit asks the agent to exit, and returns a channel that is closed when it has.
func (c *Client) Quit() <-chan struct{} {
	_ = c.sender.post(kindQuit, 0, nil) // it may have gone already
	return c.gone
}

func (c *Client) end(cause error, explain func(error) error) {
	c.sender.stop()
	c.mu.Lock()
	calls := c.calls
	for _, tokens := range c.streams {
		close(tokens)
	}
	c.ended = true
	c.calls = nil
	c.streams = nil
	c.mu.Unlock()
	err := explain(cause)
	for _, call := range calls {
		call.err = err
		close(call.done)
	}
}

// Terms say when a request may run.
type Terms struct {
	// After, if it is a call of the same client, must have ended first.
	After *Call
	// UnlessOutdated lets the call fail with ErrOutdated.
	UnlessOutdated bool
	// Outdates makes the agent outdated if the request Acted, or once it has served for a moment.
	Outdates bool
	// Vacate, if set, is what the handler's call of Vacate waits for.
	Vacate func()
}

// Send queues a request. It starts once after, if that is a call of this client, has ended.
func (c *Client) Send(request *Request, after *Call) (*Call, error) {
	return c.SendOn(Terms{After: after}, request)
}

// SendOn queues a request on some terms.
func (c *Client) SendOn(terms Terms, request *Request) (*Call, error) {
	message := envelope{
		Request: *request, Output: request.Output != nil, Download: request.Download != nil,
		UnlessOutdated: terms.UnlessOutdated, Outdates: terms.Outdates, Crowded: terms.Vacate != nil,
	}
	if after := terms.After; after != nil && after.client == c {
		message.After = after.id
	}
	var err error
	offered := request.Files
	if request.Early != 0 {
		offered = nil
		message.Request.Files = withoutContent(request.Files)
	} else if message.Request.Files, err = inline(offered); err != nil {
		return nil, err
	}
	body, err := Marshal(&message)
	if err != nil {
		return nil, fmt.Errorf("cannot send the task: %w", err)
	}
	call := &Call{
		client: c, files: offered, output: request.Output, download: request.Download,
		vacate: terms.Vacate, refusable: terms.UnlessOutdated, done: make(chan struct{}),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	call.id = c.lastID
	if c.ended || c.sender.post(kindRequest, call.id, body) != nil {
		return nil, ErrNotSent
	}
	c.calls[call.id] = call
	return call, nil
}

// Done is closed once the call has a reply or has failed.
func (c *Call) Done() <-chan struct{} { return c.done }

// Refused reports whether the call has failed with ErrOutdated.
func (c *Call) Refused() bool {
	select {
	case <-c.done:
		return errors.Is(c.err, ErrOutdated)
	default:
		return false
	}
}

// Answered reports whether the call has its reply.
func (c *Call) Answered() bool {
	select {
	case <-c.done:
		return c.err == nil
	default:
		return false
	}
}

// Wait returns the reply. If ctx ends first, it cancels the request on the host.
func (c *Call) Wait(ctx context.Context) (*Reply, error) {
	select {
	case <-c.done:
	case <-ctx.Done():
	}
	select {
	case <-c.done:
		return c.reply, c.err
	default:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.abandon()
		return nil, context.Cause(ctx)
	}
}

func (c *Call) abandon() {
	c.abandoned = true
	_ = c.client.sender.post(kindCancel, c.id, nil) // on a dead connection the agent cancels by itself
}

func (c *Client) call(id uint32) (*Call, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call := c.calls[id]; call != nil {
		return call, nil
	}
	return nil, fmt.Errorf("%w: no request %d is open", ErrMalformed, id)
}

func (c *Client) receive(f frame) error {
	switch f.kind {
	case kindOpen:
		return c.open(f)
	case kindPing:
		c.sender.offer(kindPong, f.body)
		return nil
	case kindMore, kindShut:
		c.pace(f)
		return nil
	}
	call, err := c.call(f.id)
	if err != nil {
		return err
	}
	var reply Reply
	switch {
	case f.kind == kindVacate:
		return call.answerVacate()
	case f.kind == kindOutdated && call.refusable:
		call.err = ErrOutdated
	case f.kind != kindReply:
		return call.take(f)
	default:
		if err := Unmarshal(f.body, &reply); err != nil {
			return err
		}
		if reply.Result == nil {
			return fmt.Errorf("%w: a reply without a result", ErrMalformed)
		}
	}
	c.mu.Lock()
	delete(c.calls, f.id)
	c.mu.Unlock()
	if call.err == nil {
		call.reply = &reply
	}
	close(call.done)
	return nil
}

// take passes on a piece of output or of a download.
func (c *Call) take(f frame) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.abandoned:
	case f.kind == kindOutput && c.output != nil:
		c.output(f.body)
	case f.kind == kindDownload && c.download != nil:
		_, c.err = c.download.Write(f.body)
		if c.err != nil {
			c.abandon()
		}
	default:
		return fmt.Errorf("%w: data that was not asked for", ErrMalformed)
	}
	return nil
}
