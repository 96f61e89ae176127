package wire

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// These carry one request to an agent that is started for it alone, over a connection that can only run
// a command to its end. Both ways are lines of base64, since such a connection may be a terminal.

const onceMark = "fixpoint-reply "

// A wholeReply is a Reply with what would have been streamed before it.
type wholeReply struct {
	Reply    Reply
	Download []byte
}

// PackOnce returns the input for ServeOnce. It holds all of the request's files.
func PackOnce(request *Request) ([]byte, error) {
	message := envelope{Request: *request, Download: request.Download != nil}
	message.Request.Files = slices.Clone(request.Files)
	for i := range message.Request.Files {
		file := &message.Request.Files[i]
		content, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		file.Content = content
	}
	body, err := Marshal(&message)
	if err != nil {
		return nil, fmt.Errorf("cannot send the task: %w", err)
	}
	return append(base64.StdEncoding.AppendEncode(nil, body), '\n'), nil
}

// ServeOnce answers the one request on in.
func ServeOnce(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	body, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, in))
	if err != nil {
		return err
	}
	var message envelope
	if err := Unmarshal(body, &message); err != nil {
		return err
	}
	var download bytes.Buffer
	if message.Download {
		message.Request.Download = &download
	}
	reply := handle(ctx, &message.Request)
	body, err = Marshal(&wholeReply{Reply: *reply, Download: download.Bytes()})
	if err != nil {
		return fmt.Errorf("the module ran, but its result cannot be returned: %w", err)
	}
	_, err = fmt.Fprintf(out, "\n%s%s.\n", onceMark, base64.StdEncoding.EncodeToString(body))
	return err
}

// ErrNoReply means that an output is not that of ServeOnce.
var ErrNoReply = errors.New("the agent gave no reply")

// UnpackOnce finds the reply to request in what ServeOnce has written.
func UnpackOnce(output string, request *Request) (*Reply, error) {
	_, rest, begun := strings.Cut(output, onceMark)
	text, _, ended := strings.Cut(rest, ".")
	if !begun || !ended {
		return nil, ErrNoReply
	}
	body, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	var whole wholeReply
	if err := Unmarshal(body, &whole); err != nil {
		return nil, err
	}
	if whole.Reply.Result == nil {
		return nil, fmt.Errorf("%w: a reply without a result", ErrMalformed)
	}
	if request.Download != nil {
		_, err = request.Download.Write(whole.Download)
	}
	return &whole.Reply, err
}
