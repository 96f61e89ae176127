package task

import (
	"context"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/remote"
)

// Connections are all that is open to hosts. Runs that follow one another may share them. The zero
// value has none yet.
type Connections struct {
	mu    sync.Mutex
	pools map[string]*remote.Pool // by the playbook's folder, which local modules start in
}

// Close hangs up on every host.
func (c *Connections) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pool := range c.pools {
		pool.Close()
	}
}

func (r *Runner) pool(target remote.Target, playDir string) *remote.Pool {
	if target.Connection != "local" {
		playDir = ""
	}
	c := r.Connections
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pools == nil {
		c.pools = map[string]*remote.Pool{}
	}
	if c.pools[playDir] == nil {
		c.pools[playDir] = r.newPool(playDir)
	}
	return c.pools[playDir]
}

func (r *Runner) newPool(playDir string) *remote.Pool {
	cfg := r.project.Config
	options := remote.Options{
		Environ: cfg.Environ,
		WorkDir: cfg.AbsFrom(cfg.WorkDir, playDir),
		Warn:    func(msg string) { r.project.Warn(msg, fault.Pos{}) },
		Trace:   r.project.Tracer(),
	}
	if r.Terminal != nil {
		options.AskPassphrase = func(prompt string) (string, error) {
			return r.Terminal.Ask(context.Background(), prompt, false)
		}
		options.Confirm = func(prompt string) (string, error) { return r.Terminal.Ask(context.Background(), prompt, true) }
	}
	return remote.NewPool(options)
}
