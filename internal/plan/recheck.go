package plan

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/run"
	"fixpoint/internal/run/hold"
	"fixpoint/internal/run/redact"
)

// A MovedError says what is no longer as a saved plan found it.
type MovedError struct{ Moved []string }

func (e *MovedError) Error() string {
	const most = 20
	lines := slices.Clone(e.Moved[:min(len(e.Moved), most)])
	for i, line := range lines {
		lines[i] = printable(line)
	}
	if len(e.Moved) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(e.Moved)-most))
	}
	return "the plan no longer holds, and nothing was changed:\n  " + strings.Join(lines, "\n  ")
}

func movedError(moved []string) error {
	if len(moved) == 0 {
		return nil
	}
	return &MovedError{moved}
}

// Recheck plans or rehearses again, on the hosts that spec reaches, and returns a *MovedError if any
// of them is no longer as the plan found it. It changes nothing.
func (s *Saved) Recheck(spec run.Spec, play Runner) error {
	if spec.Secrets == nil {
		spec.Secrets = secret.NewRegistry()
	}
	fresh, err := s.planAgain(spec, s.Summary.Rehearsed, play)
	if err != nil {
		return err
	}
	fresh = redact.Copy(fresh, func(text string) string { return spec.Secrets.Fetched().Mask(spec.Secrets.Values().Mask(text)) })
	saved, now := hold.Index(s.Steps), hold.Index(fresh)
	seesAll := map[string]bool{} // by host, whether neither plan has an include that it cannot see into
	for _, step := range fresh {
		seesAll[step.Host] = true
	}
	for _, step := range slices.Concat(s.Steps, fresh) {
		seesAll[step.Host] = seesAll[step.Host] && step.Leave != hold.UnknownTasks
	}
	var moved []string
	note := func(step *hold.Step, differences []string) {
		for _, difference := range differences {
			moved = append(moved, fmt.Sprintf("%s: %s (%s)", step.Host, difference, step.Task))
		}
	}
	for _, step := range fresh {
		if planned := saved.Find(step.Key); planned != nil {
			note(step, compare(planned, step))
		} else if seesAll[step.Host] {
			note(step, compare(&hold.Step{}, step))
		}
	}
	for _, step := range s.Steps {
		if seesAll[step.Host] && now.Find(step.Key) == nil {
			note(step, compare(step, &hold.Step{}))
		}
	}
	return movedError(slices.Compact(moved))
}

// compare says how a step of a fresh plan differs from the saved one.
func compare(planned, now *hold.Step) (differences []string) {
	if planned.Leave == "" && now.Leave == hold.Undeclared {
		return []string{"the task would now act, and the plan has no change there"}
	}
	if differing := planned.Given.Differing(now.Given); differing != "" {
		return []string{"the task would now run with another " + differing + " than the plan has"}
	}
	exact := planned.Leave == "" && now.Leave == ""
	byName := map[string][]int{}
	for i, c := range planned.Changes {
		byName[c.Name] = append(byName[c.Name], i)
	}
	met := make([]bool, len(planned.Changes))
	for _, c := range now.Changes {
		candidates := slices.DeleteFunc(slices.Concat(byName[c.Name], byName[change.Any]), func(i int) bool {
			return !planned.Changes[i].Concerns(c.Expected) || planned.Changes[i].Observed != c.Observed
		})
		for _, i := range candidates {
			met[i] = true
		}
		startsAlike := func(i int) bool { return planned.Changes[i].StartsAlike(c.Expected) }
		endsAlike := func(i int) bool { return planned.Changes[i].Allows(c.Expected) }
		switch {
		case len(candidates) > 0 && !slices.ContainsFunc(candidates, startsAlike):
			differences = append(differences, describe(c)+" is not as the plan found it")
		case !exact || c.Observed:
		case len(candidates) == 0 && c.Kind == change.Effect:
			differences = append(differences, describe(c)+" would now run, and is not in the plan")
		case len(candidates) == 0:
			differences = append(differences, describe(c)+" would now change, and is not in the plan")
		case !slices.ContainsFunc(candidates, endsAlike):
			differences = append(differences, describe(c)+" would now be left otherwise than the plan has it")
		}
	}
	for i, c := range planned.Changes {
		switch {
		case met[i] || !exact:
		case c.Kind == change.Effect:
			differences = append(differences, describe(c)+" would no longer run")
		default:
			differences = append(differences, describe(c)+" is not as the plan found it")
		}
	}
	return differences
}

func describe(c hold.Change) string {
	switch c.Kind {
	case change.Effect:
		return "the command " + oneLine(c.Label)
	case change.Unit:
		return "the service " + c.Label
	default:
		return fmt.Sprintf("the %s %s", c.Kind, c.Label)
	}
}

func (p *Plan) failures() (lines []string) {
	for _, host := range p.Hosts {
		for _, task := range host.Tasks {
			if task.isFailure() {
				lines = append(lines, fmt.Sprintf("%s: %s is now %s: %s", host.Name, task.Label(), task.Status, oneLine(task.Message)))
			}
		}
	}
	return lines
}
