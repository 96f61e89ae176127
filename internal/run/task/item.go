package task

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// An ItemResult is what is kept of an item once it has run.
type ItemResult struct {
	Result   *value.Dict
	Status   event.Status
	Args     *value.Dict // rendered
	LoopVars *value.Dict
	Label    value.Value
	Notify   []string
	// Sets says what the result's ansible_facts are.
	Sets action.Variables
	// Sealed has the variables that set_fact has taken straight from a vault value, as those values.
	Sealed map[string]*value.Encrypted
	// FactsFor is the host whose facts the result holds, if that is not the task's own.
	FactsFor *vars.Host
	// AddedHost is the host that add_host made or changed.
	AddedHost string
	NoLog     bool
	// DependsOn names the task that makes it unknown, if it is.
	DependsOn string
	// MayFail names the task that leaves open whether this one fails, where that would not be ignored.
	MayFail string

	ignored       bool
	mayHaveFailed string // as MayFail, where it would be ignored
}

// An item is one run of a task: the only one, or one turn of its loop.
type item struct {
	ItemResult
	Keywords
	step Step

	diff   bool
	env    map[string]string
	leads  bool // it is its task's last, so the next tasks may go behind its request
	inTurn bool // no other item of its loop is under way, so it may change scope.Earlier in place

	window     uint64 // see wire.Request.Window
	endsWindow bool

	way         *remote.Session // nil until it is routed
	outstanding *outstanding
	device      DeviceUse // while an action has it
	unseen      bool      // its calls only keep an action plugin's temporary folder, which is no concern of layers

	ending ending
}

// An ending is what an item's report needs besides its result.
type ending struct {
	addition    *inventory.Addition
	request     *wire.Request // the last that was answered
	cause       error         // what failed it before its module could
	unreachable error
	problem     wire.Problem
	heldBack    HeldBack
	badDelegate string // delegate_to as written, if it names no host
	verbose     bool
	private     bool // its action has asked for what no_log does
	settled     bool
}

func (r *Runner) newItem(ctx context.Context, job *Job) (*item, error) {
	scope, err := r.project.Vars.Scope(job.Host, job.Play, &job.Task.Scope)
	if err != nil {
		return nil, err
	}
	return r.itemIn(ctx, job, *scope), nil
}

func (r *Runner) itemIn(ctx context.Context, job *Job, scope vars.Scope) *item {
	it := &item{Keywords: Keywords{runner: r, ctx: ctx, job: job, scope: scope, site: job.Site}}
	it.step = Step{
		Host: job.Host.Name, Module: job.Task.Module, Access: (*access)(it),
		AlwaysCheck: says(job.Task, playbook.CheckMode, true),
		Harmless:    says(job.Task, playbook.ChangedWhen, false),
		Registers:   job.Task.Register() != "",
	}
	if job.Info != nil {
		it.step.Task = job.Info.Name
		it.step.Use = job.Info.Use
	}
	if r.Foresees {
		it.watchCheckMode()
	}
	if r.LookAhead != Never {
		it.site.BeforeEffect = r.disturb
	}
	it.bind()
	return it
}

// says reports whether a keyword is written as a plain true or false, and as this one.
func says(task *playbook.Task, k playbook.Keyword, want bool) bool {
	setting := task.Keyword(k)
	if setting == nil {
		return false
	}
	flag, ok := value.Bool(setting.Value)
	return ok && flag == want
}

// perform runs the item from its condition to its result.
func (it *item) perform() {
	if it.prepare() {
		it.attempts()
	}
	it.conclude()
}

// prepare does all that comes before the action, and reports whether the action is to run.
func (it *item) prepare() bool {
	goOn, err := it.readTask()
	if goOn {
		err = it.admit()
	}
	if err != nil {
		it.fail(err)
	}
	return goOn && err == nil
}

// readTask evaluates the task's condition and arguments. It gives a result to one that has no action to run.
func (it *item) readTask() (hasAction bool, err error) {
	if err := it.findDelegate(); err != nil {
		return false, err
	}
	holds, failed, err := it.When()
	switch {
	case err != nil && it.job.DependsOn == "" && it.unknownCause(err) == "":
		return false, err
	case err == nil && !holds:
		it.Result = value.NewDict("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", failed)
		return false, nil
	case err != nil || it.job.DependsOn != "":
		it.guessSubjects()
		return false, &template.UnknownError{Task: cmp.Or(it.unknownCause(err), it.job.DependsOn)}
	}
	if err := it.resolveModule(); err != nil {
		return false, err
	}
	if err := it.renderArgs(); err != nil {
		if it.unknownCause(err) != "" {
			it.guessSubjects()
		}
		return false, err
	}
	if it.step.Module.Kind == resolve.Directive {
		it.Result = it.includeResult()
		return false, it.unknownError()
	}
	return true, nil
}

func (it *item) includeResult() *value.Dict {
	args, result := it.Args.Copy(), value.NewDict()
	if it.step.Module.Is("include_tasks") {
		file, _ := args.Delete("file")
		result.Set("include", file)
	}
	result.Set("include_args", args)
	if it.LoopVars == nil {
		result.Set("changed", false)
	}
	return result
}

// readKeywords reads those that shape the action.
func (it *item) readKeywords() error {
	p := it.runner.project
	it.diff = it.Flag(playbook.Diff, p.Diff)
	if it.Flag(playbook.CheckMode, p.Check) {
		it.step.Mode = wire.Check
	}
	it.Flag(playbook.Become, false) // a mistake in these two fails the task even where they go unused
	it.keyword(playbook.BecomeUser)
	it.NoLog = it.Flag(playbook.NoLog, p.Config.NoLog)
	it.env = it.environment()
	it.step.Args = it.Args
	it.step.NoLog = it.NoLog
	it.step.Async = it.Number(playbook.Async, 0) > 0
	it.step.SawCheckMode = it.sawCheckMode()
	it.learnFromArguments()
	return it.obstacle()
}

// admit puts the step before the layers.
func (it *item) admit() error {
	if err := it.readKeywords(); err != nil {
		return err
	}
	for _, layer := range it.runner.Layers {
		if err := layer.Admit(&it.step); err != nil {
			return err
		}
	}
	return it.announce()
}

// announce calls the job's BeforeActing.
func (it *item) announce() error {
	module := it.step.Module
	if it.job.BeforeActing == nil || it.step.Harmless || module.ReadOnly || module.IsLocal() {
		return nil
	}
	// notify may read the task's own result, so a mistake in it counts only afterwards.
	earlier := it.err
	notifications := it.notifications()
	it.err = earlier
	return it.job.BeforeActing(notifications)
}

// fail ends the item with an error: as held back, unknown, unreachable or failed.
func (it *item) fail(err error) {
	it.DependsOn = ""
	if why, held := errors.AsType[HeldBack](err); held {
		it.becomeUnknown(it.step.Task, why)
	} else if cause := it.unknownCause(err); cause != "" {
		it.becomeUnknown(cause, "")
	} else if _, lost := errors.AsType[*remote.UnreachableError](err); lost {
		it.ending.unreachable = err
		it.Result = value.NewDict("unreachable", true, "msg", "Task failed: "+err.Error(), "changed", false)
	} else {
		it.ending.cause = err
		it.Result = value.NewDict("failed", true, "msg", "Task failed: "+withoutPos(err))
	}
}

// withoutPos is an error's text for a result's msg. The report shows the place separately.
func withoutPos(err error) string {
	text := err.Error()
	if located, ok := errors.AsType[*fault.Error](err); ok && located.Pos.File != "" {
		text = strings.Replace(text, located.Pos.String()+": ", "", 1)
	}
	return text
}
