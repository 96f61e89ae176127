package rehearse

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// held remembers the steps that were not wholly run, and that might have put something in place.
type held struct {
	mu           sync.Mutex
	bringers     map[string][]bringer // by the host that they would have acted on
	onController string               // the last task that would have written there
	excuses      map[*task.Step]string
}

// A bringer could have brought anything, or only what is at one place.
type bringer struct{ task, place string }

func machineOf(s *task.Step) string { return cmp.Or(s.Delegate, s.Host) }

func (h *held) note(s *task.Step, onController bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	reach := s.Module.Reach(s.Args)
	switch {
	case s.Module.IsLocal(), s.Module.ReadOnly, s.AlwaysCheck, reach == module.Power:
	case onController, reach == module.ControllerFiles:
		h.onController = s.Task
	default:
		place := cmp.Or(s.Args.Text("dest"), s.Args.Text("path"))
		if !path.IsAbs(place) || s.Module.Command {
			place = ""
		}
		if h.bringers == nil {
			h.bringers = map[string][]bringer{}
		}
		h.bringers[machineOf(s)] = append(h.bringers[machineOf(s)], bringer{s.Task, place})
	}
}

// noteReply finds the task that could have brought what a step has missed.
func (h *held) noteReply(s *task.Step, reply *wire.Reply) {
	if reply.Stunted {
		defer h.note(s, false)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range slices.Backward(h.bringers[machineOf(s)]) {
		isAtPlace := func(name string) bool { return change.Within(name, b.place) }
		missesAnything := reply.Problem == wire.Missing || len(reply.Lacks) > 0 && (s.Module.Opaque || s.Module.ReadOnly)
		if b.place == "" && !missesAnything || b.place != "" && !slices.ContainsFunc(reply.Lacks, isAtPlace) {
			continue
		}
		if h.excuses == nil {
			h.excuses = map[*task.Step]string{}
		}
		h.excuses[s] = b.task
		if !reply.Result.Is("failed") { // it tells of an absence that the run may not find
			s.Unsure = b.task
		}
		return
	}
}

// excuse returns the task without which a step may not have failed, or "".
func (h *held) excuse(s *task.Step, e *task.Ending) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer delete(h.excuses, s)
	if _, missing := errors.AsType[*template.NotFoundError](e.Err); missing {
		return h.onController
	}
	return h.excuses[s]
}
