package change

import "slices"

// Then returns the one change that does what c does, followed by a later change to the same thing.
func (c Change) Then(later Change) Change {
	joined := c
	joined.Withheld = c.Withheld || later.Withheld
	joined.Unvalidated = c.Unvalidated || later.Unvalidated
	joined.Unwritten = later.Unwritten || c.Unwritten && !later.Alters(ContentFacet)
	joined.Holds = max(c.Holds, later.Holds)
	switch c.Kind {
	case File:
		joined.File = joinFiles(*c.File, *later.File)
	case User:
		joined.User = join(c.User, later.User)
	case Group:
		joined.Group = join(c.Group, later.Group)
	case Crontab:
		joined.Crontab = join(c.Crontab, later.Crontab)
	case Package:
		joined.Package = join(c.Package, later.Package)
	case Unit:
		joined.Unit = join(c.Unit, later.Unit)
	case Setting:
		joined.Setting = join(c.Setting, later.Setting)
	case Device:
		joined.Device = &DeviceChange{
			Step:      *join(&c.Device.Step, &later.Device.Step),
			Commands:  slices.Concat(c.Device.Commands, later.Device.Commands),
			Spellings: slices.Concat(c.Device.Spellings, later.Device.Spellings),
		}
	case Effect:
	}
	return joined
}

func join[State any](first, last *Step[State]) *Step[State] {
	return &Step[State]{Before: first.Before, After: last.After}
}

// joinFiles takes the content from the steps that write, since a change of mode alone carries none.
func joinFiles(first, last Step[FileState]) *Step[FileState] {
	joined := join(&first, &last)
	if !writes(last) {
		joined.After.takeContent(first.After)
	} else if !writes(first) {
		joined.Before.takeContent(last.Before)
	}
	return joined
}

func writes(step Step[FileState]) bool {
	return step.Before.contentDigest() != step.After.contentDigest()
}

func (f *FileState) takeContent(from FileState) {
	f.SHA1, f.Size = from.SHA1, from.Size
	f.Content, f.HasContent = from.Content, from.HasContent
}
