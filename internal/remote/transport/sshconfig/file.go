// Package sshconfig works out the settings that OpenSSH's client would use for a host, from its
// command line and configuration files, and whether any is beyond the built-in client.
package sshconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fixpoint/internal/lib/shlex"
)

// A directive is one line of a file, or one -o option.
type directive struct {
	keyword string // in lower case
	text    string // the rest, as written
	words   []string
}

func parseDirective(line string) (directive, error) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t=")
	if end < 0 {
		return directive{}, fmt.Errorf("no argument after keyword %q", line)
	}
	d := directive{keyword: strings.ToLower(line[:end])}
	d.text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[end:]), "="))
	if strings.HasSuffix(d.keyword, "command") {
		d.words = []string{d.text}
		return d, nil
	}
	arguments, _, _ := strings.Cut(strings.ReplaceAll(d.text, "\t", " "), " #")
	var err error
	d.words, err = shlex.Split(arguments)
	if err == nil && len(d.words) == 0 {
		err = fmt.Errorf("no argument after keyword %q", d.keyword)
	}
	return d, err
}

// A Reader resolves settings, reading each file once.
type Reader struct {
	Home      string
	LocalUser string
	Getenv    func(string) string

	files sync.Map // path to func() ([]directive, error)
}

func (r *Reader) read(path string) ([]directive, error) {
	load, _ := r.files.LoadOrStore(path, sync.OnceValues(func() ([]directive, error) {
		content, err := os.ReadFile(path)
		var directives []directive
		for i, line := range strings.Split(string(content), "\n") {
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
		return directives, err
	}))
	return load.(func() ([]directive, error))()
}

const maxIncludeDepth = 16

// apply takes what a file says about the host. A relative Include starts at base.
func (r *Reader) apply(s *Settings, path, base string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: too many levels of Include", path)
	}
	directives, err := r.read(path)
	if err != nil {
		return err
	}
	active := true
	for _, d := range directives {
		switch {
		case d.keyword == "host":
			active = Matches(d.words, s.alias)
		case d.keyword == "match":
			active = s.match(d.words)
		case !active:
		case d.keyword == "include":
			if err := r.include(s, d.words, base, depth); err != nil {
				return err
			}
		default:
			s.set(d)
		}
	}
	return nil
}

func (r *Reader) include(s *Settings, patterns []string, base string, depth int) error {
	for _, pattern := range patterns {
		pattern = s.Path(pattern)
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		paths, _ := filepath.Glob(pattern) // a bad pattern matches nothing, as in ssh
		for _, path := range paths {
			if err := r.apply(s, path, base, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) applyFiles(s *Settings) error {
	personal := filepath.Join(r.Home, ".ssh")
	switch s.File {
	case "none":
		return nil
	case "":
		for _, path := range []string{filepath.Join(personal, "config"), "/etc/ssh/ssh_config"} {
			if err := r.apply(s, path, filepath.Dir(path), 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	}
	return r.apply(s, s.Path(s.File), personal, 0)
}

// match evaluates the criteria of a Match line.
func (s *Settings) match(words []string) bool {
	all := true
	for len(words) > 0 {
		criterion, negated := strings.CutPrefix(strings.ToLower(words[0]), "!")
		words = words[1:]
		subjects := map[string]string{"host": s.HostName(), "originalhost": s.alias, "user": s.User(), "localuser": s.reader.LocalUser}
		subject, known := subjects[criterion]
		var holds bool
		switch {
		case criterion == "all":
			holds = true
		case criterion == "final" || criterion == "canonical":
			s.wantsFinal = s.wantsFinal || criterion == "final"
			holds = s.final
		case known && len(words) > 0:
			holds, words = Matches(strings.Split(words[0], ","), subject), words[1:]
		default:
			if all {
				s.Beyond = "Match " + criterion
			}
			return false
		}
		all = all && holds != negated
	}
	return all
}

// Matches reports whether name fits one of the patterns and none that starts with "!".
func Matches(patterns []string, name string) bool {
	found := false
	literal := strings.NewReplacer("[", `\[`, `\`, `\\`)
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if fits, _ := filepath.Match(literal.Replace(pattern), name); fits {
			if negated {
				return false
			}
			found = true
		}
	}
	return found
}
