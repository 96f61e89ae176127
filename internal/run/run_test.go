package run

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/config"
	"fixpoint/internal/run/task"
	"fixpoint/internal/run/watch"
)

// A spy notes the mode of each step that the other layers have admitted, and lets none go further.
type spy struct {
	task.Transparent
	modes []wire.Mode
}

func (s *spy) Admit(step *task.Step) error {
	if step.RunsOnController() {
		return nil
	}
	s.modes = append(s.modes, step.Mode)
	return errors.New("seen")
}

type recorder []event.Envelope

func (r *recorder) Handle(e event.Envelope) { *r = append(*r, e) }

// play runs site.yml among the files, in a new folder, and returns that with the run's events.
func play(t *testing.T, spec Spec, files map[string]string) (dir string, events recorder, err error) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	spec.Config, err = config.LoadFile(config.World{WorkDir: dir, Environ: []string{"HOME=" + dir}}, "")
	if err != nil {
		t.Fatal(err)
	}
	spec.Config.Inventory.Sources = []string{"web1,"}
	r, err := Open(t.Context(), spec, &events)
	if err != nil {
		return dir, nil, err
	}
	defer r.Close()
	book, err := r.Load(filepath.Join(dir, "site.yml"))
	if err == nil {
		_, err = r.Playbook(t.Context(), book)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir, events, nil
}

const everyMode = `
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - {command: plain}
    - {command: never checked, check_mode: false}
    - {command: always checked, check_mode: true}
    - debug: {msg: "{{ ansible_check_mode }} {{ lookup('password', 'generated') }}"}
`

func TestEverySpec(t *testing.T) {
	const live, check, plan = wire.Live, wire.Check, wire.Plan
	type wanted struct {
		layers     string
		modes      [3]wire.Mode // of the three commands
		checkMode  bool
		hides      bool
		controller bool // it is written on
	}
	type row struct {
		kind            Kind
		rehearse, watch bool
	}
	table := map[row]wanted{
		{Live, false, false}:  {"", [3]wire.Mode{live, live, check}, false, false, true},
		{Live, false, true}:   {"watch", [3]wire.Mode{live, live, check}, false, true, true},
		{Live, true, false}:   {"rehearse watch", [3]wire.Mode{live, live, check}, false, true, false},
		{Live, true, true}:    {"rehearse watch", [3]wire.Mode{live, live, check}, false, true, false},
		{Check, false, false}: {"", [3]wire.Mode{check, live, check}, true, false, true},
		{Check, false, true}:  {"watch", [3]wire.Mode{check, live, check}, true, true, true},
		{Check, true, false}:  {"rehearse watch", [3]wire.Mode{check, live, check}, true, true, false},
		{Check, true, true}:   {"rehearse watch", [3]wire.Mode{check, live, check}, true, true, false},
		{Plan, false, false}:  {"journal", [3]wire.Mode{plan, live, plan}, false, true, false},
		{Plan, false, true}:   {"watch journal", [3]wire.Mode{plan, live, plan}, false, true, false},
	}
	for i := range 4 * (int(Plan) + 2) {
		r := row{Kind(i / 4), i&1 != 0, i&2 != 0}
		seen := &spy{}
		spec := Spec{Kind: r.kind, Rehearse: r.rehearse}
		if r.watch {
			spec.Watch = &watch.Options{}
		}
		var layers []string
		for _, layer := range spec.layers(&Series{}) {
			layers = append(layers, path.Base(reflect.TypeOf(layer).Elem().PkgPath()))
		}
		spec.spy = seen
		dir, events, err := play(t, spec, map[string]string{"site.yml": everyMode})
		want, valid := table[r]
		if (err == nil) != valid {
			t.Errorf("%+v: the error is %v", r, err)
		}
		if err != nil {
			continue
		}
		said := events[len(events)-2].Event.(*event.Result).Data.Text("msg")
		_, missing := os.Stat(filepath.Join(dir, "generated"))
		got := wanted{
			layers: strings.Join(layers, " "), modes: [3]wire.Mode(seen.modes), checkMode: strings.HasPrefix(said, "True"),
			hides: strings.HasSuffix(said, secret.Stars), controller: missing == nil,
		}
		if got != want {
			t.Errorf("%+v:\ngot  %+v\nwant %+v", r, got, want)
		}
	}
}

func TestEnvelopes(t *testing.T) {
	files := map[string]string{
		"roles/greet/tasks/main.yml": "- debug: {}\n",
		"more.yml":                   "- debug: {}\n",
		"site.yml": `
- hosts: all
  gather_facts: false
  roles: [{role: greet, who: a}, {role: greet, who: b}]
  tasks:
    - {include_tasks: more.yml, loop: [1, 2]}
    - import_role: {name: greet}
`,
	}
	usesOf := func(events recorder) (uses []string) {
		for i, e := range events {
			if e.ID != event.ID(i+1) || e.Time.IsZero() {
				t.Errorf("event %d is %+v", i+1, e)
			}
			switch inner := e.Event.(type) {
			case *event.Task:
				uses = append(uses, e.Use)
				if _, inPlay := events[e.Parent-1].Event.(event.PlayStart); !inPlay {
					t.Errorf("the parent of %q is no play", inner.Name)
				}
			case *event.Result:
				inRole := strings.Contains(e.Pos.File, "/roles/")
				if events[e.Parent-1].Event != inner.Task || inRole != (e.Role == "greet") {
					t.Errorf("the result of %q is in %+v", inner.Task.Name, e)
				}
			}
		}
		return uses
	}
	_, first, _ := play(t, Spec{Kind: Live}, files)
	_, second, _ := play(t, Spec{Kind: Plan}, files)
	uses := usesOf(first)
	if distinct := slices.Compact(slices.Sorted(slices.Values(uses))); len(distinct) != 6 || len(uses) != 6 {
		t.Errorf("want 6 uses, got %v", uses)
	}
	if again := usesOf(second); !slices.Equal(uses, again) {
		t.Errorf("another run, in another folder, has the uses %v, not %v", again, uses)
	}
}
