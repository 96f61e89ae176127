package runner

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/run/watch"
	"fixpoint/internal/verify"
)

// convergeAndVerify runs the playbook, and once more, in which it must do nothing.
func (s *session) convergeAndVerify(ctx context.Context, name string) error {
	options := verify.Options{Runs: 2, NoCheckMode: true, WorkDir: s.root, ReadFile: os.ReadFile}
	skipped := s.spec.Config.SkipTags
	answer, _, err := verify.Verify(options, func(pass verify.Pass, recorder event.Sink) (int, error) {
		if !pass.First { // the first run is the deploy itself, which leaves out no task for a test's sake
			s.spec.Config.SkipTags = slices.Concat(skipped, pass.SkipTags)
			s.spec.Memory = nil
		}
		if err := s.openRun(ctx, &watch.Options{Confirm: pass.Judged, LearnNoise: true, Contacts: true}, recorder); err != nil {
			return 0, err
		}
		if pass.First {
			return 0, s.converge(ctx, name)
		}
		book, err := s.run.Load(name)
		if err != nil {
			return 0, err
		}
		return s.run.Playbook(ctx, book) // a task that fails now is a finding
	})
	if err != nil {
		return err
	}
	var findings []string
	for _, finding := range answer.Findings {
		findings = append(findings, fmt.Sprintf("%q (%s) %s", finding.Task, finding.Where(), finding.Summary()))
	}
	switch {
	case len(findings) > 0:
		return fmt.Errorf("the playbook is not idempotent: %s", strings.Join(findings, "; "))
	case len(answer.Lost) > 0:
		return fmt.Errorf("%wthe second run did not reach %s", errPassing, strings.Join(answer.Lost, ", "))
	}
	for _, note := range answer.Unjudged {
		s.watcher.warn(fmt.Sprintf("%s: verify has not judged %q: %s", note.Where(), note.Task, note.Reason))
	}
	for _, note := range answer.Unwatched {
		s.watcher.warn(fmt.Sprintf("%s: verify could not see all that %q does: %s", note.Where(), note.Task, note.Reason))
	}
	return s.openRun(ctx, nil) // the markers need no watching
}
