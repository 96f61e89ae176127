package change

import "slices"

// A Redactor says what becomes of each sort of text in a change.
type Redactor struct {
	// Name is for what things are called: paths, accounts, packages, versions.
	Name func(string) string
	// Command is for what is run on a host or sent to a device.
	Command func(string) string
	// Value is for what things are set to: a link's target, an account's comment, a setting.
	Value func(string) string
	// Content is for the two sides of a file, a crontab or a device's configuration.
	Content func(before, after string) (string, string)
}

// replacedText stands for a value that a hidden one replaces, since it is likely the earlier secret.
const replacedText = "(an earlier value)"

// Redact returns a copy of the change, with every text in it redacted. Sides that differed still do.
func (c Change) Redact(r Redactor) Change {
	c.Task = r.Name(c.Task)
	c.Mentions = nil
	if c.Kind == Effect {
		c.Name = r.Command(c.Name)
	} else {
		c.Name = r.Name(c.Name)
	}
	switch c.Kind {
	case File:
		c.File = r.file(*c.File)
	case User:
		c.User = r.user(*c.User)
	case Group:
		c.Group = r.group(*c.Group)
	case Crontab:
		before, after := r.Content(c.Crontab.Before, c.Crontab.After)
		c.Crontab = &Step[string]{Before: before, After: after}
	case Package:
		c.Package = new(*c.Package)
		redactSides(r.Name, &c.Package.Before.Version, &c.Package.After.Version)
	case Setting:
		c.Setting = new(*c.Setting)
		redactSides(r.Value, &c.Setting.Before, &c.Setting.After)
	case Device:
		c.Device = r.device(*c.Device)
	case Unit, Effect: // a unit's state is made of fixed words
	}
	return c
}

func (r Redactor) file(step Step[FileState]) *Step[FileState] {
	before, after := &step.Before, &step.After
	redactSides(r.Name, &before.Owner, &after.Owner)
	redactSides(r.Name, &before.Group, &after.Group)
	redactSides(r.Name, &before.Label, &after.Label)
	redactSides(r.Name, &before.Flags, &after.Flags)
	redactSides(r.Name, &before.ContentAt, &after.ContentAt)
	redactSides(r.Value, &before.Target, &after.Target)
	old, next := r.Content(string(before.Content), string(after.Content))
	before.Content, after.Content = []byte(old), []byte(next)
	return &step
}

func (r Redactor) user(step Step[UserState]) *Step[UserState] {
	before, after := &step.Before, &step.After
	redactSides(r.Name, &before.Name, &after.Name)
	redactSides(r.Value, &before.Comment, &after.Comment)
	redactSides(r.Value, &before.Home, &after.Home)
	redactSides(r.Value, &before.Shell, &after.Shell)
	redactLists(r.Name, &before.Groups, &after.Groups)
	return &step
}

func (r Redactor) group(step Step[GroupState]) *Step[GroupState] {
	redactSides(r.Name, &step.Before.Name, &step.After.Name)
	redactLists(r.Name, &step.Before.Members, &step.After.Members)
	return &step
}

func (r Redactor) device(d DeviceChange) *DeviceChange {
	d.Before, d.After = r.Content(d.Before, d.After)
	d.Commands = redactEach(r.Command, d.Commands)
	d.Spellings = slices.Clone(d.Spellings)
	for i, spelling := range d.Spellings {
		d.Spellings[i] = Step[string]{Before: r.Command(spelling.Before), After: r.Command(spelling.After)}
	}
	return &d
}

func redactSides(redact func(string) string, before, after *string) {
	old, next := *before, *after
	if old != "" {
		*before = redact(old)
	}
	if next != "" {
		*after = redact(next)
	}
	replacedBySecret := *after != next && old != next
	if replacedBySecret && old != "" {
		*before = replacedText
	}
}

func redactLists(redact func(string) string, before, after *[]string) {
	differed := !slices.Equal(*before, *after)
	*before, *after = redactEach(redact, *before), redactEach(redact, *after)
	if differed && slices.Equal(*before, *after) {
		*before = []string{replacedText}
	}
}

func redactEach(redact func(string) string, texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = redact(text)
	}
	return texts
}
