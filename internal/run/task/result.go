package task

import (
	"errors"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
	"fixpoint/internal/template/jinja"
)

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// addToInventory carries out add_host and group_by, which only then know whether they changed anything.
func (it *Item) addToInventory() error {
	var addition inventory.Addition
	switch added := it.Result.Dict("add_host"); {
	case it.module.Is("add_host"):
		addition = inventory.Addition{Host: added.Text("host_name"), Vars: added.Dict("host_vars"), Groups: texts(added.List("groups"))}
	case it.module.Is("group_by"):
		addition = inventory.Addition{Host: it.job.Host.Name, Groups: []string{it.Result.Text("add_group")}, Parents: texts(it.Result.List("parent_groups"))}
	default:
		return nil
	}
	changed, err := it.x.project.Inventory.Add(addition)
	it.Result.Set("changed", changed)
	if changed && it.module.Is("add_host") {
		it.AddedHost = addition.Host
	}
	return err
}

func texts(list *value.List) []string {
	items := make([]string, list.Len())
	for i, item := range list.All() {
		items[i] = value.Str(item)
	}
	return items
}

// judge completes an action's result, and applies changed_when and failed_when to it.
func (it *Item) judge() {
	result := it.Result
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := result.Get(stream).(string); ok && !result.Has(stream+"_lines") {
			result.Set(stream+"_lines", value.ListOf(jinja.SplitLines(text, false)))
		}
	}
	if !result.Has("failed") {
		rc, has := result.Lookup("rc")
		_, unknown := rc.(value.Unknown)
		result.Set("failed", has && !unknown && rc != 0 && rc != "0")
	}
	if !result.Has("changed") {
		result.Set("changed", false)
	}
	if result.Is("failed") && it.route != nil && !it.module.Is("raw") {
		it.addException()
	}
	changedWhen, failedWhen := it.conditions(playbook.ChangedWhen), it.conditions(playbook.FailedWhen)
	if changedWhen == nil && failedWhen == nil && it.conditions(playbook.Until) == nil {
		return
	}
	it.seeOwnResult()
	if result.Has("skipped") {
		return
	}
	if changedWhen != nil && !it.override(changedWhen, "changed") {
		return
	}
	if failedWhen != nil && it.override(failedWhen, "failed") {
		result.Set("failed_when_result", result.Get("failed"))
		if !result.Is("failed") {
			if exception, had := result.Delete("exception"); had {
				result.Set("failed_when_suppressed_exception", exception)
			}
		}
	}
}

func (it *Item) addException() {
	if !it.Result.Has("exception") {
		it.Result.Set("exception", "(traceback unavailable)")
	}
}

// override sets a key of the result from conditions, and reports whether they could be evaluated.
func (it *Item) override(conditions *playbook.Setting, key string) bool {
	holds, err := it.allHold(conditions)
	if _, unknown := errors.AsType[*template.UnknownError](err); unknown {
		return true // a plan takes a command to change something, and to succeed
	} else if err != nil {
		it.cause = err
		it.Result.Set("failed", true)
		it.Result.Set(key+"_when_result", withoutPos(err))
		return false
	}
	it.Result.Set(key, holds)
	it.seeOwnResult()
	return true
}

// seeOwnResult shows the item's result, and the facts in it, to the task's later conditions and items.
func (it *Item) seeOwnResult() {
	earlier := it.scope.Earlier
	if earlier == nil || !it.inTurn {
		earlier = earlier.Copy()
	}
	if facts := it.Result.Dict("ansible_facts"); facts != nil && it.FactsFor == nil && it.module != nil {
		if it.module.Is("set_fact") || it.module.Is("include_vars") {
			earlier.Update(facts)
		} else {
			known, _ := it.scope.Lookup("ansible_facts")
			namespaced, _ := known.(*value.Dict)
			namespaced = namespaced.Copy()
			namespaced.Update(vars.Namespace(facts))
			for name, v := range facts.Named() {
				if it.x.project.Config.InjectFacts && !vars.IsProtected(name) {
					earlier.Set(name, v)
				}
			}
			earlier.Set("ansible_facts", namespaced)
		}
	}
	if name := it.job.Task.Register(); name != "" {
		earlier.Set(name, it.Registered())
	}
	it.scope.Earlier, it.scope.BeforeReading = earlier, nil
	it.bind()
}

// Registered is the item's result as a playbook sees it.
func (it *ItemResult) Registered() value.Value {
	if it.Result.Has("unknown") && it.unknown != "" {
		return value.Unknown{Task: it.unknown}
	}
	return public(it.Result)
}

// public drops the keys that are for the controller.
func public(result *value.Dict) *value.Dict {
	clean := result
	for name := range result.Named() {
		if strings.HasPrefix(name, "_ansible_") || strings.HasPrefix(name, "_fixpoint_") {
			if clean == result {
				clean = result.Copy()
			}
			clean.Delete(name)
		}
	}
	return clean
}

