// Package sshconfig works out the settings that OpenSSH's client would use for a host, and whether
// any is beyond the built-in client.
//
// The command line is read first, then the user's file, then the system's, and the first value
// given for a keyword wins. If any file has a "Match final", the host's name is then fixed and the
// files are read once more, with Host lines matched against that name.
package sshconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const maxIncludeDepth = 16

// A Reader resolves settings. It reads a file again only when a play has changed it.
type Reader struct {
	Home      string
	LocalUser string
	Getenv    func(string) string

	files sync.Map // version to func() ([]directive, error)
}

type version struct {
	path           string
	size, modified int64
}

func (r *Reader) read(path string) ([]directive, error) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return nil, err
	}
	parse := sync.OnceValues(func() ([]directive, error) { return parseFile(path) })
	load, _ := r.files.LoadOrStore(version{path, info.Size(), info.ModTime().UnixNano()}, parse)
	return load.(func() ([]directive, error))()
}

func parseFile(path string) ([]directive, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var directives []directive
	for i, line := range strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		d, err := parseDirective(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		directives = append(directives, d)
	}
	return directives, nil
}

// A place is where a file is read from.
type place struct {
	base   string // where a relative Include starts
	depth  int
	active bool // its Include is in a block that applies; if not, it can only ask for the final pass
}

// apply takes what a file says about the host.
func (r *Reader) apply(s *Settings, path string, at place) error {
	if at.depth > maxIncludeDepth {
		return fmt.Errorf("%s: too many levels of Include", path)
	}
	directives, err := r.read(path)
	if err != nil {
		return err
	}
	host := s.alias
	if s.final {
		host = s.HostName()
	}
	active := at.active
	for _, d := range directives {
		switch {
		case d.keyword == "host":
			active = at.active && Matches(d.words, host)
		case d.keyword == "match":
			active = s.match(d.words, at.active)
		case d.keyword == "include":
			if err := r.include(s, d.words, place{at.base, at.depth + 1, active}); err != nil {
				return err
			}
		case active:
			s.set(d)
		}
	}
	return nil
}

func (r *Reader) include(s *Settings, patterns []string, at place) error {
	for _, pattern := range patterns {
		pattern = s.Path(pattern)
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(at.base, pattern)
		}
		pattern = filepath.Clean(strings.ReplaceAll(pattern, "[!", "[^"))
		paths, _ := filepath.Glob(pattern) // a bad pattern matches nothing, as in ssh
		for _, path := range paths {
			if hiddenFrom(pattern, path) {
				continue
			}
			if err := r.apply(s, path, at); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// hiddenFrom reports whether a wildcard has matched a leading dot, as glob(3)'s do not.
func hiddenFrom(pattern, path string) bool {
	wanted, found := strings.Split(pattern, "/"), strings.Split(path, "/")
	for i := range min(len(wanted), len(found)) {
		if strings.HasPrefix(found[i], ".") && !strings.HasPrefix(wanted[i], ".") {
			return true
		}
	}
	return false
}

func (r *Reader) applyFiles(s *Settings) error {
	personal := filepath.Join(r.Home, ".ssh")
	switch s.File {
	case "none":
		return nil
	case "":
		for _, path := range []string{filepath.Join(personal, "config"), "/etc/ssh/ssh_config"} {
			err := r.apply(s, path, place{base: filepath.Dir(path), active: true})
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	}
	return r.apply(s, s.Path(s.File), place{base: personal, active: true})
}
