package files

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/lib/pytext"
	"fixpoint/internal/lib/shlex"
)

// Assemble joins the files of a folder into one. Unless remote_src is set, they are attachments.
type Assemble struct {
	Src          string `arg:"src,required,path" doc:"The folder of fragments, which are taken in the order of their names."`
	Dest         string `arg:"dest,required,path" doc:"The file to make."`
	RemoteSrc    bool   `arg:"remote_src" default:"true" doc:"Find src on the host."`
	Regexp       string `arg:"regexp" doc:"Take only the fragments whose names match."`
	IgnoreHidden bool   `arg:"ignore_hidden" default:"false" doc:"Leave out names that start with a dot."`
	Delimiter    string `arg:"delimiter" doc:"A line to put between fragments."`
	Decrypt      bool   `arg:"decrypt" default:"true" doc:"Open fragments that are vaults."`
	Backup       bool   `arg:"backup" default:"false" doc:"Keep the old content beside the file."`
	Validate     string `arg:"validate" doc:"A command that must accept the new content, whose path replaces %s."`
	system.Attributes
}

type fragment struct {
	name string
	open func() (io.ReadCloser, error)
}

// Run implements module.Module.
func (m Assemble) Run(c *module.Call) (any, error) {
	fragments, err := m.fragments(c)
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(m.join(writer, fragments)) }()
	joined, err := c.ScratchFile("assembled", 0o600, reader)
	if err != nil {
		return nil, err
	}
	content, err := c.ContentOf(joined)
	if err != nil {
		return nil, err
	}
	sum, _ := c.Hash(joined, md5.New())
	result := value.NewDict("src", m.Src, "dest", m.Dest, "checksum", content.SHA1, "md5sum", sum)
	options := system.WriteOptions{Attributes: m.Attributes, Backup: m.Backup, Staged: true}
	if m.RemoteSrc {
		result.Set("msg", "OK")
	} else { // Ansible hands what the controller has joined to its copy module
		options.Validate = m.Validate
		options.Unlinks = true
		c.DiffContent(m.Dest, m.Src, content)
	}
	if m.RemoteSrc && c.Holds(c.RealPath(m.Dest), content) { // a link to the right content stays
		_, err := c.SetAttributes(m.Dest, m.Attributes)
		return result, err
	}
	if err := m.validate(c, joined, result); err != nil {
		return nil, err
	}
	written, err := c.WriteFile(m.Dest, content, options)
	if exit, refused := errors.AsType[*system.ExitError](err); refused {
		result.Set("exit_status", exit.Code)
	}
	if written.Backup != "" {
		result.Set("backup_file", written.Backup)
	}
	return result, err
}

// validate runs the command itself, since the result has its output even if it accepts the content.
func (m Assemble) validate(c *module.Call, path string, result *value.Dict) error {
	planning := c.Simulated() && !c.CheckMode()
	if m.Validate == "" || !m.RemoteSrc || planning {
		return nil
	}
	if !strings.Contains(m.Validate, "%s") {
		return fmt.Errorf("validate must contain %%s: %s", m.Validate)
	}
	args, err := shlex.Split(m.Validate)
	if err != nil {
		return fmt.Errorf("validate: %w", err)
	}
	for i, arg := range args {
		args[i] = strings.NewReplacer("%%", "%", "%s", path).Replace(c.Expand(arg))
	}
	output, err := c.MustQuery(system.Command{Args: args})
	if err != nil {
		return &system.ValidationError{Cause: err}
	}
	result.Set("validation", value.NewDict("rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr))
	return nil
}

func (m Assemble) fragments(c *module.Call) ([]fragment, error) {
	var all, chosen []fragment
	for _, file := range c.Files {
		all = append(all, fragment{file.Name, module.ContentOf(file).Open})
	}
	if m.RemoteSrc {
		if !c.Exists(m.Src) {
			return nil, system.Missing("Source (%s) does not exist", m.Src)
		}
		names, err := c.ReadDir(m.Src)
		if err != nil {
			return nil, module.Failf("Source (%s) is not a directory that can be read: %w", m.Src, err)
		}
		for _, name := range names {
			path := pypath.Join(m.Src, name)
			if state, _ := c.Stat(path); state.IsRegular() {
				all = append(all, fragment{name, func() (io.ReadCloser, error) { return c.Open(path) }})
			}
		}
	}
	pattern, err := pyre.Compile(m.Regexp, 0)
	if err != nil {
		return nil, fmt.Errorf("regexp: %w", err)
	}
	for _, f := range all {
		matches, err := pattern.Contains(f.name)
		if err != nil {
			return nil, err
		}
		ignored := m.IgnoreHidden && f.name[0] == '.'
		if matches && !ignored {
			chosen = append(chosen, f)
		}
	}
	return chosen, nil
}

func (m Assemble) join(to io.Writer, fragments []fragment) error {
	delimiter := pytext.UnescapeBytes(m.Delimiter)
	ended := m.RemoteSrc && strings.HasSuffix(delimiter, "\n") // on the controller, Ansible adds a line end in any case
	if delimiter != "" && !ended {
		delimiter += "\n"
	}
	between := ""
	for _, f := range fragments {
		file, err := f.open()
		if err != nil {
			return err
		}
		var last lastByte
		_, err = io.Copy(to, io.MultiReader(strings.NewReader(between), io.TeeReader(file, &last)))
		file.Close()
		if err != nil {
			return err
		}
		between = delimiter
		if last != '\n' {
			between = "\n" + delimiter
		}
	}
	return nil
}

type lastByte byte

func (b *lastByte) Write(p []byte) (int, error) {
	if len(p) > 0 {
		*b = lastByte(p[len(p)-1])
	}
	return len(p), nil
}
