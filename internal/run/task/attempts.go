package task

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
)

// attempts runs the action until its until holds, or once.
func (it *item) attempts() {
	if it.LoopVars == nil {
		defer it.addToInventory()
	}
	until := it.conditions(playbook.Until)
	limit, delay := it.retries(until != nil)
	for attempt := 1; it.attempt(); attempt++ {
		if limit > 1 {
			it.Result.Set("attempts", attempt)
		}
		it.judge()
		if limit == 1 || it.DependsOn != "" || !it.needsRetry(until) {
			return
		}
		if attempt == limit {
			it.Result.Set("attempts", limit-1)
			it.Result.Set("failed", true)
			return
		}
		it.job.Emit(event.Retry{Task: it.job.Info, Host: it.job.Host.Name, Left: limit - attempt, Data: it.shown(it.Result)})
		it.runner.disturb()
		if err := clock.Sleep(it.ctx, delay); err != nil {
			it.fail(err)
			return
		}
	}
}

// retries returns how many attempts there may be, and the time between them.
func (it *item) retries(hasUntil bool) (limit int, delay time.Duration) {
	usual := 0
	if hasUntil {
		usual = 3
	}
	limit = 1 + max(0, it.Number(playbook.Retries, usual))
	written, pos := it.keyword(playbook.Delay)
	seconds := it.asFloat("delay", written, pos, 5)
	if seconds < 0 {
		seconds = 1
	}
	return limit, time.Duration(seconds * float64(time.Second))
}

// needsRetry reports whether an attempt has fallen short. It ends the item where no other could do better.
func (it *item) needsRetry(until *playbook.Setting) bool {
	done := !it.Result.Is("failed")
	var err error
	if until != nil {
		done, err = it.allHold(until)
	}
	switch {
	case it.unknownCause(err) != "": // a plan takes it that the wait will end
	case err != nil:
		it.fail(err)
	case done:
	case it.step.Pending != "": // what it waits for may be among the changes that were only planned
		it.becomeUnknown(it.step.Pending, "")
	default:
		return true
	}
	return false
}

// attempt runs the action once within the task's timeout, and reports whether it gave a result.
func (it *item) attempt() bool {
	ctx := it.ctx
	seconds := it.Number(playbook.Timeout, it.runner.project.Config.TaskTimeout)
	if seconds > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
	}
	err := it.start(ctx, false)
	if err == nil {
		if it.leads && !it.mayWait() {
			it.lookAhead()
		}
		err = it.await(ctx)
	}
	if timedOut := ctx.Err() != nil && it.ctx.Err() == nil; timedOut {
		it.fail(fmt.Errorf("Timed out after %d second(s).", seconds)) //nolint:staticcheck // Ansible's words
		it.Result.Set("timedout", value.NewDict("frame", "unavailable", "period", seconds))
		return false
	}
	if err != nil {
		it.fail(err)
	}
	return err == nil
}

// start runs the controller's half of the action, and sends the request that it leaves, if any.
func (it *item) start(ctx context.Context, behindOthers bool) error {
	if it.err != nil {
		return it.err
	}
	if it.step.Replay != nil {
		it.Result = it.step.Replay.Copy()
		return nil
	}
	outcome, err := it.act(ctx, it.step.Module, it.Args)
	it.Result = outcome.Result
	it.ending.verbose = outcome.Verbose
	it.ending.private = outcome.Private
	switch {
	case err != nil:
		return err
	case outcome.Addition != nil:
		it.ending.addition = outcome.Addition
	case outcome.Request != nil:
		outcome.Request.After = behindOthers
		outcome.Request.Window = it.window
		it.outstanding, err = it.send(ctx, outcome, true)
	}
	return err
}

// act runs a module's half on the controller. One that has none is a plain request.
func (it *item) act(ctx context.Context, module *resolve.Module, args *value.Dict) (action.Outcome, error) {
	if module.Action == nil {
		return action.Outcome{Request: &wire.Request{Module: module.Name, Args: args}}, nil
	}
	if module.Kind == resolve.Python || module.Action.UsesDevice {
		defer it.runner.disturb()
	}
	if module.Kind == resolve.Python && it.step.Socket == "" && it.hasPersistentConnection() {
		result, err := it.throughConnection(ctx, module, args)
		return action.Outcome{Result: result}, err
	}
	if module.Plugin != "" {
		return it.runPlugin(ctx, module, args)
	}
	if module.Action.Local && it.step.Async {
		return action.Outcome{}, fmt.Errorf("async is not supported for %s", module.Name)
	}
	services := (*actionServices)(it)
	call := &action.Call{
		Name: module.Name, Args: args.Copy(), Mode: it.step.Mode, Diff: it.diff, HostVar: it.settings().Var,
		Host: services, Project: services, Connection: services, Controller: services,
	}
	if it.step.Socket != "" {
		call.HostVar = it.varBesideDevice
	}
	if module.Action.UsesDevice {
		defer it.useDevice()(ctx)
		call.Device = it.device
	}
	call.Original = func(ctx context.Context, args *value.Dict) (*value.Dict, error) {
		return it.original(ctx, module, args)
	}
	return module.Action.Run(ctx, call)
}

// await takes the reply to the request that start sent, if it sent one.
func (it *item) await(ctx context.Context) (err error) {
	if it.outstanding != nil {
		it.Result, err = it.receive(ctx, it.outstanding)
		it.outstanding = nil
	}
	return err
}

// addToInventory carries out add_host and group_by. As in Ansible, that comes after the task's conditions
// have let it succeed, and changed_when is then asked again.
func (it *item) addToInventory() {
	if it.ending.addition == nil || it.Result.Is("failed") {
		return
	}
	addition := *it.ending.addition
	added := addition.Host
	addition.Host = cmp.Or(added, it.job.Host.Name)
	changed, err := it.runner.project.Inventory.Add(addition)
	if err != nil {
		it.fail(err)
		return
	}
	if changed {
		it.AddedHost = added
	}
	it.Result.Set("changed", changed)
	if changedWhen := it.conditions(playbook.ChangedWhen); changedWhen != nil {
		it.seeOwnResult()
		it.override(changedWhen, "changed")
	}
}