// conclude settles the item's status, and reads the keywords that depend on it.
func (it *Item) conclude() {
	cfg := it.x.project.Config
	it.err = nil
	it.NoLog = it.Flag(playbook.NoLog, cfg.NoLog) || it.err != nil && !it.Result.Is("skipped")
	it.err = nil
	it.endWatch()
	it.doubtFailure()
	it.doubtMissing()
	it.Status = statusOf(it.Result)
	if it.unknown != "" && it.Result.Has("unknown") {
		it.Status = event.Unknown
		if it.heldBack {
			it.Status = event.HeldBack
		}
	}
	if it.Status == event.Changed || it.Status == event.OK || it.Status == event.Unknown || it.Status == event.HeldBack {
		it.Notify = it.notifications()
		if it.err != nil {
			it.Status = event.Failed
			it.fail(it.err)
		}
	}
	switch it.Status {
	case event.Failed:
		it.ignored = it.Flag(playbook.IgnoreErrors, false)
		if !it.Result.Has("changed") {
			it.Result.Set("changed", false)
		}
		if !it.Result.Has("msg") {
			it.Result.Set("msg", "Task failed: Action failed: Unknown error.") // rescues read it, and may compare it
		}
		it.addException()
	case event.Unreachable:
		it.addException()
		it.ignored = it.Flag(playbook.IgnoreUnreachable, false)
	}
	it.showWarnings()
}

func (it *Item) showWarnings() {
	for _, warning := range it.Result.List("warnings").All() {
		if !it.NoLog {
			it.x.project.Warn(it.x.Mask(value.Str(warning)), fault.Pos{})
		}
	}
	for _, deprecation := range it.Result.List("deprecations").All() {
		if details, ok := deprecation.(*value.Dict); ok && !it.NoLog {
			it.x.project.Deprecated(details.Text("msg"), "", fault.Pos{})
		}
	}
}

func statusOf(result *value.Dict) event.Status {
	switch {
	case result.Is("failed"):
		return event.Failed
	case result.Is("unreachable"):
		return event.Unreachable
	case result.Is("skipped"):
		return event.Skipped
	case result.Is("changed"):
		return event.Changed
	}
	return event.OK
}

// shown is a result as reports may have it.
func (it *ItemResult) shown(result *value.Dict) *value.Dict {
	if it.NoLog {
		return censor(result)
	}
	return public(result)
}

func censor(result *value.Dict) *value.Dict {
	hidden := value.NewDict("censored", censored)
	for _, key := range []string{"attempts", "changed", "retries"} {
		if v, ok := result.Lookup(key); ok {
			hidden.Set(key, v)
		}
	}
	return hidden
}

// event reports the item. This is the one place where no_log takes effect.
func (it *Item) event() *event.Result {
	e := &event.Result{
		Task: it.job.Info, Host: it.job.Host.Name, Machine: it.machine(), Status: it.Status, Data: it.shown(it.Result),
		Ignored: it.ignored, NoLog: it.NoLog, Changes: it.changes, Observation: it.observation,
	}
	e.Real, e.RanAhead = it.mode == wire.Live && (it.route != nil || it.onDevice), it.ranAhead
	if it.module != nil {
		e.Module = it.module.FQCN
	}
	e.Delegate = it.badDelegate
	if it.delegate != nil {
		e.Delegate = it.delegate.label
		if it.Status == event.Unreachable {
			e.Delegate, _, _ = strings.Cut(e.Delegate, "(") // Ansible shows no address here
		}
	}
	if it.NoLog {
		e.Label, e.Changes = "(censored due to no_log)", withoutContent(it.changes)
		return e
	}
	e.Label, e.Err, e.Verbose = it.Label, it.cause, it.verbose
	if it.x.Record {
		e.Args = it.Args
	}
	if it.diff && it.Status == event.Changed {
		e.Diff = diffsOf(it.Result)
	}
	if it.x.Record && it.job.Task.Keyword(playbook.Diff) != nil && !it.diff {
		e.Changes = withoutContent(e.Changes)
	}
	if it.onDevice {
		maskDevice(e)
	}
	it.x.maskVault(e)
	return e
}

func diffsOf(result *value.Dict) (diffs []*value.Dict) {
	for _, diff := range append([]value.Value{result.Get("diff")}, result.List("diff").Items()...) {
		if diff, ok := diff.(*value.Dict); ok && diff.Len() > 0 {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

func (it *Item) outcome() *Outcome {
	return &Outcome{Result: it.Registered(), Event: it.event(), Items: []ItemResult{it.ItemResult}}
}

// withoutPos is an error's text for a result's msg. The report shows the place separately.
func withoutPos(err error) string {
	text := err.Error()
	if located, ok := errors.AsType[*fault.Error](err); ok && located.Pos.File != "" {
		text = strings.Replace(text, located.Pos.String()+": ", "", 1)
	}
	return text
}
