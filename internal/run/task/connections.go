package task

import (
	"cmp"
	"sync"

	"fixpoint/internal/remote"
)

// Connections are all that is open to hosts, a rehearsal's views included. Runs that follow one
// another may share them. The zero value has none yet.
type Connections struct {
	mu       sync.Mutex
	pools    map[string]*remote.Pool // by the playbook's folder, which local modules start in
	machines map[remote.Target]*machine
	lines    map[remote.Target]*line
}

// A machine is what a rehearsal or a watched run keeps of one, whichever hosts and users reach it.
type machine struct {
	building sync.Once
	view     *remote.View
	noView   error

	watch watch
}

// Close hangs up on every host.
func (c *Connections) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pool := range c.pools {
		pool.Close()
	}
	for _, l := range c.lines {
		l.hangUp()
	}
}

func (c *Connections) line(target remote.Target) *line {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lines == nil {
		c.lines = map[remote.Target]*line{}
	}
	if c.lines[target] == nil {
		c.lines[target] = &line{}
	}
	return c.lines[target]
}

func (c *Connections) pool(playDir string, open func() *remote.Pool) *remote.Pool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pools == nil {
		c.pools = map[string]*remote.Pool{}
	}
	if c.pools[playDir] == nil {
		c.pools[playDir] = open()
	}
	return c.pools[playDir]
}

func (c *Connections) machine(target remote.Target) *machine {
	key := remote.Target{Connection: target.Connection, Host: target.Host, Port: cmp.Or(target.Port, 22)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.machines == nil {
		c.machines = map[remote.Target]*machine{}
	}
	if c.machines[key] == nil {
		c.machines[key] = &machine{}
	}
	return c.machines[key]
}
