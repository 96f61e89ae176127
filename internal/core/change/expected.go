package change

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Any stands in place of a digest that a plan does not know, or that differs on every run.
const Any = "*"

// An Expected is a change as a saved plan holds it: in digests, which serve only for comparing.
type Expected struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Alters names the facets that differ. Before is one digest of how they were found.
	Alters []string `json:"alters,omitempty"`
	Before string   `json:"before,omitempty"`
	// Holds and HoldsContent are the listing of a folder that is removed.
	Holds        string `json:"holds,omitempty"`
	HoldsContent string `json:"holds_content,omitempty"`
	// Sends has each command for a device.
	Sends []string `json:"sends,omitempty"`
	// Replaces is the host's own content that the change overwrites or removes, if it does.
	Replaces string `json:"replaces,omitempty"`
	// After has every facet, as the change leaves it.
	After map[string]string `json:"after,omitempty"`
}

// Digest returns a stand-in for texts, which is of no use with another salt.
func Digest(salt string, texts ...string) string {
	sum := hmac.New(sha256.New, []byte(salt))
	fmt.Fprintf(sum, "%q", texts)
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// Expect returns the digests of a change.
func Expect(c Change, salt string) Expected {
	e := Expected{Kind: c.Kind, Name: Digest(salt, c.Name), After: map[string]string{}}
	found := []string{fmt.Sprint(c.Holds)}
	for _, f := range c.Facets() {
		e.After[f.Name] = Digest(salt, c.Name, f.Name, f.After)
		if c.Kind == File { // so that a file whose name varies can still be compared
			e.After[f.Name] = Digest(salt, f.Name, f.After)
		}
		if c.leavesOpen(f) {
			e.After[f.Name] = Any
		}
		if f.Before == f.After {
			continue
		}
		e.Alters = append(e.Alters, f.Name)
		found = append(found, f.Name, f.Before)
		if f.Name == ContentFacet && c.Kind == File && c.File.Before.IsRegular() && !c.File.Before.IsPending() {
			e.Replaces = Digest(salt, f.Before)
		}
	}
	if c.Holds > 0 {
		e.Holds = Digest(salt, fmt.Sprint(c.Listing.Names))
		e.HoldsContent = Digest(salt, fmt.Sprint(c.Listing.Content))
	}
	if c.Kind == Device {
		found = c.Device.Commands
		for _, command := range c.Device.Commands {
			e.Sends = append(e.Sends, Digest(salt, command))
		}
	}
	e.Before = Digest(salt, found...)
	return e
}

// leavesOpen reports whether a facet is for the host to choose, or is content that has not been fetched.
func (c Change) leavesOpen(f Facet) bool {
	if c.Kind == File {
		return f.Name == ContentFacet && c.File.After.IsRegular() && c.File.After.SHA1 == ""
	}
	isID := f.Name == "uid" || f.Name == "gid"
	return isID && f.After == "-1"
}

func fits(expected, actual string) bool { return expected == Any || expected == actual }

// Concerns reports whether another change is to the same thing.
func (e Expected) Concerns(actual Expected) bool {
	return e.Kind == actual.Kind && fits(e.Name, actual.Name)
}

// Allows reports whether another change leaves what it alters as this one would, and overwrites nothing else.
func (e Expected) Allows(actual Expected) bool {
	overwritesOther := e.Replaces != "" && actual.Replaces != "" && !fits(e.Replaces, actual.Replaces)
	if !e.Concerns(actual) || overwritesOther {
		return false
	}
	return !slices.ContainsFunc(actual.Alters, func(facet string) bool { return !fits(e.After[facet], actual.After[facet]) })
}

// StartsAlike reports whether another change finds the thing as this one did.
func (e Expected) StartsAlike(actual Expected) bool {
	holdsAlike := fits(cmp.Or(e.Holds, Any), actual.Holds) && fits(cmp.Or(e.HoldsContent, Any), actual.HoldsContent)
	return holdsAlike && fits(e.Before, actual.Before)
}

// AllowsSending reports whether commands are among those for a device, in their order.
func (e Expected) AllowsSending(commands []string, salt string) bool {
	left := e.Sends
	for _, command := range commands {
		digest := Digest(salt, command)
		at := slices.IndexFunc(left, func(planned string) bool { return fits(planned, digest) })
		if at < 0 {
			return false
		}
		left = left[at+1:]
	}
	return true
}

// Widen puts Any wherever the same change came out otherwise in another run. It returns the names of
// those facets, with "name" for the thing's name.
func (e *Expected) Widen(again Expected) (varying []string) {
	if e.Name != again.Name {
		e.Name = Any
		varying = append(varying, "name")
	}
	if e.Before != again.Before {
		e.Before = Any
	}
	if e.Holds != again.Holds {
		e.Holds = Any
	}
	if e.HoldsContent != again.HoldsContent {
		e.HoldsContent = Any
	}
	for i, digest := range e.Sends {
		if !slices.Contains(again.Sends, digest) {
			e.Sends[i] = Any
			varying = []string{ContentFacet}
		}
	}
	if e.Replaces != again.Replaces {
		e.Replaces = Any
	}
	for facet, digest := range e.After {
		if digest != again.After[facet] {
			e.After[facet] = Any
			varying = append(varying, facet)
		}
	}
	slices.Sort(varying)
	return varying
}
