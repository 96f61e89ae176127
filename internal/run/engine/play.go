package engine

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/template"
)

// Settings are a play's own keywords, rendered.
type Settings struct {
	Name     string
	Patterns []string
	Hosts    []*inventory.Host // in the inventory's order

	matchedAt     int             // the inventory's generation
	rematched     map[string]bool // the names of Hosts, once the inventory has changed
	order         string
	strategy      string
	debugs        bool // the strategy is debug, which is linear with the debugger on
	serial        []value.Value
	maxFailures   *float64 // a percentage
	gatherFacts   *bool
	forceHandlers bool
	checkMode     bool
}

// play runs a play's batches, and reports whether the playbook goes on.
func (r *Run) play(ctx context.Context, play *playbook.Play, place use) (goOn bool, err error) {
	r.project.Vars.SetDir(play.Dir)
	play, err = r.withAnswers(ctx, play)
	if err != nil {
		return false, err
	}
	settings, err := ReadSettings(ctx, r.project, play)
	if err != nil {
		return false, err
	}
	start := event.PlayStart{Name: settings.Name, Pos: play.Pos, CheckMode: settings.checkMode, Lockstep: settings.strategy == "linear"}
	r.project.Tell(project.PlayOpening{Play: play, Use: place.String(), Patterns: settings.Patterns, Strategy: settings.strategy})
	if len(settings.Hosts) == 0 {
		r.project.Emit(start)
		r.project.Emit(event.NoHostsMatched{})
		return true, nil
	}
	r.hintAtForks(settings)
	for name, host := range r.writtenOff {
		host.unreachable = true
		r.down[name] = host
	}
	batches, err := settings.batches()
	if err != nil {
		return false, &source.SyntaxError{Err: fault.Locate(play.Pos, err)}
	}
	overLimit := false
	for _, hosts := range batches {
		if overLimit {
			r.project.Warn("max_fail_percentage was exceeded in a batch that had lost a host before. As in Ansible, the play's next batch still runs.", play.Pos)
		}
		b, err := r.newBatch(ctx, play, settings, hosts)
		if err != nil {
			return false, err
		}
		b.use = place
		r.project.Emit(start)
		if err := b.readInventoryVars(); err != nil {
			return false, err
		}
		b.run()
		if b.err != nil || ctx.Err() != nil {
			return false, cmp.Or(ctx.Err(), b.err)
		}
		lostAll := b.settle()
		b.forgetDropped()
		lostAll = lostAll && b.ending != endPlay // as in Ansible, the other hosts then go on to the next play
		overLimit = overLimit || b.overLimit
		if lostAll || b.err != nil {
			return false, b.err
		} else if b.ending == endPlay {
			break
		}
		for _, m := range only(b.members, func(m *member) bool { return m.unreachable }) {
			r.writtenOff[m.name] = m.host
		}
	}
	return !overLimit, nil
}

// hintAtForks speaks up where the default, which is Ansible's, is what makes a run slow.
func (r *Run) hintAtForks(settings *Settings) {
	const manyHosts = 50
	cfg := r.project.Config
	if len(settings.Hosts) >= manyHosts && len(settings.serial) == 0 && cfg.Forks == 5 && !cfg.IsSet("DEFAULT_FORKS") {
		r.project.Warn("Only 5 hosts work at a time, as in Ansible. A host costs little here: try --forks 200.", fault.Pos{})
	}
}

// ReadSettings renders a play's own keywords and finds its hosts.
func ReadSettings(ctx context.Context, p *project.Project, play *playbook.Play) (*Settings, error) {
	scope, err := p.Vars.Scope(nil, p.PlayVars(ctx, play, play.Roles), nil)
	if err != nil {
		return nil, err
	}
	reader := keywordReader{play: play, templates: p.Templates.Bind(ctx, scope, project.PlaySite(play))}
	s := &Settings{order: reader.text("order", "inventory"), serial: reader.list("serial"), gatherFacts: reader.flag("gather_facts")}
	for _, pattern := range reader.list("hosts") {
		s.Patterns = append(s.Patterns, value.Str(pattern))
	}
	s.Name = strings.Join(s.Patterns, ",")
	if play.Own.Is("name") {
		s.Name = value.Str(reader.templates.RenderLenient(play.Own.Get("name")))
	}
	s.forceHandlers = *cmp.Or(reader.flag("force_handlers"), &p.Config.ForceHandlers)
	s.checkMode = p.Check
	if own, isPlain := value.Bool(play.Own.Get("check_mode")); isPlain {
		s.checkMode = own
	}
	s.strategy = reader.strategy(p.Config.Strategy)
	if s.strategy == "debug" {
		s.strategy = "linear"
		s.debugs = true
	}
	if text := reader.text("max_fail_percentage", ""); text != "" {
		percentage, err := strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(text, "%", "")), 64)
		reader.note("max_fail_percentage", err)
		s.maxFailures = &percentage
	}
	if !play.Own.Has("hosts") {
		reader.err = fault.At(play.Pos, "a play needs hosts")
	}
	if reader.err != nil {
		return nil, &source.SyntaxError{Err: reader.err}
	}
	s.matchedAt = p.Inventory.Generation()
	s.Hosts, err = p.Inventory.Match(s.Patterns...)
	return s, fault.Locate(play.Own.Origin("hosts").Value, err)
}

