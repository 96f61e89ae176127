package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

// Default reads like Ansible's default callback.
type Default struct {
	Screen *Screen
	// DryRun frames the run with banners, if check_mode_markers is on.
	DryRun bool

	lockstep  bool
	announced *event.Task
	explained map[string]bool
}

// Handle implements event.Sink.
func (d *Default) Handle(envelope event.Envelope) {
	screen, cfg := d.Screen, d.Screen.Config
	switch e := envelope.Event.(type) {
	case event.PlaybookStart:
		if cfg.Verbosity > 1 {
			screen.Banner("PLAYBOOK: " + filepath.Base(e.Path))
			screen.Print(Verbose, fmt.Sprintf("%d plays in %s", e.Plays, e.Path))
		}
		d.markDryRun()
	case event.PlayStart:
		d.lockstep, d.announced = e.Lockstep, nil
		if name := strings.TrimSpace(e.Name); name == "" {
			screen.Banner("PLAY" + d.marker(e.CheckMode))
		} else {
			screen.Banner("PLAY [" + name + "]" + d.marker(e.CheckMode))
		}
	case event.NoHostsMatched:
		screen.Print(Skip, "skipping: no hosts matched")
	case event.NoHostsRemaining:
		screen.Banner("NO MORE HOSTS LEFT")
	case *event.Task:
		if d.lockstep && cfg.Display.OKHosts && cfg.Display.SkippedHosts {
			d.banner(e)
		}
	case event.HostStart:
		if cfg.Display.PerHostStart {
			screen.Print(OK, fmt.Sprintf(" [started TASK: %s on %s]", e.Task.Name, e.Host))
		}
	case *event.Result:
		d.result(e)
	case event.Retry:
		text := fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", e.Host, e.Task.Name, e.Left)
		if cfg.Verbosity > 1 {
			text += "Result was: " + screen.dump(e.Data, cfg.Verbosity > 2)
		}
		screen.Print(Debug, text)
	case event.AsyncStatus:
		screen.Print(Debug, asyncLine(e))
	case event.Included:
		d.included(e)
	case event.Recap:
		d.recap(e)
	}
}

func asyncLine(e event.AsyncStatus) string {
	switch {
	case e.Failed:
		return fmt.Sprintf("ASYNC FAILED on %s: jid=%s", e.Host, e.Job)
	case e.Finished:
		return fmt.Sprintf("ASYNC OK on %s: jid=%s", e.Host, e.Job)
	}
	return fmt.Sprintf("ASYNC POLL on %s: jid=%s started=True finished=False", e.Host, e.Job)
}

