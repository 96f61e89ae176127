package files

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/charset"
)

// editing holds the options of a module that edits a text file.
type editing struct {
	Path     string `arg:"path,required,path" alias:"dest,destfile,name" doc:"The file to edit."`
	Backup   bool   `arg:"backup" default:"false" doc:"Keep the old content beside the file."`
	Validate string `arg:"validate" doc:"A command that must accept the new content, whose path replaces %s."`
	Encoding string `arg:"encoding" default:"utf-8" doc:"The file's encoding."`
	system.Attributes
}

// The values of rc in the failures of such a module.
const (
	rcFolder  = 256
	rcMissing = 257
)

// read returns the file's text, which is empty if there is no file.
func (e editing) read(c *module.Call) (text string, exists bool, err error) {
	encoding, err := charset.Lookup(e.Encoding)
	if err != nil {
		return "", false, err
	}
	state, err := c.Stat(e.Path)
	if err != nil || !state.Exists() {
		return "", false, err
	}
	data, err := c.ReadFile(e.Path)
	if err == nil {
		data, err = encoding.NewDecoder().Bytes(data)
	}
	return string(data), true, err
}

// save writes the text if it was edited, sets the attributes in any case, and adds both diffs. It
// returns the message with what it did to attributes, and the backup's path.
func (e editing) save(c *module.Call, before, after string, edited bool, message string) (_, backup string, err error) {
	var written system.Written
	path := c.RealPath(e.Path)
	fresh := !c.Exists(e.Path)
	if fresh && c.CheckMode() {
		e.Attributes = system.Attributes{}
	}
	if edited {
		written, err = e.write(c, path, after)
	} else if !fresh {
		written.Attributes, err = c.SetAttributes(path, e.Attributes)
	}
	c.DiffText(e.Path, before, after)
	c.DiffAttributes(e.Path, written.Attributes)
	if old, now := written.Attributes.Before, written.Attributes.After; old.Mode != now.Mode || old.UID != now.UID ||
		old.GID != now.GID || old.Label != now.Label || old.Flags != now.Flags {
		if edited {
			message += " and "
		}
		message += "ownership, perms or SE linux context changed"
	}
	return message, written.Backup, err
}

func (e editing) write(c *module.Call, path, text string) (system.Written, error) {
	encoding, err := charset.Lookup(e.Encoding)
	if err != nil {
		return system.Written{}, err
	}
	data, err := encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return system.Written{}, fmt.Errorf("the text cannot be written as %s: %w", e.Encoding, err)
	}
	if _, err := c.MakeDirs(parentOf(path), system.Attributes{}); err != nil {
		return system.Written{}, err
	}
	return c.WriteFile(path, system.Bytes(data), system.WriteOptions{Attributes: e.Attributes, Backup: e.Backup, Validate: e.Validate})
}

// linesOf returns the lines of text with their ends.
func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// insertLines inserts whole lines at an index, ending the line before them if need be.
func insertLines(lines []string, at int, added ...string) []string {
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += "\n"
	}
	return slices.Insert(lines, at, added...)
}