// A keywordReader keeps its first error.
type keywordReader struct {
	play      *playbook.Play
	templates *template.Renderer
	err       error
}

func (k *keywordReader) note(name string, err error) {
	if k.err == nil && err != nil {
		k.err = fault.Locate(k.play.Own.Origin(name).Value, fmt.Errorf("the play's %s: %w", name, err))
	}
}

func (k *keywordReader) value(name string) value.Value {
	v, err := k.templates.Render(k.play.Own.Get(name))
	k.note(name, err)
	if v == (value.Omit{}) {
		return nil
	}
	return v
}

func (k *keywordReader) text(name, otherwise string) string {
	if v := k.value(name); v != nil {
		return value.Str(v)
	}
	return otherwise
}

func (k *keywordReader) flag(name string) *bool {
	v := k.value(name)
	flag, ok := value.Bool(v)
	if v == nil {
		return nil
	} else if !ok {
		k.note(name, fmt.Errorf("%s is neither true nor false", value.Repr(v)))
	}
	return &flag
}

func (k *keywordReader) list(name string) []value.Value { return flatten(nil, k.value(name)) }

func flatten(items []value.Value, v value.Value) []value.Value {
	list, ok := v.(*value.List)
	if !ok && v != nil {
		return append(items, v)
	}
	for _, item := range list.All() {
		items = flatten(items, item)
	}
	return items
}

func (k *keywordReader) strategy(otherwise string) string {
	name, err := Strategy(k.text("strategy", otherwise))
	k.note("strategy", err)
	return name
}

// Strategy returns the built-in strategy that a name stands for.
func Strategy(written string) (string, error) {
	name := written
	for _, prefix := range []string{"ansible.builtin.", "ansible.legacy.", "serverscom.mitogen.", "mitogen_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if name == "mitogen" {
		name = "linear"
	}
	if !slices.Contains([]string{"linear", "free", "host_pinned", "debug"}, name) {
		return name, fmt.Errorf("%q cannot run here: use linear, free, host_pinned or debug", written)
	}
	return name, nil
}

// Ordered returns the play's hosts as its order keyword wants them.
func (s *Settings) Ordered() ([]string, error) {
	names := inventory.Names(s.Hosts)
	switch s.order {
	case "inventory", "reverse_inventory":
	case "sorted", "reverse_sorted":
		slices.Sort(names)
	case "shuffle":
		rand.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	default:
		return nil, fmt.Errorf("invalid order %q: use inventory, reverse_inventory, sorted, reverse_sorted or shuffle", s.order)
	}
	if strings.HasPrefix(s.order, "reverse_") {
		slices.Reverse(names)
	}
	return names, nil
}

// batches splits the hosts by serial, whose last size repeats.
func (s *Settings) batches() (batches [][]string, err error) {
	rest, err := s.Ordered()
	for len(rest) > 0 && err == nil {
		size := 0
		if len(s.serial) > 0 {
			size, err = batchSize(s.serial[min(len(batches), len(s.serial)-1)], len(s.Hosts))
		}
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, err
}

func batchSize(serial value.Value, hosts int) (int, error) {
	text, isShare := strings.CutSuffix(strings.TrimSpace(value.Str(serial)), "%")
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return 0, fmt.Errorf("serial must be a number or a percentage, not %s", value.Repr(serial))
	case isShare:
		return max(int(n/100*float64(hosts)), 1), nil
	}
	return int(n), nil
}
