package files

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/charset"
	"fixpoint/internal/lib/pypath"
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
	if err != nil {
		return "", true, err
	}
	text, err = encoding.Decode(string(data), charset.Keep)
	return text, true, err
}

// save writes the text if it was edited, and sets the attributes in any case. The result has the
// diff, any backup_file, and the message with what was done to the attributes.
func (e editing) save(c *module.Call, before, after string, edited bool, message string) (result *value.Dict, err error) {
	var written system.Written
	path := c.RealPath(e.Path)
	fresh := !c.Exists(e.Path)
	if fresh && c.CheckMode() {
		e.Attributes = system.Attributes{}
	}
	// As in Ansible, a link gets the attributes itself. It may lead anywhere: a masked unit's leads to /dev/null.
	state, _ := c.Lstat(e.Path)
	attributes := e.Attributes
	if state.IsLink() {
		e.Attributes = system.Attributes{UnsafeWrites: e.UnsafeWrites}
	}
	if edited {
		written, err = e.write(c, path, after)
	}
	if err == nil && (state.IsLink() || !edited && !fresh) {
		written.Attributes, err = c.SetAttributes(e.Path, attributes)
	}
	textDiff := c.TextDiff(e.Path, before, after)
	attributesDiff := module.AttributesDiff(e.Path, written.Attributes)
	if attributesDiff.Has("before") {
		if edited {
			message += " and "
		}
		message += "ownership, perms or SE linux context changed"
	}
	result = value.NewDict("msg", message, "diff", value.NewList(textDiff, attributesDiff))
	if fresh && c.CheckMode() {
		result.Set("diff", textDiff)
	}
	if err != nil {
		result.Set("path", e.Path)
	}
	if written.Backup != "" {
		result.Set("backup_file", written.Backup)
	}
	return result, err
}

func (e editing) write(c *module.Call, path, text string) (system.Written, error) {
	encoding, err := charset.Lookup(e.Encoding)
	if err != nil {
		return system.Written{}, err
	}
	data, err := encoding.Encode(text, charset.Strict)
	if err != nil {
		return system.Written{}, fmt.Errorf("the text cannot be written as %s: %w", e.Encoding, err)
	}
	if _, err := c.MakeDirs(pypath.Dir(path), system.Attributes{}); err != nil {
		return system.Written{}, err
	}
	options := system.WriteOptions{Attributes: e.Attributes, Backup: e.Backup, Validate: e.Validate, Staged: true}
	return c.WriteFile(path, system.Bytes([]byte(data)), options)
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
