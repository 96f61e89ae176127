package system

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// Every change passes Admit just before it is made or simulated, in the same form either way. So
// what a plan or a rehearsal has noted there is what a later run can be held to.

// ErrOutsidePlan means that a change was not made, since the saved plan does not have it.
var ErrOutsidePlan = errors.New("outside the plan")

// held is the part of a System that serves a saved plan.
type held struct {
	intents []change.Change
	refused *change.Change
	allowed map[string][]change.Expected // by the digest of the name
	backsUp bool                         // a backup goes with the write that has just been admitted
}

// Intents returns the changes that the request has set out to make, without their content.
func (s *System) Intents() []change.Change { return s.held.intents }

// Refused returns the change that was outside the plan, or nil. None has been made after it.
func (s *System) Refused() *change.Change { return s.held.refused }

// Held reports whether changes must be known before they are made.
func (s *System) Held() bool { return s.options.Hold != nil }

// Admit returns ErrOutsidePlan unless all of the changes may be made. A module calls it only where a
// tool makes changes that it records afterwards.
func (s *System) Admit(changes ...change.Change) error {
	if !s.Held() {
		return nil
	}
	for _, c := range changes {
		switch {
		case s.held.refused != nil:
		case c.Incidental:
		case s.options.Hold.Noting:
			s.held.intents = append(s.held.intents, c.WithoutContent())
		case !s.allows(c):
			c.Refused = true
			s.held.refused = &c
		}
	}
	if s.held.refused != nil {
		return ErrOutsidePlan
	}
	return nil
}

func (s *System) allows(c change.Change) bool {
	if s.options.Hold.Free {
		was, is := c.Exists()
		return is || !was
	}
	actual := change.Expect(c, s.options.Hold.Salt)
	if s.held.allowed == nil {
		s.held.allowed = map[string][]change.Expected{}
		for _, e := range s.options.Hold.Allowed {
			s.held.allowed[e.Name] = append(s.held.allowed[e.Name], e)
		}
	}
	candidates := slices.Concat(s.held.allowed[actual.Name], s.held.allowed[change.Any])
	return slices.ContainsFunc(candidates, func(e change.Expected) bool { return e.Allows(actual) })
}

func (s *System) admitFile(path string, before, after change.FileState, holds contents) error {
	if !s.Held() || s.held.backsUp {
		return nil
	}
	replaced := before.IsRegular() && before.ID != after.ID
	if replaced && before.SHA1 == "" { // too large for the record
		before.SHA1, _ = s.SHA1(path)
	}
	c := s.fileChange(path, before, after)
	c.Holds, c.Listing = holds.count, holds.listing
	if len(c.Differences()) == 0 && s.held.refused == nil { // times alone are no part of a plan
		return nil
	}
	return s.Admit(c)
}

// admitUser leaves open the id of a group that is itself still to be made.
func (s *System) admitUser(before, wanted change.UserState) error {
	if s.Held() && s.Simulated() && wanted.GID != before.GID {
		if _, pending := s.pending.groups[s.GroupName(wanted.GID)]; pending {
			wanted.GID = Choose
		}
	}
	return s.Admit(userChange(before, wanted))
}

// contents is all that lies in a folder.
type contents struct {
	count   int
	listing change.Listing
}

// maxListedContent is how much of a folder's content a saved plan reads. Files beyond it go by their size and time.
const maxListedContent = 64 << 20

func (s *System) filesUnder(folder string) (all contents) {
	var budget int64
	if s.Held() && s.options.Hold.Noting {
		budget = maxListedContent
	}
	folder = strings.TrimRight(folder, "/")
	_ = s.Walk(folder, func(path string, state change.FileState) error { // what cannot be read cannot be removed either
		all.count++
		version := state.Target + state.SHA1
		if version == "" && state.IsRegular() && state.ContentAt != "" {
			version = fmt.Sprint(state.Size, state.Modified.UnixNano())
			if state.Size < budget {
				budget -= state.Size
				version = cmp.Or(realChecksum(state.ContentAt), version)
			}
		}
		all.listing.Add(strings.TrimPrefix(path, folder), state.Type, version)
		return nil
	})
	return all
}

// realChecksum returns "" for a file that cannot be read.
func realChecksum(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return checksum(content)
}
