package plugins

import (
	"context"
	"fmt"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// CallbackOptions say which callbacks run, and what they can reach.
type CallbackOptions struct {
	// Stdout names the stdout callback, or is empty where a native report stands in for it.
	Stdout  string
	Enabled []string
	Streams
	// Variables returns those of a host, or of no host, in the play that is running.
	Variables func(host string) (*jinja.Dict, error)
	// Inventory returns the inventory's listing.
	Inventory func() *value.Dict
	// Amend takes the variables that callbacks have set on hosts, groups and the play.
	Amend func(changes *value.Dict) error
}

// An EndedError means that a callback has ended its process, which under Ansible ends the run.
type EndedError struct{ Status int }

func (e *EndedError) Error() string {
	return fmt.Sprintf("a callback plugin has ended the run with the status %d", e.Status)
}

// Callbacks takes events to callback plugins, in order, through a queue without a limit.
type Callbacks struct {
	process *process
	options CallbackOptions

	mu      sync.Mutex
	changed *sync.Cond
	queue   []*value.Dict
	sent    int // events that have been queued
	done    int // and that have been handled
	err     error
}

// StartCallbacks starts their process, without waiting for it. Close them when done.
func (h *Helper) StartCallbacks(ctx context.Context, options CallbackOptions) (*Callbacks, error) {
	p, err := h.start(callbacks, options.Streams)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	h.processes[callbacks] = p
	h.mu.Unlock()
	c := &Callbacks{process: p, options: options}
	c.changed = sync.NewCond(&c.mu)
	c.Send("load", value.NewDict("stdout", options.Stdout, "enabled", value.ListOf(options.Enabled)))
	go c.deliver(ctx)
	return c, nil
}

// Send queues an event for the function of this name in fixpoint_plugins/callbacks.py.
func (c *Callbacks) Send(name string, details *value.Dict) {
	message := value.NewDict("do", "callbacks."+name, "on_main_thread", true)
	message.Update(details)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.queue = append(c.queue, message)
		c.sent++
		c.changed.Broadcast()
	}
}

// Wait waits for the events that have been sent. An error means that the run must end.
func (c *Callbacks) Wait() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for sent := c.sent; c.done < sent && c.err == nil; {
		c.changed.Wait()
	}
	return c.err
}

func (c *Callbacks) deliver(ctx context.Context) {
	for err := error(nil); err == nil; {
		c.mu.Lock()
		for len(c.queue) == 0 {
			c.changed.Wait()
		}
		message := c.queue[0]
		c.queue[0] = nil
		c.queue = c.queue[1:]
		c.mu.Unlock()
		talk := c.process.converse()
		talk.more = c.answer
		var answer value.Value
		answer, err = talk.call(ctx, message)
		if changes, ok := answer.(*value.Dict); ok {
			err = c.options.Amend(changes)
		} else if err != nil && c.process.hasEnded() {
			err = &EndedError{c.process.status}
		}
		c.mu.Lock()
		c.done++
		c.err = err
		c.changed.Broadcast()
		c.mu.Unlock()
	}
}

func (c *Callbacks) answer(_ context.Context, question *value.Dict) (value.Value, error) {
	if question.Text("question") == "inventory" {
		return c.options.Inventory(), nil
	}
	found, err := c.options.Variables(question.Text("host"))
	return variables{found}, err
}

// Close lets the callbacks take what is queued, and end as a Python program does. It returns their last error, if any.
func (c *Callbacks) Close() error {
	if err := c.Wait(); err != nil {
		c.process.stop()
		return err
	}
	c.Send("finish", nil)
	if err := c.Wait(); c.process.hasEnded() && c.process.status == 0 {
		return nil
	} else if err != nil {
		c.process.stop()
		return err
	}
	return nil
}
