package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/run"
	"fixpoint/internal/run/hold"
)

// findVarying plans again, and leaves open what differs on every run. If the host was found otherwise
// and no task explains that, a third plan tells a thing that never rests, which is marked, from one
// that was edited meanwhile. It returns those edits, and the plan is then of no use.
func (s *Saved) findVarying(ctx context.Context, spec run.Spec, play Runner) (edits []string, err error) {
	planLater := func() ([]*hold.Step, error) {
		if err := clock.Sleep(ctx, time.Second); err != nil { // so that any time in a file has moved on
			return nil, err
		}
		return s.planAgain(spec, spec.Rehearse, play)
	}
	second, err := planLater()
	if err != nil {
		return nil, err
	}
	if moves := unexplained(s.Steps, hold.Index(second)); len(moves) > 0 {
		third, err := planLater()
		if err != nil {
			return nil, err
		}
		movesAgain := map[spot]bool{}
		for _, m := range unexplained(second, hold.Index(third)) {
			movesAgain[m.spot] = true
		}
		for _, m := range moves {
			if !movesAgain[m.spot] {
				edits = append(edits, fmt.Sprintf("%s: %s changed while the plan was being made (%s)", m.Host, m.what, m.step.Task))
			} else if m.change != nil {
				m.change.Unsteady = true
			}
		}
	}
	s.widen(hold.Index(second))
	return edits, nil
}

// A spot is the thing of one of a step's changes, or with no name the whole step.
type spot struct {
	hold.Key
	name string
}

// A move is something that two plans have found otherwise.
type move struct {
	spot
	step   *hold.Step
	change *hold.Change // nil for the whole step
	what   string
}

func sameKind(a, b hold.Change) bool { return a.Kind == b.Kind }

// unexplained returns the moves that are not the doing of an earlier task.
func unexplained(steps []*hold.Step, again hold.Steps) (moves []move) {
	varying := map[string][]hold.Change{} // by host, the changes so far that end otherwise in each plan
	acted := map[string]bool{}            // by host, whether a task may have run for good, which it does in one plan only
	for _, step := range steps {
		acted[step.Host] = acted[step.Host] || step.Leave == hold.Undeclared
		other := again[step.Key]
		if other == nil || other.Leave == hold.Unknown {
			continue
		}
		declared, _ := step.Split()
		declaredAgain, _ := other.Split()
		if !slices.EqualFunc(declared, declaredAgain, sameKind) {
			if step.Leave == "" && other.Leave == "" && !acted[step.Host] {
				moves = append(moves, move{spot{Key: step.Key}, step, nil, "what the task has to do"})
			}
			continue
		}
		seenAgain := observedByName(other)
		for i, c := range slices.Concat(step.Changes, step.Wrote) {
			now := seenAgain[c.Name]
			if !c.Observed {
				now = declaredAgain[0]
				declaredAgain = declaredAgain[1:]
			}
			explains := func(earlier hold.Change) bool { return sameKind(earlier, c) && change.Within(earlier.Label, c.Label) }
			isSameThing := c.Name == now.Name && c.Kind != change.Device // a device's "before" is what is sent to it
			isReliedOn := i < len(step.Changes)
			if isSameThing && isReliedOn && !c.StartsAlike(now.Expected) && !slices.ContainsFunc(varying[step.Host], explains) {
				moves = append(moves, move{spot{step.Key, c.Name}, step, &step.Changes[i], describe(c)})
			}
			if c.Name != now.Name || !maps.Equal(c.After, now.After) {
				varying[step.Host] = append(varying[step.Host], c)
			}
		}
	}
	return moves
}

// widen leaves open whatever has come out otherwise in a second plan.
func (s *Saved) widen(again hold.Steps) {
	for _, step := range s.Steps {
		other := again[step.Key]
		if other == nil || other.Leave == hold.Unknown {
			step.Loosened = step.Given != nil
			step.Given = nil // what varies in it cannot be told
			continue
		}
		step.Given.Widen(other.Given)
		declared, observed := step.Split()
		declaredAgain, _ := other.Split()
		if !slices.EqualFunc(declared, declaredAgain, sameKind) {
			step.Loosened = step.Leave == ""
			step.Leave = cmp.Or(step.Leave, hold.Unknown)
			step.Given = nil
			declaredAgain = nil
		}
		for i := range declaredAgain {
			declared[i].Varies = declared[i].Widen(declaredAgain[i].Expected)
		}
		seenAgain := observedByName(other)
		reliedOn, unmet := widenObserved(observed, seenAgain)
		wrote, unmetToo := widenObserved(step.Wrote, seenAgain)
		step.Changes = slices.Concat(declared, reliedOn)
		step.Wrote = slices.Concat(wrote, unmet, unmetToo)
	}
}

func observedByName(step *hold.Step) map[string]hold.Change {
	_, observed := step.Split()
	byName := map[string]hold.Change{}
	for _, c := range slices.Concat(observed, step.Wrote) {
		byName[c.Name] = c
	}
	return byName
}

// widenObserved marks what a command has written otherwise in a second rehearsal. It sets apart
// the files that this has not touched at all.
func widenObserved(observed []hold.Change, again map[string]hold.Change) (met, unmet []hold.Change) {
	for _, c := range observed {
		if now, found := again[c.Name]; found {
			c.Varies = c.Widen(now.Expected)
			met = append(met, c)
		} else {
			c.Varies = []string{"presence"}
			unmet = append(unmet, c)
		}
	}
	return met, unmet
}
