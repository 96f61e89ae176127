package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/fnmatch"
	"fixpoint/internal/lib/pypath"
	"fixpoint/internal/lib/pyre"
)

// Find lists the files that meet all of its conditions.
type Find struct {
	Paths       []string    `arg:"paths,required,path" alias:"name,path" doc:"The folders to search."`
	Patterns    []string    `arg:"patterns" alias:"pattern" default:"" doc:"A name must match one of these."`
	Excludes    []string    `arg:"excludes" alias:"exclude" doc:"A name must match none of these."`
	UseRegex    bool        `arg:"use_regex" default:"false" doc:"The patterns are regular expressions, not the shell's."`
	Contains    string      `arg:"contains" doc:"A regular expression that must match at the start of a line."`
	WholeFile   bool        `arg:"read_whole_file" default:"false" doc:"Search for contains anywhere, across lines."`
	Encoding    string      `arg:"encoding" doc:"The encoding of the files, for contains."`
	FileType    string      `arg:"file_type" default:"file" choices:"any,directory,file,link" doc:"The kind of file."`
	Age         string      `arg:"age" doc:"At least so old, in s, m, h, d or w; with a minus, at most."`
	AgeStamp    string      `arg:"age_stamp" default:"mtime" choices:"atime,ctime,mtime" doc:"The time that age counts from."`
	Size        string      `arg:"size" doc:"At least so large, in b, k, m, g or t; with a minus, at most."`
	Mode        value.Value `arg:"mode" doc:"Permissions, as quoted octal or in chmod's symbols."`
	ExactMode   bool        `arg:"exact_mode" default:"true" doc:"The mode must be just that; otherwise one of its bits is enough."`
	Recurse     bool        `arg:"recurse" default:"false" doc:"Search subfolders too."`
	Depth       int         `arg:"depth" doc:"How many levels to search."`
	Hidden      bool        `arg:"hidden" default:"false" doc:"Include names that start with a dot."`
	Follow      bool        `arg:"follow" default:"false" doc:"Search folders behind links."`
	Limit       *int        `arg:"limit" doc:"Stop after so many matches."`
	GetChecksum bool        `arg:"get_checksum" default:"false" doc:"Return each file's checksum."`
	Algorithm   string      `arg:"checksum_algorithm" alias:"checksum,checksum_algo" default:"sha1" choices:"md5,sha1,sha224,sha256,sha384,sha512" doc:"Which checksum."`
}

// A search is one run of Find.
type search struct {
	Find
	call      *module.Call
	age, size func(float64) bool
	mode      uint32
	patterns  pyre.Cache
	found     *value.List
	skipped   *value.Dict
	examined  int
}

var errEnough = errors.New("the limit of matches is reached")

// Run implements module.Module.
func (m Find) Run(c *module.Call) (any, error) {
	s := &search{Find: m, call: c, found: value.NewList(), skipped: value.NewDict()}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	message := "All paths examined"
	for _, path := range m.Paths {
		if !c.IsDir(path) {
			s.skip(path, fmt.Errorf("'%s' is not a directory", path))
		} else if err := s.folder(path, nil); errors.Is(err, errEnough) {
			message = "Limit of matches reached"
			break
		} else if err != nil {
			return nil, err
		}
	}
	if s.skipped.Len() > 0 {
		message = "Not all paths examined, check warnings for details"
	}
	result := value.NewDict("files", s.found, "msg", message, "matched", s.found.Len(), "examined", s.examined, "skipped_paths", s.skipped)
	return result, nil
}

