package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Facet is one part of a thing's state that counts as a change. Times and inode numbers do not.
type Facet struct {
	Name          string
	Before, After string
	// Opaque marks sides that only serve to be compared, such as digests.
	Opaque bool
}

// The facets that readers of changes ask for by name.
const (
	ExistsFacet   = "exists"
	ContentFacet  = "content"
	PasswordFacet = "password"
)

// String words how the facet changes.
func (f Facet) String() string {
	if f.Opaque {
		return f.Name
	}
	return fmt.Sprintf("%s %s → %s", f.Name, f.Before, f.After)
}

func facet(name string, before, after any) Facet {
	return Facet{Name: name, Before: fmt.Sprint(before), After: fmt.Sprint(after)}
}

func opaqueFacet(name string, before, after any) Facet {
	f := facet(name, before, after)
	f.Opaque = true
	return f
}

// Facets returns all the facets of the thing, in the order in which reports list them.
func (c Change) Facets() []Facet {
	switch c.Kind {
	case File:
		return fileFacets(c.File.Before, c.File.After)
	case User:
		return userFacets(c.User.Before, c.User.After)
	case Group:
		before, after := c.Group.Before, c.Group.After
		return []Facet{
			facet(ExistsFacet, before.Exists(), after.Exists()),
			facet("gid", before.GID, after.GID),
			facet("members", strings.Join(before.Members, ","), strings.Join(after.Members, ",")),
		}
	case Package:
		before, after := c.Package.Before, c.Package.After
		return []Facet{
			facet("version", cmp.Or(before.Version, "none"), cmp.Or(after.Version, "none")),
			facet("purged", !before.ConfigOnly, !after.ConfigOnly),
			facet("held", before.Held, after.Held),
		}
	case Unit:
		before, after := c.Unit.Before, c.Unit.After
		return []Facet{
			facet("masked", before.Masked, after.Masked),
			facet("enabled", before.Enabled, after.Enabled),
			facet("running", before.Active, after.Active),
		}
	case Setting:
		return []Facet{facet("value", c.Setting.Before, c.Setting.After)}
	case Crontab:
		return []Facet{opaqueFacet(ContentFacet, c.Crontab.Before, c.Crontab.After)}
	case Device:
		return []Facet{opaqueFacet(ContentFacet, c.Device.Before, c.Device.After)}
	case Effect:
	}
	return nil
}

func fileFacets(before, after FileState) []Facet {
	return []Facet{
		facet(ExistsFacet, before.Exists(), after.Exists()),
		opaqueFacet(ContentFacet, before.contentDigest(), after.contentDigest()),
		facet("type", before.Type, after.Type),
		facet("mode", fmt.Sprintf("%04o", before.Mode), fmt.Sprintf("%04o", after.Mode)),
		facet("owner", before.OwnerName(), after.OwnerName()),
		facet("group", before.GroupName(), after.GroupName()),
		facet("target", before.Target, after.Target),
		facet("label", before.Label, after.Label),
		facet("flags", before.Flags, after.Flags),
		opaqueFacet("extended attributes", before.Xattrs, after.Xattrs),
	}
}

func (f FileState) contentDigest() string {
	if !f.IsRegular() {
		return ""
	}
	return fmt.Sprint(f.SHA1, " ", f.Size)
}

func userFacets(before, after UserState) []Facet {
	ageing := func(u UserState) [4]int { return [4]int{u.MinAge, u.MaxAge, u.Warn, u.Inactive} }
	return []Facet{
		facet(ExistsFacet, before.Exists(), after.Exists()),
		facet("uid", before.UID, after.UID),
		facet("gid", before.GID, after.GID),
		facet("comment", before.Comment, after.Comment),
		facet("home", before.Home, after.Home),
		facet("shell", before.Shell, after.Shell),
		facet("groups", strings.Join(before.Groups, ","), strings.Join(after.Groups, ",")),
		facet("locked", before.Locked, after.Locked),
		facet("expiry", before.Expires, after.Expires),
		opaqueFacet(PasswordFacet, before.Password, after.Password),
		opaqueFacet("password ageing", ageing(before), ageing(after)),
	}
}

// Differences returns the facets that the change alters.
func (c Change) Differences() []Facet {
	return slices.DeleteFunc(c.Facets(), func(f Facet) bool { return f.Before == f.After })
}

// Alters reports whether the change alters the named facet.
func (c Change) Alters(name string) bool {
	return slices.ContainsFunc(c.Differences(), func(f Facet) bool { return f.Name == name })
}

// Exists reports whether the thing is there before the change, and after it. What cannot come or
// go, such as a setting, is always there.
func (c Change) Exists() (before, after bool) {
	switch c.Kind {
	case File:
		return c.File.Before.Exists(), c.File.After.Exists()
	case User:
		return c.User.Before.Exists(), c.User.After.Exists()
	case Group:
		return c.Group.Before.Exists(), c.Group.After.Exists()
	case Package:
		return c.Package.Before.Installed(), c.Package.After.Installed()
	case Unit, Setting, Crontab, Device, Effect:
	}
	return true, true
}

// Sides returns the thing's content before and after, where both are known and are text. They
// may be shown only if the change is not Withheld.
func (c Change) Sides() (before, after string, known bool) {
	switch c.Kind {
	case File:
		known = c.File.Before.hasText() && c.File.After.hasText()
		return string(c.File.Before.Content), string(c.File.After.Content), known
	case Crontab:
		return c.Crontab.Before, c.Crontab.After, true
	case Device:
		return c.Device.Before, c.Device.After, true
	case User, Group, Package, Unit, Setting, Effect:
	}
	return "", "", false
}

func (f FileState) hasText() bool {
	if !f.IsRegular() {
		return true // it holds nothing
	}
	return f.HasContent && !slices.Contains(f.Content, 0)
}
