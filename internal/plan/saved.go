package plan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/run"
	"fixpoint/internal/run/hold"
	"fixpoint/internal/run/redact"
)

// SavedVersion is the version of a saved plan.
const SavedVersion = 1

const savedFormat = "fixpoint saved plan"

// A Saved is a plan that a run can be held to. It has no secret in the clear.
//
// Save makes one. CheckInputs and Recheck find out whether it still holds, and change nothing. Guard
// gives the run.Spec.Hold that carries it out.
type Saved struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	ID      string    `json:"id"` // also the salt of its digests
	Made    time.Time `json:"made"`
	Started time.Time `json:"started,omitzero"`
	Applied time.Time `json:"applied,omitzero"`

	Call    Call         `json:"call,omitzero"`
	Inputs  Inputs       `json:"inputs"`
	Summary *Plan        `json:"summary"` // without diffs
	Steps   []*hold.Step `json:"steps"`
}

// A Call is the command line that made a plan.
type Call struct {
	Dir       string   `json:"dir"`
	Flags     []string `json:"flags"`
	Playbooks []string `json:"playbooks"`
	// ExtraVars has the values of -e, sealed by a Store, where any of them is more than a file's name.
	ExtraVars string `json:"extra_vars,omitempty"`
}

// A Runner opens a run, plays the playbooks in it, and returns the exit status of play.
type Runner func(run.Spec, event.Sink) (status int, err error)

// Save makes the plan or rehearsal that spec asks for. Its events go to shown and to collector. If
// there are changes it then plans again, unseen, to find what differs on every run. With a status
// other than 0 there is no saved plan.
func Save(ctx context.Context, spec run.Spec, collector *Collector, shown event.Sink, play Runner) (_ *Saved, status int, err error) {
	s := &Saved{Format: savedFormat, Version: SavedVersion, ID: rand.Text(), Made: time.Now().UTC().Truncate(time.Second)}
	spec.Series = nil // an agent keeps a plan's changes
	spec.Secrets = cmp.Or(spec.Secrets, secret.NewRegistry())
	if err := s.Inputs.readVariables(ctx, spec, s.ID); err != nil {
		return nil, 0, err
	}
	first := &hold.Recorder{Salt: s.ID, Rehearsed: spec.Rehearse}
	spec.Record = first
	status, err = play(spec, event.Sinks{shown, collector})
	if status != 0 || err != nil {
		return nil, status, err
	}
	s.Steps = first.Steps()
	if slices.ContainsFunc(s.Steps, func(step *hold.Step) bool { return len(step.Changes) > 0 || step.Given != nil }) {
		if err := clock.Sleep(ctx, time.Second); err != nil { // so that any time in a file has moved on
			return nil, 0, err
		}
		again, err := s.planAgain(spec, spec.Rehearse, play)
		if err != nil {
			return nil, 0, err
		}
		s.widen(hold.Index(again))
	}
	hide := func(text string) string { return spec.Secrets.Fetched().Mask(spec.Secrets.Values().Mask(text)) }
	collector.markVarying(redact.Copy(s.Steps, spec.Secrets.Values().Mask))
	s.Steps = redact.Copy(s.Steps, hide)
	s.Summary = redact.Copy(collector.Plan(), hide)
	s.Summary.dropDiffs()
	return s, 0, s.Inputs.readFiles(spec.Config, first.Project.Files.Opened(), s.ID)
}

// planAgain returns the steps of one more plan or rehearsal.
func (s *Saved) planAgain(spec run.Spec, rehearsed bool, play Runner) ([]*hold.Step, error) {
	spec.Kind = run.Plan
	if rehearsed {
		spec.Kind = run.Live
	}
	spec.Rehearse = rehearsed
	spec.Series, spec.Hold, spec.Watch = nil, nil, nil
	spec.Diff, spec.LiveOutput = false, false
	spec.Record = &hold.Recorder{Salt: s.ID, Rehearsed: rehearsed, Again: true}
	collector := &Collector{Rehearsed: rehearsed}
	status, err := play(spec, collector)
	if err == nil && status != 0 {
		err = &MovedError{collector.Plan().failures()}
	}
	return spec.Record.Steps(), err
}

// widen leaves open whatever has come out otherwise in a second plan.
func (s *Saved) widen(again hold.Steps) {
	for _, step := range s.Steps {
		other := again[step.Key]
		if other == nil || other.Leave == hold.Unknown {
			step.Given = nil // what varies in it cannot be told
			continue
		}
		step.Given.Widen(other.Given)
		declared, observed := step.Split()
		declaredAgain, observedAgain := other.Split()
		if !slices.EqualFunc(declared, declaredAgain, func(a, b hold.Change) bool { return a.Kind == b.Kind }) {
			step.Leave = cmp.Or(step.Leave, hold.Unknown)
			step.Given = nil
			declaredAgain = nil
		}
		for i := range declaredAgain {
			declared[i].Varies = declared[i].Widen(declaredAgain[i].Expected)
		}
		foundAlike := map[[2]string]bool{}
		for _, c := range observedAgain {
			foundAlike[[2]string{c.Name, c.Before}] = true
		}
		observed = slices.DeleteFunc(observed, func(c hold.Change) bool { return !foundAlike[[2]string{c.Name, c.Before}] })
		step.Changes = slices.Concat(declared, observed)
	}
}

// HideExtraVars takes the values of the extra variables out of the plan's texts, since they may be secrets.
func (s *Saved) HideExtraVars() {
	var values secret.Set
	values.Add(s.Inputs.extraTexts...)
	s.Steps = redact.Copy(s.Steps, values.Mask)
	s.Summary = redact.Copy(s.Summary, values.Mask)
}

// Guard returns what holds a run to the plan. progress may be nil. resumes says that an earlier
// attempt has begun, and is being finished.
func (s *Saved) Guard(progress hold.Progress, resumes bool) *hold.Guard {
	return hold.NewGuard(s.ID, s.Steps, progress, resumes)
}

// Marshal returns the plan as it is stored.
func (s *Saved) Marshal() ([]byte, error) {
	text, err := json.MarshalIndent(s, "", " ")
	return append(text, '\n'), err
}

// LooksSaved reports whether a file's content is meant for ParseSaved. No playbook begins so.
func LooksSaved(content []byte) bool { return bytes.HasPrefix(trimStart(content), []byte("{")) }

func trimStart(content []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\uFEFF")))
}

// ParseSaved reads what Marshal has written.
func ParseSaved(content []byte) (*Saved, error) {
	var head struct {
		Format  string
		Version int
	}
	content = trimStart(content)
	switch err := json.Unmarshal(content, &head); {
	case err != nil:
		return nil, fmt.Errorf("the saved plan is damaged: %w", err)
	case head.Format != savedFormat:
		return nil, errors.New("this is no saved plan: make one with plan --out, not with --report")
	case head.Version != SavedVersion:
		return nil, fmt.Errorf("the saved plan has version %d, and this fixpoint reads version %d", head.Version, SavedVersion)
	}
	var s Saved
	if err := json.Unmarshal(content, &s); err != nil {
		return nil, fmt.Errorf("the saved plan is damaged: %w", err)
	}
	isPlainID := s.ID != "" && !slices.ContainsFunc([]byte(s.ID), func(c byte) bool { return (c < 'A' || c > 'Z') && (c < '0' || c > '9') })
	if !isPlainID || s.Summary == nil || slices.Contains(s.Steps, nil) || slices.Contains(s.Summary.Hosts, nil) {
		return nil, errors.New("the saved plan is damaged: a part of it is missing")
	}
	return &s, nil
}
