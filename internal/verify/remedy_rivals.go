package verify

import (
	"fmt"
	"slices"

	"fixpoint/internal/core/change"
)

// remedyAgainst is for a task that would have nothing to do without another. It tells what the two do to the thing that they share.
func (o *outcome) remedyAgainst(f *Finding, rival *outcome) Remedy {
	other := fmt.Sprintf("%q", rival.task.Name)
	if rival.task.Pos == o.task.Pos {
		other = "another use of this task"
	}
	if f.Effect == Error {
		if slices.ContainsFunc(rival.touches, touch.changesVersion) && o.hasOption("allow_downgrade") {
			advice := "This ends the error, but " + other + " will still install another version: also hold the package, with dpkg_selections."
			return o.options(advice, "allow_downgrade", true)
		}
		return remedy("It fails on what " + other + " leaves. Accept the state that the play leaves, or skip both once it is reached.")
	}
	own, theirs, facet, shared := sharedFacet(o, rival)
	if !shared || f.Evidence.Course == Settles {
		return remedy("It depends on what " + other + " does later in the play. Move that task ahead of it, and of the task that looks.")
	}
	const oneTask = " Let one task set the final state, and drop that setting from the other."
	was, is := own.Exists()
	switch {
	case was != is && is:
		return remedy(fmt.Sprintf("It makes %s, and %s removes it. Drop one of the two, or guard both with when.", own.Name, other))
	case was != is:
		return remedy(fmt.Sprintf("It removes %s, and %s makes it. Drop one of the two, or guard both with when.", own.Name, other))
	case own.changesVersion():
		return remedy("It undoes the version that " + other + " installs. Hold that package, with dpkg_selections, or pin it in apt's preferences.")
	case facet.Opaque:
		return remedy(fmt.Sprintf("It and %s undo each other on the %s of %s.%s", other, facet.Name, own.Name, oneTask))
	}
	return remedy(fmt.Sprintf("It sets the %s of %s to %s, and %s to %s.%s", facet.Name, own.Name, facet.After, other, theirs.After, oneTask))
}

// sharedFacet returns a change of one task to a facet that another alters too, and that facet as each has it.
func sharedFacet(o, rival *outcome) (own touch, theirs, ours change.Facet, found bool) {
	for _, own := range o.altered() {
		for _, other := range rival.touches {
			if other.key() != own.key() {
				continue
			}
			for _, ours := range own.Differences() {
				if at := slices.IndexFunc(other.Differences(), func(f change.Facet) bool { return f.Name == ours.Name }); at >= 0 {
					return own, other.Differences()[at], ours, true
				}
			}
		}
	}
	return own, theirs, ours, false
}

func (t touch) changesVersion() bool {
	was, is := t.Exists()
	return t.Kind == change.Package && was && is && t.Alters("version")
}
