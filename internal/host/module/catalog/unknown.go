package catalog

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// doubts are the pending changes, by Name, that may alter what a task is about before the run comes to it.
type doubts struct {
	hasPath   bool
	names     string // undeclared work that names the thing itself
	namesDir  string // or a folder around it
	brings    string // a package or command that may bring it, where it is missing
	fills     string // a package that brings an empty folder around it, and may fill that
	unwritten bool   // it is a file whose content is not known
}

// doubtsAbout looks at what a task names, before its module has changed any of it.
func doubtsAbout(call *module.Call, args *value.Dict) (d doubts) {
	for _, option := range []string{"path", "paths", "dest", "src", "creates", "removes", "name", "user"} {
		for _, given := range append([]value.Value{args.Get(option)}, args.List(option).Items()...) {
			name, _ := given.(string)
			name = call.Expand(name)
			onController := option == "src" && args.Has("dest") && !args.Is("remote_src")
			if name == "" || onController {
				continue
			}
			if (option == "name" || option == "user") && name[0] != '/' {
				d.names = cmp.Or(d.names, call.MentionedBy(strings.TrimSuffix(name, ".service"), false))
				continue
			}
			d.hasPath = true
			d.names = cmp.Or(d.names, call.MentionedBy(name, false))
			d.namesDir = cmp.Or(d.namesDir, call.MentionedBy(name, true))
			d.brings = cmp.Or(d.brings, call.MayArrive(name))
			d.fills = cmp.Or(d.fills, call.FilledBy(name))
			state, _ := call.Stat(name)
			d.unwritten = d.unwritten || state.IsUnwritten()
		}
	}
	if args.Text("state") == "link" && call.MadeByTask(args.Text("src")) { // no package links to what comes after it
		d.fills = ""
	}
	return d
}

// ofFailure says why a failure in a plan may not happen in the run, or returns nil.
func (d doubts) ofFailure(err error, pending *system.Overlay) *wire.Unknown {
	if errors.Is(err, system.ErrUnknown) {
		after, _ := errors.AsType[system.UnknownAfter](err)
		return &wire.Unknown{After: after.Change}
	}
	if cause := pending.Opaque(); cause != "" && errors.Is(err, fs.ErrNotExist) {
		return &wire.Unknown{After: cmp.Or(d.names, cause)}
	}
	if d.names != "" {
		return &wire.Unknown{After: d.names}
	}
	return nil
}

// ofSuccess says why a result in a plan may not hold in the run, or returns nil.
func (d doubts) ofSuccess(call *module.Call, declared module.Declaration, result *value.Dict) *wire.Unknown {
	cause := call.OverturnedBy
	d.names = cmp.Or(d.names, call.ReadStale())
	if !d.hasPath && call.Args.Text("state") == "absent" {
		d.brings = call.PendingInstaller()
	}
	switch {
	case declared.ReadOnly && d.hasPath:
		cause = cmp.Or(cause, d.namesDir, d.brings, call.PendingCommand())
	case !result.Is("changed"):
		cause = cmp.Or(cause, d.names, d.namesDir, d.brings)
	case actsWhateverItFinds(call, declared):
	case d.brings != "": // what makes a folder around it may make this too
		cause = cmp.Or(cause, d.names, d.namesDir, d.fills)
	case !slices.ContainsFunc(call.Changes(), altersMoreThanAttributes): // what is done to a folder may be done to all in it
		cause = cmp.Or(cause, d.names, d.namesDir)
	default:
		cause = cmp.Or(cause, d.names)
	}
	if cause == "" && (!declared.ReadOnly || !d.unwritten) {
		return nil
	}
	return &wire.Unknown{After: cause, ValuesOnly: declared.ReadOnly}
}

func altersMoreThanAttributes(c change.Change) bool {
	return c.Kind != change.File || c.File.Before.ID != c.File.After.ID
}

// actsWhateverItFinds reports whether the task acts on every run, or brings a file's whole content.
func actsWhateverItFinds(call *module.Call, declared module.Declaration) bool {
	if slices.Contains(declared.Repeats, call.Args.Text("state")) {
		return true
	}
	if force, given := value.Bool(call.Args.Get("force")); given && !force {
		return false
	}
	return len(call.Files) > 0 && slices.ContainsFunc(call.Changes(), func(c change.Change) bool { return c.Alters(change.ContentFacet) })
}