func (d *Default) marker(checkMode bool) string {
	if checkMode && d.Screen.Config.Display.CheckModeMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

func (d *Default) markDryRun() {
	if d.marker(d.DryRun) != "" {
		d.Screen.Banner("DRY RUN")
	}
}

func (d *Default) banner(task *event.Task) {
	d.announced = task
	kind, args := "TASK", ""
	if task.Handler {
		kind = "RUNNING HANDLER"
	}
	if d.Screen.Config.Display.Args && task.Args != nil {
		var pairs []string
		for name, v := range task.Args.Named() {
			pairs = append(pairs, name+"="+value.Str(v))
		}
		args = " " + strings.Join(pairs, ", ")
	}
	d.Screen.Banner(kind + " [" + strings.TrimSpace(task.Name) + args + "]" + d.marker(task.CheckMode))
	if d.Screen.Config.Verbosity > 1 {
		d.taskPath(task, Debug)
	}
}

func (d *Default) taskPath(task *event.Task, color Color) {
	if task.Pos.Line > 0 {
		d.Screen.Print(color, fmt.Sprintf("task path: %s:%d", task.Pos.File, task.Pos.Line))
	}
}

// announce prints the task's banner, unless it is the last one printed.
func (d *Default) announce(task *event.Task) {
	if last := d.announced; last != task && (d.lockstep || last == nil || last.Pos != task.Pos || last.Name != task.Name) {
		d.banner(task)
	}
}

func (d *Default) included(e event.Included) {
	text := "included: " + e.Name + " for " + strings.Join(e.Hosts, ", ")
	if e.Looped && value.Truth(e.Label) {
		text += " => (item=" + value.Str(e.Label) + ")"
	}
	d.announce(e.Task)
	d.Screen.Print(Included, text)
}

func hostLabel(e *event.Result) string {
	if e.Delegate == "" {
		return "[" + e.Host + "]"
	}
	return "[" + e.Host + " -> " + e.Delegate + "]"
}

func (d *Default) body(e *event.Result) string {
	verbosity := d.Screen.Config.Verbosity
	return " => " + d.Screen.dump(abridged(e, verbosity), e.Verbose || verbosity > 2)
}

func (d *Default) result(e *event.Result) {
	cfg := d.Screen.Config
	color, item := OK, ""
	if e.IsItem {
		item = " => (item=" + value.Str(e.Label) + ")"
	}
	line := string(e.Status) + ": " + hostLabel(e) + item
	switch e.Status {
	case event.Failed, event.Unreachable:
		d.failure(e)
		return
	case event.Skipped:
		if !cfg.Display.SkippedHosts {
			return
		}
		color, line = Skip, "skipping: ["+e.Host+"]"+item
		if e.IsItem {
			line += " "
		}
	case event.Unknown:
		color, line = Warn, line+fmt.Sprintf(" (depends on %q)", e.DependsOn)
	case event.HeldBack:
		color, line = Warn, "held back: "+hostLabel(e)+item+" ("+e.Data.Text("msg")+")"
	case event.Changed:
		color = Changed
	default:
		if !cfg.Display.OKHosts || strings.HasSuffix(e.Task.Module, ".include_tasks") || strings.HasSuffix(e.Task.Module, ".include_role") {
			return
		}
	}
	if e.Looped && e.Status != event.Skipped {
		return
	}
	if (e.Verbose || cfg.Verbosity > 0) && (e.Task.Module != "ansible.builtin.gather_facts" || cfg.Verbosity > 3) {
		line += d.body(withoutItems(e))
	}
	if e.RanAhead {
		line += " (really ran, ahead of pending changes)"
	}
	d.announce(e.Task)
	if diff := d.Screen.Diff(e.Diff); diff != "" {
		d.Screen.Print(Plain, diff)
	}
	d.Screen.Print(color, line)
}

func withoutItems(e *event.Result) *event.Result {
	if !e.Looped {
		return e
	}
	summary := *e
	summary.Data = e.Data.Copy()
	summary.Data.Delete("results")
	return &summary
}

func (d *Default) failure(e *event.Result) {
	screen := d.Screen
	show := screen.Print
	if screen.Config.Display.FailedToStderr {
		show = screen.Complain
	}
	d.announce(e.Task)
	if !e.Looped {
		d.explain(e, show)
	}
	switch {
	case e.IsItem:
		show(Error, "failed: "+hostLabel(e)+" (item="+value.Str(e.Label)+")"+d.body(e))
	case e.Status == event.Unreachable:
		show(Unreachable, "fatal: "+hostLabel(e)+": UNREACHABLE!"+d.body(e))
	case !e.Looped || e.Task.Module == "ansible.builtin.debug":
		if screen.Config.Display.TaskPathOnFailure && screen.Config.Verbosity < 2 {
			d.taskPath(e.Task, Error)
		}
		show(Error, "fatal: "+hostLabel(e)+": FAILED!"+d.body(e))
	}
	if e.Ignored && !e.IsItem {
		screen.Print(Skip, "...ignoring")
	}
}

// explain shows why a task failed and where it is written, once for each cause.
func (d *Default) explain(e *event.Result, show func(Color, string)) {
	if e.NoLog || e.Status == event.Unreachable {
		return
	}
	first, _, _ := strings.Cut(strings.TrimSpace(e.Data.Text("msg")), "\n")
	if first == "" && e.Data.Is("failed_when_result") {
		first = "failed_when is true"
	}
	text := strings.TrimPrefix(first, "Task failed: ") + origin(e.Task.Pos)
	if e.Err != nil {
		text = Describe(e.Err)
		if !strings.Contains(text, "\nOrigin: ") {
			text += origin(e.Task.Pos)
		}
	}
	if d.explained == nil {
		d.explained = map[string]bool{}
	}
	if !d.explained[text] {
		d.explained[text] = true
		show(Error, "[ERROR]: Task failed: "+text+"\n")
	}
}

func (d *Default) recap(e event.Recap) {
	screen := d.Screen
	screen.Banner("PLAY RECAP")
	for _, totals := range e.Hosts {
		screen.Print(Plain, d.totalsLine(totals))
	}
	screen.Print(Plain, "")
	var custom []string
	for _, totals := range e.Hosts {
		if totals.Custom != nil {
			custom = append(custom, "\t"+totals.Host+": "+oneLine(totals.Custom))
		}
	}
	if e.Custom != nil {
		custom = append(custom, "", "\tRUN: "+oneLine(e.Custom))
	}
	if screen.Config.Display.CustomStats && custom != nil {
		screen.Banner("CUSTOM STATS: ")
		screen.Print(Plain, strings.Join(custom, "\n")+"\n\n")
	}
	d.markDryRun()
}

func oneLine(data *value.Dict) string {
	text, _ := value.JSONStyle{Multiline: true, Indent: " ", SortKeys: true}.Encode(data)
	return strings.ReplaceAll(text, "\n", "")
}

func (d *Default) totalsLine(t event.Totals) string {
	color := OK
	if t.Failed+t.Unreachable > 0 {
		color = Error
	} else if t.Changed > 0 {
		color = Changed
	}
	figure := func(name string, n int, color Color) string {
		if n == 0 {
			color = Plain
		}
		return " " + d.Screen.Paint(color, fmt.Sprintf("%s=%-4d", name, n))
	}
	line := d.Screen.Paint(color, t.Host) + strings.Repeat(" ", max(26-len(t.Host), 0)) + " :" +
		figure("ok", t.OK, OK) + figure("changed", t.Changed, Changed) + figure("unreachable", t.Unreachable, Unreachable) +
		figure("failed", t.Failed, Error) + figure("skipped", t.Skipped, Skip) + figure("rescued", t.Rescued, OK) + figure("ignored", t.Ignored, Warn)
	if t.Unknown > 0 {
		line += figure("unknown", t.Unknown, Warn)
	}
	return line
}
