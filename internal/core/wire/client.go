package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// ErrNotSent means that the connection had already ended, so the request may go on another.
var ErrNotSent = errors.New("the connection had ended")

// A Client is the controller's end of a connection. It trusts nothing that it reads.
type Client struct {
	sender *sender

	mu      sync.Mutex
	lastID  uint32
	calls   map[uint32]*Call
	streams map[uint32]chan struct{} // of open files; one token for each chunk that may be sent
	ended   bool
}

// A Call is a request on its way.
type Call struct {
	client *Client
	id     uint32
	files  []File
	done   chan struct{}
	reply  *Reply
	err    error

	mu        sync.Mutex // held while output or download is in use
	output    func([]byte)
	download  io.Writer
	abandoned bool
}

// NewClient talks to an agent that has greeted. When the connection ends, explain turns the error
// of reading into that of the calls still open.
func NewClient(in io.Reader, out io.Writer, explain func(error) error) *Client {
	c := &Client{sender: newSender(out), calls: map[uint32]*Call{}, streams: map[uint32]chan struct{}{}}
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
	}()
	return c
}

// Ended reports whether the connection is over.
func (c *Client) Ended() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ended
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

// Send queues a request. It starts once after, if that is a call of this client, has ended.
func (c *Client) Send(request *Request, after *Call) (*Call, error) {
	message := envelope{Request: *request, Output: request.Output != nil, Download: request.Download != nil}
	if after != nil && after.client == c {
		message.After = after.id
	}
	var err error
	message.Request.Files, err = inline(request.Files)
	if err != nil {
		return nil, err
	}
	body, err := Marshal(&message)
	if err != nil {
		return nil, fmt.Errorf("cannot send the task: %w", err)
	}
	call := &Call{client: c, files: request.Files, output: request.Output, download: request.Download, done: make(chan struct{})}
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

// inline returns files as they travel: small ones with their content, the others marked Lazy.
func inline(files []File) ([]File, error) {
	files = slices.Clone(files)
	budget := int64(inlineBudget)
	for i := range files {
		file := &files[i]
		size := file.Size
		if file.Open == nil {
			size = int64(len(file.Content))
		}
		if file.Lazy || size > min(inlineFile, budget) {
			file.Lazy = true
			file.Content = nil
			continue
		}
		budget -= size
		if file.Open == nil {
			continue
		}
		content, err := file.read(inlineFile + 1)
		if err != nil {
			return nil, err
		}
		file.Content = content
		if len(content) > inlineFile { // larger than it claimed
			file.Lazy = true
			file.Content = nil
		}
	}
	return files, nil
}

// Reader opens the content, whichever way it is held.
func (f *File) Reader() (io.ReadCloser, error) {
	if f.Open == nil {
		return io.NopCloser(bytes.NewReader(f.Content)), nil
	}
	return f.Open()
}

func (f *File) read(limit int64) ([]byte, error) {
	content, err := f.Reader()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, limit))
}

// Bytes returns the whole content of a file that is no larger than MaxMessage.
func (f *File) Bytes() ([]byte, error) {
	content, err := f.read(MaxMessage + 1)
	if len(content) > MaxMessage {
		return nil, fmt.Errorf("%s: %w", f.Name, errTooLarge)
	}
	return content, err
}

// Done is closed once the call has a reply or has failed.
func (c *Call) Done() <-chan struct{} { return c.done }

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
	if f.kind != kindReply {
		return call.take(f)
	}
	var reply Reply
	if err := Unmarshal(f.body, &reply); err != nil {
		return err
	}
	if reply.Result == nil {
		return fmt.Errorf("%w: a reply without a result", ErrMalformed)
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

func (c *Client) open(f frame) error {
	var wanted opening
	if err := Unmarshal(f.body, &wanted); err != nil {
		return err
	}
	call, err := c.call(wanted.Request)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if int(wanted.File) >= len(call.files) || c.streams[f.id] != nil || len(c.streams) >= maxStreams {
		return fmt.Errorf("%w: a file that cannot be opened", ErrMalformed)
	}
	tokens := make(chan struct{}, window)
	for range window {
		tokens <- struct{}{}
	}
	c.streams[f.id] = tokens
	go func() {
		var problem []byte
		if err := c.upload(f.id, &call.files[wanted.File], tokens); err != nil {
			problem = []byte(err.Error())
		}
		c.pace(frame{kind: kindShut, id: f.id})
		_ = c.sender.post(kindEnd, f.id, problem) // the reading side reports a dead connection
	}()
	return nil
}

func (c *Client) pace(f frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tokens := c.streams[f.id]
	switch {
	case tokens == nil:
	case f.kind == kindShut:
		close(tokens)
		delete(c.streams, f.id)
	case len(tokens) < window:
		tokens <- struct{}{}
	}
}

func (c *Client) upload(id uint32, file *File, tokens <-chan struct{}) error {
	content, err := file.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	chunk := make([]byte, min(max(file.Size, int64(len(file.Content)), 4<<10), chunkSize))
	for range tokens {
		n, err := content.Read(chunk)
		if err := c.sender.stream(kindChunk, id, chunk[:n]); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if n == 0 {
			c.pace(frame{kind: kindMore, id: id})
		}
	}
	return io.ErrClosedPipe
}
