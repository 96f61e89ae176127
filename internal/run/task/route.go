package task

import (
	"context"

	"fixpoint/internal/core/value"
	"fixpoint/internal/remote"
)

// session returns the way to the item's machine, as the layers route it. It does not connect.
func (it *item) session() (*remote.Session, error) {
	if it.way != nil {
		return it.way, nil
	}
	target := it.settings().target()
	it.step.Become = it.settings().become(target)
	if err := it.obstacle(); err != nil {
		return nil, err
	}
	it.runner.project.Secrets.Fetched().Add(target.Password, it.step.Become.Password)
	for _, layer := range it.runner.Layers {
		var err error
		target, err = layer.Route(it.ctx, &it.step, target)
		if err != nil {
			return nil, err
		}
	}
	it.step.Target = &target
	it.way = it.pool(target).Session(target, it.step.Become)
	return it.way, nil
}

func (it *item) pool(target remote.Target) *remote.Pool {
	return it.runner.pool(target, it.job.Play.Dir)
}

// reset makes the next request to the item's machine log in anew.
func (it *item) reset() {
	it.runner.disturb()
	if it.step.Routed() {
		it.pool(*it.step.Target).Reset(*it.step.Target)
	}
}

// An access is an item as its Step's Access.
type access item

func (a *access) item() *item { return (*item)(a) }

func (a *access) Var(names ...string) value.Value { return a.settings().Var(names...) }

func (a *access) Number(variable string, otherwise int) int {
	return a.settings().number(otherwise, variable)
}

func (a *access) Flag(variable string, otherwise bool) bool {
	return a.settings().flag(otherwise, variable)
}

func (a *access) Connection() string { return a.settings().connection() }

func (a *access) SSHTarget() remote.Target { return a.settings().targetOver("ssh") }

func (a *access) BecomeSettings() (remote.Become, bool) {
	return a.settings().withPlugin(a.settings().becomeSettings()), a.settings().asksToBecome()
}

func (a *access) BecomePassword() (string, bool) {
	return a.settings().becomeSettings().Password, a.settings().asksToBecome()
}

func (a *access) Err() error { return a.obstacle() }

func (a *access) RefusesDiff() bool { return a.item().refusesDiff() }

func (a *access) Pool(target remote.Target) *remote.Pool { return a.item().pool(target) }

func (a *access) Locate() {
	// What has ended the item must not keep its machine from being found.
	mistake, unknown := a.err, a.unknown
	a.err, a.unknown = nil, ""
	_, _ = a.item().session() // the step shows whether it was routed
	a.err, a.unknown = mistake, unknown
}

func (a *access) Agent(ctx context.Context) (uint64, error) { return a.way.Connect(ctx) }
