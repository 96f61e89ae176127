package callbacks

import (
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

func message(method string, task *event.Task, host string, data *value.Dict) *value.Dict {
	return value.NewDict("method", method, "use", task.Use, "host", host, "data", data,
		"keywords", value.NewDict(), "arguments", value.NewDict(), "may_show_diff", false)
}

// method names the callback's method for a result.
func method(e *event.Result) string {
	outcome := "ok"
	switch {
	case e.Status == event.Skipped:
		outcome = "skipped"
	case e.Status == event.Unreachable && !e.IsItem:
		outcome = "unreachable"
	case e.Status == event.Failed, e.Status == event.Unreachable:
		outcome = "failed"
	}
	if e.IsItem {
		return "v2_runner_item_on_" + outcome
	}
	return "v2_runner_on_" + outcome
}

// result gives a result the keys that Ansible keeps for its callbacks.
func result(e *event.Result) *value.Dict {
	data := e.Data.Copy()
	data.Set("_ansible_no_log", e.NoLog)
	if e.Verbose {
		data.Set("_ansible_verbose_always", true)
	}
	if e.IsItem {
		data.Set("_ansible_item_label", e.Label)
	}
	if e.Module == "ansible.builtin.gather_facts" || e.Module == "ansible.builtin.setup" {
		data.Set("_ansible_verbose_override", true)
	}
	m := message(method(e), e.Task, e.Host, data)
	keywords := m.Dict("keywords")
	if e.Args != nil {
		keywords.Set("args", e.Args)
	}
	if e.Delegate != "" {
		name, address, hasAddress := strings.Cut(strings.TrimSuffix(e.Delegate, ")"), "(")
		if !hasAddress {
			address = name
		}
		keywords.Set("delegate_to", name)
		data.Set("_ansible_delegated_vars", value.NewDict("ansible_host", address))
	} else if !e.Looped {
		keywords.Set("delegate_to", nil)
	}
	switch e.Status {
	case event.Failed:
		keywords.Set("ignore_errors", orNone(e.Ignored))
		if !e.IsItem {
			m.Dict("arguments").Set("ignore_errors", orNone(e.Ignored))
		}
	case event.OK, event.Changed:
		m.Set("may_show_diff", e.IsItem || data.Has("diff"))
	default:
	}
	return m
}

func retry(e event.Retry) *value.Dict {
	data := e.Data.Copy()
	attempts, _ := data.Get("attempts").(int)
	data.Set("retries", attempts+e.Left)
	return message("v2_runner_retry", e.Task, e.Host, data)
}

func asyncStatus(e event.AsyncStatus) *value.Dict {
	outcome := "poll"
	if e.Failed {
		outcome = "failed"
	} else if e.Finished {
		outcome = "ok"
	}
	return message("v2_runner_on_async_"+outcome, e.Task, e.Host, value.NewDict("ansible_job_id", e.Job, "started", true, "finished", e.Finished))
}

// stats gives the attributes of Ansible's AggregateStats.
func stats(e event.Recap) *value.Dict {
	hosts, custom := value.NewDict(), value.NewDict()
	for _, t := range e.Hosts {
		hosts.Set(t.Host, value.NewDict("ok", t.OK, "changed", t.Changed, "dark", t.Unreachable, "failures", t.Failed,
			"skipped", t.Skipped, "rescued", t.Rescued, "ignored", t.Ignored))
		if t.Custom.Len() > 0 {
			custom.Set(t.Host, t.Custom)
		}
	}
	if e.Custom.Len() > 0 {
		custom.Set("_run", e.Custom)
	}
	return value.NewDict("hosts", hosts, "custom", custom)
}
