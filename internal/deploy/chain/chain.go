// Package chain passes what one deploy puts out to the next: outputs, exports and imports.
package chain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
)

// An Output is a value from set_stats. All but strings are compact JSON.
type Output struct {
	Text   string `json:"text"`
	List   bool   `json:"list,omitempty"`
	Secret bool   `json:"secret,omitempty"` // it held one, which Text no longer does
}

// Exports joins the batches' outputs and returns those that the job offers. Lists are
// concatenated, and other values must agree.
func Exports(job *spec.Job, batches []map[string]Output) (map[string]string, error) {
	exports := map[string]string{}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(job.Exports)) {
		text, err := export(job.Exports[name], batches)
		exports[name] = text
		if err != nil {
			problems = append(problems, fmt.Errorf("the export %s: %w", name, err))
		}
	}
	return exports, errors.Join(problems...)
}

func export(e spec.Export, batches []map[string]Output) (string, error) {
	joined, err := join(strings.TrimPrefix(e.From, "deploy."), batches)
	if err != nil {
		return "", err
	}
	values := []string{joined}
	if e.Format == "targets" {
		targets, err := ParseTargets(joined)
		if err != nil {
			return "", err
		}
		values = nil
		for _, target := range targets {
			values = append(values, target.Host)
		}
	}
	pattern, err := e.Matcher()
	if err != nil {
		return "", err
	}
	for _, text := range values {
		if e.Pattern != "" && !pattern.MatchString(text) {
			return "", fmt.Errorf("%q does not match the pattern %s", text, e.Pattern)
		}
	}
	return joined, nil
}

func join(key string, batches []map[string]Output) (string, error) {
	var first *Output
	var items []string
	for _, outputs := range batches {
		output, ok := outputs[key]
		switch {
		case !ok:
			continue
		case output.Secret:
			return "", fmt.Errorf("%s holds a secret, and exports are stored", key)
		case first == nil:
			first = &output
		case output.List && first.List: // lists are joined, so they may differ
		case output.List != first.List || output.Text != first.Text:
			return "", fmt.Errorf("the batches disagree on %s: %q and %q", key, first.Text, output.Text)
		}
		if output.List && output.Text != "[]" {
			items = append(items, output.Text[1:len(output.Text)-1])
		}
	}
	if first == nil {
		return "", fmt.Errorf("no run set %s with set_stats", key)
	} else if first.List {
		return "[" + strings.Join(items, ",") + "]", nil
	}
	return first.Text, nil
}

// ParseTargets reads a JSON list of targets or host names. One that is repeated exactly counts once.
func ParseTargets(text string) (targets []spec.Target, err error) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(text), &items) != nil {
		return nil, errors.New("targets must be a JSON list of hosts, or of {host, name, port, user, labels, groups}")
	}
	for _, item := range items {
		var target spec.Target
		var mistakes strict.Mistakes
		if json.Unmarshal(item, &target.Host) != nil {
			strict.Parse(item, "", &target, &mistakes)
		}
		if err := errors.Join(mistakes.Err(), target.Check()); err != nil {
			return nil, fmt.Errorf("the target %s: %w", item, err)
		}
		if target.Vars != "" || target.BecomePasswordSecret != "" {
			return nil, fmt.Errorf("the target %s: one that is imported cannot have vars or name a secret", target.ID())
		}
		targets = append(targets, target)
	}
	return addTargets(nil, targets)
}

func addTargets(targets, more []spec.Target) ([]spec.Target, error) {
	known := map[string]spec.Target{}
	var all []spec.Target
	for _, target := range slices.Concat(targets, more) {
		if earlier, ok := known[target.ID()]; !ok {
			known[target.ID()] = target
			all = append(all, target)
		} else if !reflect.DeepEqual(earlier, target) {
			return targets, fmt.Errorf("the host %s is given twice, in different ways", target.ID())
		}
	}
	return all, nil
}

// A Source returns one export of an import.
type Source func(export string) (string, error)

// Stored is the source for the exports of a deployment.
func Stored(id string, exports map[string]string) Source {
	return func(export string) (string, error) {
		if text, ok := exports[export]; ok {
			return text, nil
		}
		return "", fmt.Errorf("%s has no export %s", id, export)
	}
}

// Terraform is the source for a file of terraform output -json.
func Terraform(path string) Source {
	return func(export string) (string, error) {
		text, err := strict.ReadFile(path)
		if err != nil {
			return "", err
		}
		var outputs map[string]struct {
			Sensitive bool
			Value     json.RawMessage
		}
		if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &outputs); err != nil {
			return "", fmt.Errorf("%s is not what terraform output -json prints: %w", path, err)
		}
		output := outputs[export]
		if output.Value == nil {
			return "", fmt.Errorf("%s has no output %s", path, export)
		} else if output.Sensitive {
			return "", fmt.Errorf("the output %s is sensitive, and imports are stored: pass it as a secret", export)
		}
		var plain string
		if json.Unmarshal(output.Value, &plain) == nil {
			return plain, nil
		}
		var compact bytes.Buffer
		err = json.Compact(&compact, output.Value)
		return compact.String(), err
	}
}

// Apply turns the job's targetsFrom and paramsFrom into targets and params, for the imports in sources.
func Apply(job *spec.Job, sources map[string]Source, m *strict.Mistakes) {
	var left []spec.From
	for i, from := range job.TargetsFrom {
		if sources[from.Import] == nil {
			left = append(left, from)
		} else if err := importTargets(job, sources[from.Import], from.Export); err != nil {
			m.At(job.Pos(fmt.Sprintf("targetsFrom[%d]", i)), "the targets from %s: %v", from.Import, err)
			left = append(left, from)
		}
	}
	if len(job.TargetsFrom) > 0 && len(left)+len(job.Targets) == 0 {
		m.At(job.Pos("targetsFrom[0]"), "the imports give no targets")
	}
	job.TargetsFrom = left
	for _, name := range slices.Sorted(maps.Keys(job.ParamsFrom)) {
		from := job.ParamsFrom[name]
		if sources[from.Import] == nil {
			continue
		}
		text, err := sources[from.Import](from.Export)
		if err != nil {
			m.At(job.Pos("paramsFrom."+name), "the param %s: %v", name, err)
			continue
		}
		if job.Params == nil {
			job.Params = map[string]string{}
		}
		job.Params[name] = text
		job.Imported = append(job.Imported, name)
		delete(job.ParamsFrom, name)
	}
	job.ParseParams(m)
}

func importTargets(job *spec.Job, source Source, export string) error {
	text, err := source(export)
	if err != nil {
		return err
	}
	targets, err := ParseTargets(text)
	if err == nil {
		job.Targets, err = addTargets(job.Targets, targets)
	}
	return err
}
