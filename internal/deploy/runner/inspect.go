package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/galaxy"
	"fixpoint/internal/lib/clock"
)

// Inspect fetches the job's artifact, pins the job to its hash, and notes what is wrong with it.
// It returns the places in the project that would notice being run in batches.
func (r *Runner) Inspect(ctx context.Context, job *spec.Job, m *strict.Mistakes) (batchBound []string) {
	a, pos := &job.Artifact, job.Pos("artifact.source")
	sum, err := r.cache.Fetch(ctx, a.Source, a.SHA256)
	for attempt := 0; errors.Is(err, artifact.ErrPassing) && attempt < r.settings.Retries.Download && clock.Sleep(ctx, r.settings.RetryDelay(attempt)) == nil; attempt++ {
		sum, err = r.cache.Fetch(ctx, a.Source, a.SHA256)
	}
	dir := filepath.Join(r.scratch.Dir, "inspected")
	defer filelock.RemoveAll(dir)
	if err == nil {
		err = r.cache.Unpack(ctx, a.Source, sum, dir)
		if err != nil {
			r.cache.Forget(sum)
		}
	}
	if err != nil {
		m.At(pos, "%v", err)
		return nil
	}
	a.SHA256 = sum
	if _, imported := job.ParamsFrom["playbook"]; imported {
		return nil
	}
	params := job.ParseParams(m)
	root, err := artifact.Root(dir, params.Playbook)
	if err != nil {
		m.At(pos, "%v", err)
		return nil
	}
	if _, err := os.Stat(filepath.Join(root, params.RollbackPlaybook)); err != nil {
		m.At(job.Pos("params.rollback_playbook"), "the artifact has no playbook %s", params.RollbackPlaybook)
	}
	if params.Galaxy {
		files, err := requirementFiles(root)
		for i := 0; i < len(files) && err == nil; i++ {
			_, err = galaxy.ReadRequirements(files[i])
		}
		if err != nil {
			m.At(job.Pos("params.galaxy"), "%s", strings.ReplaceAll(err.Error(), root+"/", ""))
		}
	}
	return findBatchBound(root)
}

// Holds returns an error unless the job's artifact is cached, or its source still has it.
func (r *Runner) Holds(ctx context.Context, job *spec.Job) error {
	dir := filepath.Join(r.scratch.Dir, "inspected")
	defer filelock.RemoveAll(dir)
	return r.cache.Unpack(ctx, job.Artifact.Source, job.Artifact.SHA256, dir)
}

var (
	// Jinja is what stands between braces, or after a keyword that takes a bare expression.
	jinjaPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{[{%].*?(?:[}%]\}|$)|\b(?:\w*when|until|that|var):.*`)
	})
	otherHosts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w.'"-])(groups|hostvars|ansible_play_hosts(?:_all)?)\b\s*(?:$|[^\s=\w]|(?:if|in|is)\b)`)
	})
	ownHostvars    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`hostvars\s*\[\s*inventory_hostname\s*\]`) })
	indexedPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\w.-])(groups|hostvars)\[`) })
	runOncePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^[\s-]*|[{,]\s*)run_once:\s*['"]?([^\s,}'"]+)`) })
)

// findBatchBound reads the project as text, since includes and templates are only known at run time.
func findBatchBound(root string) (warnings []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(root, path) // path is below root
		folders := strings.Split(filepath.Dir(name), "/")
		isYAML := slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(name))
		isTemplate := filepath.Ext(name) == ".j2" || slices.Contains(folders, "templates")
		isVars := slices.Contains(folders, "group_vars") || slices.Contains(folders, "host_vars")
		if err != nil || entry.IsDir() || !isYAML && !isTemplate && !isVars || slices.Contains(folders, "molecule") {
			return nil
		}
		text, _ := strict.ReadFile(path) // what cannot be read is no template
		for i, line := range strings.Split(string(text), "\n") {
			if !isTemplate && strings.HasPrefix(strings.TrimSpace(line), "#") || len(warnings) >= maxListed {
				continue
			}
			if why := boundBy(line); why != "" {
				warnings = append(warnings, fmt.Sprintf("%s:%d: %s", name, i+1, why))
			}
		}
		return nil
	})
	return warnings
}

func boundBy(line string) string {
	if match := runOncePattern().FindStringSubmatch(line); match != nil && !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(match[1])) {
		return "run_once runs once in each batch, not once in the rollout"
	}
	line = ownHostvars().ReplaceAllString(line, "own")
	match := indexedPattern().FindStringSubmatch(line)
	for _, expression := range jinjaPattern().FindAllString(line, -1) {
		if match == nil {
			match = otherHosts().FindStringSubmatch(expression)
		}
	}
	if match == nil {
		return ""
	}
	return match[1] + " holds only the hosts of one batch, not all of the rollout's"
}
