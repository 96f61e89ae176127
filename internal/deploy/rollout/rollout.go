// Package rollout lays a job's targets out in stages, passes and batches.
package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/deploy/selector"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
)

// A Stage is passes that run side by side, and then share a bake time and a health gate.
type Stage struct {
	Name     string        `json:"name"`
	Wave     string        `json:"wave"`
	Passes   []Pass        `json:"passes"`
	Bake     time.Duration `json:"bake,omitempty"`
	Verify   bool          `json:"verify,omitempty"`
	Approval bool          `json:"approval,omitempty"` // needed after it
}

// A Pass is the batches of one region or zone, which run one after the other.
type Pass struct {
	Name    string  `json:"name"`
	Batches []Batch `json:"batches"`
}

// A Batch is one run of the playbook.
type Batch struct {
	Name    string        `json:"name"`
	Targets []spec.Target `json:"targets"`
}

// Batches returns the batches of stages, in order.
func Batches(stages ...Stage) (batches []Batch) {
	for _, stage := range stages {
		for _, pass := range stage.Passes {
			batches = append(batches, pass.Batches...)
		}
	}
	return batches
}

// Targets returns the targets of batches.
func Targets(batches []Batch) (targets []spec.Target) {
	for _, batch := range batches {
		targets = append(targets, batch.Targets...)
	}
	return targets
}

// Regions returns the regions that a stage touches.
func (s Stage) Regions() []string {
	return slices.Sorted(maps.Keys(byLabel(Targets(Batches(s)), "region")))
}

// Lay returns the job's stages, and notes targets that no wave or several waves select.
func Lay(job *spec.Job, m *strict.Mistakes) (stages []Stage) {
	r := job.Rollout
	if r == nil {
		return []Stage{{Name: "all", Wave: "all", Passes: []Pass{newPass("all", job.Targets, len(job.Targets))}}}
	}
	waves := r.Waves
	if len(waves) == 0 {
		waves = []spec.Wave{{Name: "all"}}
	}
	waveOf := map[string]string{}
	for i, wave := range waves {
		chosen, err := selector.ForTargets(wave.Select)
		if err != nil {
			m.At(job.Pos(fmt.Sprintf("rollout.waves[%d].select", i)), "%v", err)
			return nil
		}
		targets := slices.DeleteFunc(slices.Clone(job.Targets), func(t spec.Target) bool { return !chosen.MatchesTarget(t.Labels, t.Groups) })
		if len(targets) == 0 {
			m.At(job.Pos(fmt.Sprintf("rollout.waves[%d]", i)), "the wave %s selects no target", wave.Name)
			continue
		}
		for _, target := range targets {
			if other, taken := waveOf[target.ID()]; taken {
				m.At(job.Pos("targets."+target.ID()), "%s is in two waves, %s and %s", target.ID(), other, wave.Name)
			} else if wave.By != "" && target.Labels[wave.By] == "" {
				m.At(job.Pos("targets."+target.ID()), "%s needs the label %s, which the wave %s goes by", target.ID(), wave.By, wave.Name)
			}
			waveOf[target.ID()] = wave.Name
		}
		stages = append(stages, split(r, wave, targets)...)
		stages[len(stages)-1].Approval = slices.Contains(r.ApprovalsBetween, wave.Name)
	}
	for _, target := range job.Targets {
		if _, ok := waveOf[target.ID()]; !ok {
			m.At(job.Pos("targets."+target.ID()), "%s is in no wave", target.ID())
		}
	}
	return stages
}

// split takes parallelRegions regions at a time. By zone, stage k has zone k of each of them.
func split(r *spec.Rollout, wave spec.Wave, targets []spec.Target) (stages []Stage) {
	add := func(places []string, passes []Pass) {
		name := join(wave.Name, strings.Join(places, "+"))
		stages = append(stages, Stage{Name: name, Wave: wave.Name, Passes: passes, Bake: wave.Bake, Verify: wave.Verify})
	}
	if wave.By == "" {
		add(nil, []Pass{newPass(wave.Name, targets, r.BatchSize(len(targets)))})
		return stages
	}
	regions := byLabel(targets, "region")
	for together := range slices.Chunk(regionOrder(r.Regions, regions), max(wave.ParallelRegions, 1)) {
		for k := 0; ; k++ {
			var places []string
			var passes []Pass
			for _, region := range together {
				zones := map[string][]spec.Target{"": regions[region]}
				if wave.By == "az" {
					zones = byLabel(regions[region], "az")
				}
				if names := slices.Sorted(maps.Keys(zones)); k < len(names) {
					zone := names[k]
					places = append(places, cmp.Or(zone, region))
					passes = append(passes, newPass(join(wave.Name, region, zone), zones[zone], r.BatchSize(len(zones[zone]))))
				}
			}
			if len(passes) == 0 {
				break
			}
			add(places, passes)
		}
	}
	return stages
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

func regionOrder(first []string, regions map[string][]spec.Target) (order []string) {
	for _, region := range slices.Concat(first, slices.Sorted(maps.Keys(regions))) {
		if regions[region] != nil && !slices.Contains(order, region) {
			order = append(order, region)
		}
	}
	return order
}

func byLabel(targets []spec.Target, label string) map[string][]spec.Target {
	groups := map[string][]spec.Target{}
	for _, target := range targets {
		groups[target.Labels[label]] = append(groups[target.Labels[label]], target)
	}
	return groups
}

func newPass(name string, targets []spec.Target, size int) Pass {
	pass := Pass{Name: name}
	for batch := range slices.Chunk(targets, max(size, 1)) {
		pass.Batches = append(pass.Batches, Batch{Name: fmt.Sprintf("%s#%d", name, len(pass.Batches)+1), Targets: batch})
	}
	return pass
}
