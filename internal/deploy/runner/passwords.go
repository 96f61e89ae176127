package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fixpoint/internal/template"
)

// passwordFiles stands for the files that the password lookup makes in a run's folder. That folder
// lasts for one try of one batch, so they are kept in the Memory.
type passwordFiles struct {
	*session
	mu     sync.Mutex
	stored map[string]string
	open   []*os.File
}

// outsideProject starts the names of the files in the run's home and temporary folder.
const outsideProject = "run:"

func (p *passwordFiles) nameOf(path string) string {
	if isWithin(p.root, path) {
		name, _ := filepath.Rel(p.root, path)
		return name
	}
	name, _ := filepath.Rel(p.dir, path)
	return outsideProject + name
}

func (p *passwordFiles) pathOf(name string) string {
	if rest, ok := strings.CutPrefix(name, outsideProject); ok {
		return filepath.Join(p.dir, rest)
	}
	return filepath.Join(p.root, name)
}

// restore puts the stored files in place. One that the artifact has since been given with another password stays.
func (p *passwordFiles) restore(ctx context.Context) error {
	err := insist(ctx, func() (err error) {
		p.stored, err = p.Memory.Passwords(ctx)
		return err
	})
	if p.stored == nil {
		p.stored = map[string]string{}
	}
	for name, text := range p.stored {
		shipped, missing := os.ReadFile(p.pathOf(name))
		if missing != nil || strings.HasPrefix(text, strings.TrimSpace(string(shipped))+" salt=") {
			err = errors.Join(err, p.place(p.pathOf(name), text))
		}
	}
	return err
}

// place makes path give text. Where /proc allows, that is a link to a file without a name, so
// that a worker that is killed leaves no password on its disk.
func (p *passwordFiles) place(path, text string) error {
	password, _, _ := strings.Cut(strings.TrimSpace(text), " salt=")
	p.hidden.Values().Add(password)
	file, err := os.CreateTemp(p.dir, "")
	if err != nil {
		return err
	}
	p.open = append(p.open, file)
	target := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	if exists(target) {
		err = os.Remove(file.Name())
	} else {
		target = file.Name()
	}
	_, failure := file.WriteString(text)
	return errors.Join(err, failure, os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path), os.Symlink(target, path))
}

// write is template.Options.WritePassword.
func (p *passwordFiles) write(ctx context.Context, path, text string, replace bool) error {
	if !isWithin(p.dir, path) {
		if p.settings.IsShared() {
			return p.fail(fmt.Errorf("the password lookup would write %s, which only this worker would have: make that file first, or name one inside the project", path))
		}
		return template.WritePrivate(path, text, replace)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	name, kept := p.nameOf(path), text
	if !p.Job.DryRun {
		err := insist(ctx, func() (err error) {
			kept, err = p.Memory.SavePassword(ctx, name, p.stored[name], text)
			return err
		})
		if err != nil {
			return p.fail(err)
		}
	}
	p.stored[name] = kept
	if err := p.place(path, kept); err != nil || kept == text {
		return err
	}
	return fs.ErrExist // a parallel pass was first
}

func (p *passwordFiles) close() {
	for _, file := range p.open {
		file.Close()
	}
}
