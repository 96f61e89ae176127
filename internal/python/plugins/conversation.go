package plugins

import (
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A conversation is one call, with the questions that it asks on its way.
type conversation struct {
	process *process
	id      int
	// handles are the values that Python knows only by number. They last as long as the call.
	handles []value.Value
	// more answers the questions that are not about values.
	more func(ctx context.Context, question *value.Dict) (value.Value, error)
}

// An abort is an error that the plugin may not catch. It ends the call, once the plugin has tidied up.
type abort struct{ error }

func (a abort) Unwrap() error { return a.error }

// An unreachable error is raised in Python as Ansible's failure of a connection.
type unreachable struct{ error }

func (p *process) converse() *conversation {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	return &conversation{process: p, id: p.lastID}
}

// call sends a message, and answers questions until its result comes.
func (c *conversation) call(ctx context.Context, message *value.Dict) (value.Value, error) {
	p := c.process
	heard := make(chan *value.Dict, 2) // a call has one question open at a time, and then one result
	p.mu.Lock()
	p.calls[c.id] = heard
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, c.id)
	}()
	if err := c.send(message); err != nil {
		return nil, err
	}
	var aborted error
	for {
		message, err := c.next(ctx, heard)
		switch {
		case err != nil:
			return nil, err
		case message.Has("question"):
		case aborted != nil:
			return nil, aborted
		case message.Is("undefined"):
			return nil, &jinja.Undefined{Reason: message.Text("error")}
		case message.Is("unreachable"):
			return nil, unreachable{errors.New(message.Text("error"))}
		case message.Has("error"):
			return nil, errors.New(message.Text("error"))
		default:
			return c.decode(message.Get("result")), nil
		}
		if aborted == nil || message.Is("scratch") {
			err = c.reply(ctx, message)
		}
		if err != nil && aborted == nil {
			aborted = err
		}
		if err != nil || aborted != nil && !message.Is("scratch") {
			_ = p.send(c.id, value.NewDict("abort", true), nil) // it always encodes
		}
	}
}

func (c *conversation) next(ctx context.Context, heard chan *value.Dict) (*value.Dict, error) {
	select {
	case message := <-heard:
		return message, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-c.process.ended:
		if len(heard) > 0 {
			return <-heard, nil
		}
		return nil, c.process.err
	}
}

func (c *conversation) send(message *value.Dict) error {
	encoded, err := c.encode(message)
	if err != nil {
		return err
	}
	return c.process.send(c.id, encoded, nil)
}

// reply answers a question. If it returns an error, nothing has been sent, and the call is to end with that.
func (c *conversation) reply(ctx context.Context, question *value.Dict) error {
	var found value.Value
	err := jinja.Catch(func() { found = jinja.Must(c.answer(ctx, question)) })
	if err == nil {
		err = c.send(value.NewDict("answer", found))
	}
	if err == nil {
		return nil
	}
	if ending, ok := errors.AsType[abort](err); ok {
		return ending.error
	}
	if _, unknown := errors.AsType[*jinja.UnknownError](err); unknown || errors.Is(err, jinja.ErrLimit) {
		return err
	}
	_, lost := errors.AsType[unreachable](err)
	return c.send(value.NewDict("error", err.Error(), "unreachable", lost))
}

func (c *conversation) answer(ctx context.Context, question *value.Dict) (value.Value, error) {
	about, isAboutValue := question.Get("handle").(int)
	if !isAboutValue && c.more != nil {
		decoded, _ := c.decode(question).(*value.Dict)
		return c.more(ctx, decoded)
	}
	held := c.held(about)
	if deferred, ok := held.(*jinja.Deferred); ok {
		return deferred.Value(), nil
	}
	view, ok := held.(*jinja.Dict)
	if !ok {
		return nil, fmt.Errorf("a plugin's question, %q, has no answer here", question.Text("question"))
	}
	get := view.Get
	switch question.Text("question") {
	case "names":
		return value.ListOf(view.Names()), nil
	case "written":
		get = view.Written
	}
	if v, found := get(question.Text("name")); found {
		return value.NewList(v), nil
	}
	return value.NewList(), nil
}

func (c *conversation) hold(v value.Value) int {
	c.handles = append(c.handles, v)
	return len(c.handles)
}

func (c *conversation) held(handle int) value.Value {
	if handle < 1 || handle > len(c.handles) {
		return &jinja.Broken{Err: errors.New("a plugin has kept a value from an earlier call")}
	}
	return c.handles[handle-1]
}