func (s *search) prepare() (err error) {
	if s.Limit != nil && *s.Limit <= 0 {
		return fmt.Errorf("limit cannot be %d (use None for unlimited)", *s.Limit)
	}
	s.age, err = threshold("age", s.Age, map[byte]float64{'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 604800})
	if err != nil {
		return err
	}
	s.size, err = threshold("size", s.Size, map[byte]float64{'b': 1, 'k': 1 << 10, 'm': 1 << 20, 'g': 1 << 30, 't': 1 << 40})
	if err != nil {
		return err
	}
	if _, isText := s.Mode.(string); isText {
		s.mode, err = system.ParseMode(s.Mode, 0, false)
	} else if s.Mode != nil {
		err = fmt.Errorf("mode must be quoted, and is the %s %s", value.TypeName(s.Mode), value.Repr(s.Mode))
	}
	return err
}

// threshold reads a bound such as 2d or -1k.
func threshold(option, text string, units map[byte]float64) (func(float64) bool, error) {
	if text == "" {
		return func(float64) bool { return true }, nil
	}
	digits, scale := text, 1.0
	if unit, ok := units[text[len(text)-1]|0x20]; ok {
		digits = text[:len(text)-1]
		scale = unit
	}
	n, err := strconv.Atoi(digits)
	if err != nil {
		return nil, fmt.Errorf("failed to process %s: %q is not a whole number with a unit", option, text)
	}
	bound := float64(n) * scale
	if n < 0 {
		return func(x float64) bool { return x <= -bound }, nil
	}
	return func(x float64) bool { return x >= bound }, nil
}

func (s *search) skip(path string, cause error) {
	s.skipped.Set(path, cause.Error())
	s.call.Warn("Skipped '%s' path due to this access issue: %v", path, cause)
}

// folder looks at a folder's files, then at its subfolders, then into those.
func (s *search) folder(path string, parents []change.FileID) error {
	own, _ := s.call.Stat(path)
	if err := s.call.Context().Err(); err != nil || slices.Contains(parents, own.ID) {
		return err
	}
	names, err := s.call.ReadDir(path)
	if err != nil {
		s.skip(path, err)
		return nil
	}
	s.examined += len(names)
	if s.Depth > 0 && len(parents) >= s.Depth {
		return nil
	}
	var plain, folders []string
	for _, name := range names {
		if s.call.IsDir(pypath.Join(path, name)) {
			folders = append(folders, name)
		} else {
			plain = append(plain, name)
		}
	}
	for _, name := range append(plain, folders...) {
		if err := s.consider(filepath.Clean(pypath.Join(path, name)), name); err != nil {
			return err
		}
	}
	if !s.Recurse {
		return nil
	}
	for _, name := range folders {
		if state, _ := s.call.Lstat(pypath.Join(path, name)); s.Follow || !state.IsLink() {
			if err := s.folder(pypath.Join(path, name), append(parents, own.ID)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) consider(path, name string) error {
	if wanted, err := s.wantsName(name); !wanted {
		return err
	}
	state, err := s.call.Lstat(path)
	if err != nil {
		s.skip(path, err)
	}
	if !state.Exists() || !s.wantsState(state) {
		return nil
	}
	if s.FileType == "file" && s.Contains != "" {
		if holds, err := s.holds(path); !holds {
			return err
		}
	}
	described := value.NewDict("pw_name", "", "gr_name", "")
	described.Update(Describe(s.call, path, state))
	if s.GetChecksum && state.IsRegular() {
		sum, err := Checksum(s.call, path, s.Algorithm)
		if err != nil {
			return err
		}
		described.Set("checksum", sum)
	}
	s.found.Append(described)
	if s.Limit != nil && s.found.Len() == *s.Limit {
		return errEnough
	}
	return nil
}

func (s *search) wantsName(name string) (wanted bool, err error) {
	matches := func(pattern string) bool {
		if !s.UseRegex {
			return fnmatch.Match(pattern, name)
		}
		var match *pyre.Match
		var compiled *pyre.Regexp
		compiled, err = s.patterns.Compile(pattern, 0)
		if err == nil {
			match, err = compiled.Match(name)
		}
		return match != nil || err != nil
	}
	if name[0] == '.' && !s.Hidden {
		return false, nil
	}
	included := len(s.Patterns) == 0 || slices.ContainsFunc(s.Patterns, matches)
	wanted = included && err == nil && !slices.ContainsFunc(s.Excludes, matches)
	return wanted, err
}

func (s *search) wantsState(state change.FileState) bool {
	stamp := state.Modified
	switch s.AgeStamp {
	case "atime":
		stamp = state.Accessed
	case "ctime":
		stamp = state.Changed
	}
	typeFits := s.FileType == "any" || s.FileType == string(state.Type)
	sizeFits := !state.IsRegular() || s.size(float64(state.Size))
	sharesBits := !s.ExactMode && state.Mode&s.mode != 0
	modeFits := s.Mode == nil || state.Mode == s.mode || sharesBits
	return typeFits && sizeFits && modeFits && s.age(time.Since(stamp).Seconds())
}
