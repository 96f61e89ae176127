package plan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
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
	// Checksum is of all the rest. Only a plan in a file has one.
	Checksum string `json:"checksum,omitempty"`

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
	hide := func(text string) string { return spec.Secrets.Fetched().Mask(spec.Secrets.Values().Mask(text)) }
	if slices.ContainsFunc(s.Steps, func(step *hold.Step) bool { return len(step.Changes) > 0 || step.Given != nil }) {
		moved, err := s.findVarying(ctx, spec, play)
		err = cmp.Or(err, movedError(redact.Copy(moved, hide)))
		if err != nil {
			return nil, 0, err
		}
	}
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

// Marshal returns the plan as a file holds it.
func (s *Saved) Marshal() ([]byte, error) {
	text, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	summed := *s
	summed.Checksum, err = sumOfJSON(text)
	if err != nil {
		return nil, err
	}
	text, err = json.MarshalIndent(summed, "", " ")
	return append(text, '\n'), err
}

// sumOfJSON goes by the text and not by a Saved, whose fields a later release may add to. Spacing does not count.
func sumOfJSON(text []byte) (string, error) {
	var parts map[string]json.RawMessage
	if err := json.Unmarshal(text, &parts); err != nil {
		return "", err
	}
	delete(parts, "checksum")
	compact, err := json.Marshal(parts)
	return fmt.Sprintf("%x", sha256.Sum256(compact)), err
}

// ParseSavedFile reads what Marshal has written, and refuses it if it has been altered since.
func ParseSavedFile(content []byte) (*Saved, error) {
	s, err := ParseSaved(content)
	if err != nil {
		return nil, err
	}
	if sum, err := sumOfJSON(trimStart(content)); err != nil || sum != s.Checksum {
		return nil, errors.New("the saved plan is damaged or has been edited, since its checksum is wrong or missing: make a new plan")
	}
	return s, nil
}

// IsBlank reports whether a file has nothing in it, as after a copy that failed.
func IsBlank(content []byte) bool { return len(trimStart(content)) == 0 }

// LooksSaved reports whether a file's content is meant for ParseSavedFile. No playbook begins so.
func LooksSaved(content []byte) bool { return bytes.HasPrefix(trimStart(content), []byte("{")) }

func trimStart(content []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\uFEFF")))
}

// ParseSaved reads a plan's JSON, as a deploy stores it.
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
