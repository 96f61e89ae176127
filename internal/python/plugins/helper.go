// Package plugins runs Ansible's plugins in Python on the controller. The code that does so is in
// the folder fixpoint_plugins. No process starts before a plugin is called.
//
// Filters, tests, lookups, and inventory, vars, cache and become plugins share one process, with a
// thread for each call. An action or a connection has a process to itself, forked from a warm one,
// so it can be killed and can crash alone. Callbacks have a third, which writes to the terminal.
//
// Variables stay in Go. Python gets handles for them, and asks for what it reads.
package plugins

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/python"
)

// Options are what plugins may know of a run.
type Options struct {
	Config  *config.Config
	Finder  *python.Finder
	Keyring vault.Keyring
	// CommandLine is Ansible's context.CLIARGS.
	CommandLine *value.Dict
	// ExtraVars returns the values of -e, and Wrote reports whether a text is the project's own. Both may be nil.
	ExtraVars func() *value.Dict
	Wrote     func(text string) bool
	// These show what plugins say.
	Say, Warn, Deprecated func(text string)
}

// A Helper implements template.Plugins. It is safe for concurrent use, and must be closed.
type Helper struct {
	Options
	searches sync.Map // query to func() (*template.Plugin, error)
	access   sync.Map // become and connection plugins, and what is known of them
	hasVars  sync.Map // by the finder's generation

	mu          sync.Mutex
	processes   map[role]*process
	connections []*connection
	closed      bool
}

// New returns a helper that has started nothing.
func New(options Options) *Helper {
	return &Helper{Options: options, processes: map[role]*process{}}
}

// Close ends the processes that were started.
func (h *Helper) Close() {
	h.mu.Lock()
	h.closed = true
	processes := slices.Collect(maps.Values(h.processes))
	connections := h.connections
	h.mu.Unlock()
	var closing sync.WaitGroup
	for _, c := range connections {
		closing.Go(c.Reset)
	}
	closing.Wait()
	for _, p := range processes {
		p.stop()
	}
}

// running returns the process of a role, starting another if a plugin crashed the last.
func (h *Helper) running(r role) (*process, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errors.New("the run has ended")
	}
	if p := h.processes[r]; p != nil && !p.hasEnded() {
		return p, nil
	}
	p, err := h.start(r, Streams{})
	if err != nil {
		return nil, err
	}
	h.processes[r] = p
	return p, nil
}

// call makes a call in the shared process.
func (h *Helper) call(ctx context.Context, message *value.Dict) (value.Value, error) {
	p, err := h.running(shared)
	if err != nil {
		return nil, err
	}
	return p.converse().call(ctx, message)
}

// files lists the project's own plugins of a kind.
func (h *Helper) files(kind string) []string {
	var paths []string
	for _, folder := range h.Finder.PluginFolders(kind) {
		paths = append(paths, slices.Sorted(maps.Values(h.Finder.Files(folder)))...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) != ".py" })
}

func (h *Helper) needAnsible(kind, name string) error {
	if h.Finder.Installation() != nil {
		return nil
	}
	return python.NeedsAnsible(fmt.Sprintf("the %s plugin %s", kind, strings.TrimSuffix(filepath.Base(name), ".py")))
}

// trusted marks the project's own texts in v, so that a plugin may evaluate them as expressions.
func (h *Helper) trusted(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		if h.Wrote != nil && !value.HasMarkup(v) && h.Wrote(v) {
			return &value.Template{Text: v}
		}
	case *value.List:
		return value.NewList(mapped(v.Items(), h.trusted)...)
	case *value.Dict:
		marked := value.DictWithRoom(v.Len())
		for key, member := range v.All() {
			marked.Set(key, h.trusted(member))
		}
		return marked
	}
	return v
}
