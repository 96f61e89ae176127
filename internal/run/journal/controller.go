package journal

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"sync"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// controllerFiles are what a plan would have written on the controller. Lookups and the sources of
// copies read the real files there, and so cannot find them.
type controllerFiles struct {
	mu      sync.Mutex
	writers map[string]string // by the file's base name, since the search for it is not repeated here
	fetcher string            // the last task that would have put files there under names of its own
}

func (c *controllerFiles) note(s *task.Step, e *task.Ending) {
	if s.Mode == wire.Live && s.Called || e.DependsOn == "" && !e.Result.Is("changed") {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.Module.Reach(s.Args) == module.ControllerFiles {
		c.fetcher = s.Task
	}
	if !s.Routed() || s.Target.Connection != "local" {
		return
	}
	if c.writers == nil {
		c.writers = map[string]string{}
	}
	for _, name := range effectOf(s).Mentions {
		c.writers[path.Base(name)] = s.Task
	}
	for _, made := range s.Changes {
		c.writers[path.Base(made.Name)] = s.Task
	}
}

// excuse returns the task that may write the file which err says is missing, or "".
func (c *controllerFiles) excuse(err error) string {
	missing, ok := errors.AsType[*template.NotFoundError](err)
	if !ok {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	name := path.Base(missing.Name)
	return cmp.Or(c.writers[name], c.writers[strings.TrimSuffix(name, path.Ext(name))], c.fetcher) // key.pub comes with key
}
