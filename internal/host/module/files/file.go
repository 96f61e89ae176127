package files

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// File keeps a path in a state.
type File struct {
	Path           string `arg:"path,required,path" alias:"dest,name" doc:"The file, folder or link."`
	State          string `arg:"state" choices:"absent,directory,file,hard,link,touch" doc:"What should be there; by default what is there now."`
	Src            string `arg:"src,path" doc:"What a link points to."`
	Recurse        bool   `arg:"recurse" default:"false" doc:"Also set the attributes of all that a folder holds."`
	Force          bool   `arg:"force" default:"false" doc:"Make a link even if src is missing or a file is in the way."`
	Follow         bool   `arg:"follow" default:"true" doc:"Set the attributes of what a link points to."`
	Accessed       string `arg:"access_time" doc:"preserve, now or a time; now by default for touch."`
	AccessedFormat string `arg:"access_time_format" default:"%Y%m%d%H%M.%S" doc:"How access_time is written."`
	Modified       string `arg:"modification_time" doc:"preserve, now or a time; now by default for touch."`
	ModifiedFormat string `arg:"modification_time_format" default:"%Y%m%d%H%M.%S" doc:"How modification_time is written."`
	system.Attributes
}

// fileTask is one run of File.
type fileTask struct {
	File
	*module.Call
	found              string // the state of Path
	accessed, modified time.Time
	before, after      *value.Dict // the sides of the diff
}

// stateName is the word for a file in the state option.
func stateName(state change.FileState) string {
	switch {
	case !state.Exists():
		return "absent"
	case state.IsDir(), state.IsLink():
		return string(state.Type)
	case state.Links > 1:
		return "hard"
	}
	return "file"
}

// Run implements module.Module.
func (m File) Run(c *module.Call) (any, error) {
	if m.Src != "" && m.State != "link" && m.State != "absent" && c.IsDir(m.Path) {
		m.Path = pypath.Join(m.Path, filepath.Base(m.Src))
	}
	if c.CheckMode() {
		warnOfMissingOwners(c, m.Attributes)
	}
	t := &fileTask{File: m, Call: c}
	err := t.prepare()
	result := value.NewDict("path", t.Path)
	if err != nil {
		return result, err
	}
	switch t.State {
	case "absent":
		result.Set("state", "absent")
		if t.found == "absent" {
			return result, nil
		}
		err = t.remove()
	case "directory":
		err = t.directory()
	case "file":
		if t.found != "file" && t.found != "hard" {
			result.Set("state", t.found)
			return result, system.Missing("file (%s) is %s, cannot continue", t.Path, t.found)
		}
		err = t.adjust(t.Path)
	case "touch":
		result = value.NewDict("dest", t.Path)
		err = t.touch()
	case "link":
		err = t.symlink()
		result = value.NewDict("dest", t.Path, "src", t.Src)
		if followed := m.Follow && t.Exists(t.Path); m.Src == "" && !followed {
			result.Set("src", nil)
		}
	case "hard":
		result = value.NewDict("dest", t.Path, "src", t.Src)
		if m.Src == "" {
			result.Set("src", nil)
		}
		err = t.hardLink()
	}
	if refused, ok := errors.AsType[*system.AttributeError](err); ok {
		result.Set("path", refused.Path)
	} else if err != nil {
		result.Set("path", t.Path)
	}
	c.AddDiff("before", t.before, "after", t.after)
	return result, err
}

func warnOfMissingOwners(c *module.Call, attributes system.Attributes) {
	const warning = "failed to look up %s %s. Create %[1]s up to this point in real play"
	named := func(name string) bool { return strings.Trim(name, "0123456789") != "" }
	if user, _ := c.User(attributes.Owner); named(attributes.Owner) && !user.Exists() {
		c.Warn(warning, "user", attributes.Owner)
	}
	if group, _ := c.Group(attributes.Group); named(attributes.Group) && !group.Exists() {
		c.Warn(warning, "group", attributes.Group)
	}
}

func (t *fileTask) prepare() error {
	state, err := t.Lstat(t.Path)
	if err != nil {
		return err
	}
	if t.State == "" && state.Exists() {
		t.State = stateName(state)
	} else if t.State == "" && t.Recurse {
		t.State = "directory"
	}
	t.State = cmp.Or(t.State, "file")
	if t.Recurse && t.State != "directory" {
		return errors.New("recurse option requires state to be 'directory'")
	}
	if t.Src != "" && t.State != "link" && t.State != "hard" {
		return errors.New("src option requires state to be 'link' or 'hard'")
	}
	concernsTarget := t.State == "file" || t.State == "directory"
	if t.Follow && state.IsLink() && concernsTarget {
		t.Path = t.RealPath(t.Path)
		state, err = t.Lstat(t.Path)
		if err != nil {
			return err
		}
	}
	t.found = stateName(state)
	t.before = value.NewDict("path", t.Path)
	t.after = value.NewDict("path", t.Path)
	if t.found != t.State {
		t.note("state", t.found, t.State)
	}
	now := time.Now()
	t.accessed, err = t.parseTime(t.Accessed, t.AccessedFormat, now)
	if err == nil {
		t.modified, err = t.parseTime(t.Modified, t.ModifiedFormat, now)
	}
	return err
}

