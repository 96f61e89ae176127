package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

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

// withoutContent returns files as they travel with an early request, which may only compare them.
func withoutContent(files []File) []File {
	files = slices.Clone(files)
	for i := range files {
		files[i].Content = nil
	}
	return files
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
