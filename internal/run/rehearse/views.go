package rehearse

import (
	"context"
	"sync"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

// Views are the views that have been built. Runs that follow one another may share them, along with
// the connections that keep them alive. The zero value has none.
type Views struct {
	built sync.Map // by task.Machine, a function that builds its view once
	// build stands in for buildView in tests.
	build func(context.Context, *task.Step, remote.Target) (*remote.View, error)
}

// of returns a machine's view. A failure to build it is final.
func (v *Views) of(ctx context.Context, s *task.Step, target remote.Target) (*remote.View, error) {
	build := v.build
	if build == nil {
		build = buildView
	}
	once := sync.OnceValues(func() (*remote.View, error) { return build(ctx, s, target) })
	first, _ := v.built.LoadOrStore(task.MachineOf(target), once)
	return first.(func() (*remote.View, error))()
}

func buildView(ctx context.Context, s *task.Step, target remote.Target) (view *remote.View, err error) {
	limit := func(variable string) int { return max(0, s.Access.Number(variable, 0)) }
	limits := wire.View{
		MemoryMB:  limit("fixpoint_rehearse_memory_mb"),
		SpaceMB:   limit("fixpoint_rehearse_space_mb"),
		Processes: limit("fixpoint_rehearse_processes"),
	}
	if err := s.Access.Err(); err != nil {
		return nil, err
	}
	err = s.AsRoot(target, func(root remote.Become) (err error) {
		view, err = s.Access.Pool(target).BuildView(ctx, target, root, limits)
		return err
	})
	return view, err
}