func (t *fileTask) note(key string, before, after value.Value) {
	t.before.Set(key, before)
	t.after.Set(key, after)
}

// parseTime returns the zero time for one that is to be left alone.
func (t *fileTask) parseTime(text, format string, now time.Time) (time.Time, error) {
	switch {
	case text == "now", text == "" && t.State == "touch":
		return now, nil
	case text == "preserve", text == "":
		return time.Time{}, nil
	}
	parsed, err := timefmt.ParseInLocation(text, format, t.Zone())
	if err != nil {
		return parsed, module.Failf("Error while obtaining timestamp for time %s using format %s: %w", text, format, err)
	}
	return parsed, nil
}

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())*1e-9 }

// adjust sets the attributes and times, and notes them in the diff.
func (t *fileTask) adjust(path string) error {
	if state, _ := t.Lstat(path); t.Follow && state.IsLink() {
		path = t.RealPath(path)
	}
	step, err := t.SetAttributes(path, t.Attributes)
	if err != nil {
		return err
	}
	module.CompareAttributes(t.before, t.after, step)
	step, err = t.SetTimes(path, t.accessed, t.modified)
	if !step.Before.Modified.Equal(step.After.Modified) {
		t.note("mtime", seconds(step.Before.Modified), seconds(step.After.Modified))
	}
	if !step.Before.Accessed.Equal(step.After.Accessed) {
		t.note("atime", seconds(step.Before.Accessed), seconds(step.After.Accessed))
	}
	return err
}

// adjustNew is adjust for something just made. Ansible's --check leaves its attributes out of the diff.
func (t *fileTask) adjustNew(path string) error {
	if t.CheckMode() {
		return nil
	}
	return t.adjust(path)
}

func (t *fileTask) remove() error {
	if t.found == "directory" && t.WantsDiff {
		folders, others := value.NewList(), value.NewList()
		_ = t.Walk(t.Path, func(path string, _ change.FileState) error {
			if t.IsDir(path) {
				folders.Append(path)
			} else {
				others.Append(path)
			}
			return nil
		})
		t.before.Set("path_content", value.NewDict("directories", folders, "files", others))
	}
	return t.Remove(t.Path)
}

func (t *fileTask) touch() error {
	if t.found != "absent" {
		return t.adjust(t.Path)
	}
	if t.CheckMode() { // it shows no diff for a new file
		t.WantsDiff = false
	}
	if _, err := t.WriteFile(t.Path, system.Bytes(nil), system.WriteOptions{}); err != nil {
		return module.Failf("Error, could not touch target: %w", err)
	}
	err := t.adjustNew(t.Path)
	if err != nil {
		_ = t.Remove(t.Path)
	}
	return err
}

func (t *fileTask) directory() error {
	switch t.found {
	case "directory":
		if err := t.adjust(t.Path); err != nil || !t.Recurse {
			return err
		}
		return t.adjustTree(t.Path, map[change.FileID]bool{})
	case "absent":
		if t.CheckMode() {
			t.Attributes = system.Attributes{}
		}
		steps, err := t.MakeDirs(t.Path, t.Attributes)
		if err != nil {
			return module.Failf("There was an issue creating %s as requested: %w", t.Path, err)
		}
		for _, step := range steps {
			module.CompareAttributes(t.before, t.after, step)
		}
		return t.adjustNew(t.Path)
	}
	return fmt.Errorf("%s already exists as a %s", t.Path, t.found)
}

func (t *fileTask) adjustTree(folder string, seen map[change.FileID]bool) error {
	set := func(path string) error {
		if _, err := t.SetAttributes(path, t.Attributes); err != nil || !t.Exists(path) {
			return err
		}
		_, err := t.SetTimes(path, t.accessed, t.modified)
		return err
	}
	return t.Walk(folder, func(path string, state change.FileState) error {
		if err := set(path); err != nil || !state.IsLink() || !t.Follow {
			return err
		}
		target, _ := t.Stat(path)
		if !target.Exists() || seen[target.ID] {
			return nil
		}
		seen[target.ID] = true
		if target.IsDir() {
			if err := t.adjustTree(t.RealPath(path), seen); err != nil {
				return err
			}
		}
		return set(t.RealPath(path))
	})
}
