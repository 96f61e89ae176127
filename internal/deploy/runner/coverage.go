package runner

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/deploy/spec"
)

// coverage is how far the project's tasks got on each host.
type coverage struct {
	dry   bool // check mode is the run's, and not the playbook's doing
	hosts map[string]covered
}

type covered struct {
	tasked    bool // a task that could deploy was for it, even if its condition was false
	answered  bool // such a task has run on the host itself, since it was last lost
	lost      bool // a task found it unreachable
	unchecked []string
}

func (c *coverage) add(e *event.Result) {
	if e.Looped {
		return // its items say more
	}
	if c.hosts == nil {
		c.hosts = map[string]covered{}
	}
	host := c.hosts[e.Host]
	isOwn := e.Machine == e.Host && !e.Local
	unreachable := e.Status == event.Unreachable
	if unreachable && isOwn {
		host.lost = true
		host.answered = false
	}
	switch {
	case !c.couldDeploy(e):
	case unreachable, e.Status == event.Skipped && e.Checked && !e.Local:
		host.tasked = host.tasked || !unreachable
		if len(host.unchecked) < maxListed && !slices.Contains(host.unchecked, e.Task.Name) {
			host.unchecked = append(host.unchecked, e.Task.Name)
		}
	default:
		host.tasked = true
		host.answered = host.answered || isOwn && e.Status != event.Skipped && e.Err == nil
	}
	c.hosts[e.Host] = host
}

// couldDeploy reports whether a result is of a task that does more than prepare or pretend.
func (c *coverage) couldDeploy(e *event.Result) bool {
	skipped := e.Status == event.Skipped
	checked := e.Checked || skipped && e.Task.CheckMode
	if e.Task.Implicit || e.Task.Gathers || e.Pretended || checked && !c.dry {
		return false
	}
	return !e.Task.Steers || skipped // a skipped include stands for the tasks in it
}

// findIdle notes the targets that the playbook has not deployed, though it has not failed.
func (s *session) findIdle() {
	var untasked []string
	for _, name := range spec.Hosts(s.Targets) {
		switch host := s.watcher.coverage.hosts[name]; {
		case host.lost && !host.answered:
			s.result.Unreached = append(s.result.Unreached, name)
		case !host.tasked:
			untasked = append(untasked, name)
		}
	}
	s.result.Idle = slices.Concat(untasked, s.result.Unreached)
	if len(untasked) > 0 {
		s.watcher.warn(fmt.Sprintf("%s ran no task on %s, which is therefore not deployed: no play matches, "+
			"or the tags leave nothing but includes, gathering facts and tasks in check mode", s.book(), strings.Join(untasked, ", ")))
	}
	if len(s.result.Unreached) > 0 {
		s.watcher.warn(fmt.Sprintf("%s could not reach %s, which is therefore not deployed", s.book(), strings.Join(s.result.Unreached, ", ")))
	}
	s.result.Touched = false
	for _, host := range s.watcher.coverage.hosts {
		s.result.Touched = s.result.Touched || host.tasked
	}
}
