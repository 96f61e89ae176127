package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
)

func target(host, region, zone string) spec.Target {
	return spec.Target{Host: host, Labels: map[string]string{"region": region, "az": zone}}
}

func TestRegionsAndZones(t *testing.T) {
	job := &spec.Job{
		Targets: []spec.Target{target("a1", "ap", "a"), target("e2", "eu", "b"), target("e1", "eu", "a"), target("u1", "us", "a"), target("u2", "us", "a"), target("u3", "us", "a")},
		Rollout: &spec.Rollout{Regions: []string{"us", "eu"}, MaxUnavailable: "70%", Waves: []spec.Wave{{Name: "w", By: "az", ParallelRegions: 2}}},
	}
	var got []string
	for _, stage := range rollout.Lay(job, &strict.Mistakes{}) {
		got = append(got, "|")
		for _, batch := range rollout.Batches(stage) {
			got = append(got, fmt.Sprint(batch.Name, spec.Hosts(batch.Targets)))
		}
	}
	if got, want := strings.Join(got, " "), "| w/us/a#1[u1 u2] w/us/a#2[u3] w/eu/a#1[e1] | w/eu/b#1[e2] | w/ap/a#1[a1]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEachTargetHasOneWave(t *testing.T) {
	var mistakes strict.Mistakes
	rollout.Lay(&spec.Job{Targets: []spec.Target{target("a", "eu", ""), target("b", "us", "")},
		Rollout: &spec.Rollout{Waves: []spec.Wave{{Name: "x", Select: "region=eu", By: "az"}, {Name: "y", Select: "region!=us"}}}}, &mistakes)
	for _, want := range []string{"a needs the label az", "a is in two waves, x and y", "b is in no wave"} {
		if !strings.Contains(mistakes.Error(), want) {
			t.Errorf("%v, want %s", &mistakes, want)
		}
	}
}

func TestEachTargetIsInOneBatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, names := rapid.IntRange(1, 4).Draw(t, "size"), rapid.SampledFrom([]string{"a", "b", "c"})
		job := &spec.Job{Rollout: &spec.Rollout{MaxUnavailable: fmt.Sprint(size), Regions: rapid.SliceOf(names).Draw(t, "order"),
			Waves: []spec.Wave{{Name: "w", By: rapid.SampledFrom([]string{"", "az", "region"}).Draw(t, "by"), ParallelRegions: rapid.IntRange(0, 3).Draw(t, "parallel")}}}}
		for i := range rapid.IntRange(1, 20).Draw(t, "hosts") {
			job.Targets = append(job.Targets, target(fmt.Sprintf("h%02d", i), names.Draw(t, "region"), names.Draw(t, "zone")))
		}
		batches, seen := rollout.Batches(rollout.Lay(job, &strict.Mistakes{})...), map[string]bool{}
		for _, batch := range batches {
			if len(batch.Targets) > size || seen[batch.Name] {
				t.Fatalf("%v", batch)
			}
			seen[batch.Name] = true
		}
		if laid := slices.Sorted(slices.Values(spec.Hosts(rollout.Targets(batches)))); !slices.Equal(laid, spec.Hosts(job.Targets)) {
			t.Fatalf("%v", laid)
		}
	})
}
