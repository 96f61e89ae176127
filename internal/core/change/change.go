// Package change is the record of what a module did, or would do, to a host. It is plain data,
// shared by the agent, which makes it, and by plan and verify, which read it.
package change

import (
	"cmp"
	"math"
	"strconv"
	"time"
)

// A Kind is the sort of thing that changed.
type Kind string

// The kinds of change. An Effect is work whose outcome cannot be declared, such as a command.
const (
	File    Kind = "file"
	User    Kind = "user"
	Group   Kind = "group"
	Crontab Kind = "crontab"
	Package Kind = "package"
	Unit    Kind = "unit"
	Setting Kind = "setting" // what only a tool can set: "hostname", "mount /srv", "sysctl vm.swappiness"
	Device  Kind = "device"
	Effect  Kind = "effect"
)

// A Change is one step from a state before to a state after. Of the steps, only the one that
// Kind names is set, and none for an Effect.
type Change struct {
	Kind Kind
	Name string // the path, account, package or unit; for an Effect, what was run
	Task string // left for the controller to fill in
	// Incidental marks housekeeping that does not make a task changed, such as a daemon reload.
	Incidental bool
	// Observed marks what was seen by watching the host, and not declared by a module.
	Observed bool
	// Aside says why an observed change is Incidental.
	Aside Aside
	// Public marks content that every user of the host may read, before and after.
	Public bool
	// Withheld marks content that has been replaced, line by line, with stand-ins that serve only for comparing.
	Withheld bool
	// Identity tells apart things whose Name has been redacted.
	Identity string
	// Unvalidated marks content whose validate command has not been run.
	Unvalidated bool
	// Unwritten marks content that a plan does not know.
	Unwritten bool
	// Refused marks what was not made, since a saved plan does not have it.
	Refused bool
	// Holds counts all that lay in a folder that is removed.
	Holds int
	// Listing stands for all that.
	Listing Listing
	// Mentions, of a pending effect, are the paths and accounts that it names, and so may alter.
	Mentions []string
	// Unbounded marks a pending command, which may alter anything else as well. Installs marks
	// pending work that may bring any file, account or package.
	Unbounded, Installs bool

	File    *Step[FileState]
	User    *Step[UserState]
	Group   *Step[GroupState]
	Crontab *Step[string] // a user's whole table
	Package *Step[PackageState]
	Unit    *Step[UnitState]
	Setting *Step[string]
	Device  *DeviceChange
}

// An Aside is a reason not to hold an observed change against the task that was running.
type Aside string

// The reasons.
const (
	Log         Aside = "log"
	Cache       Aside = "cache"
	Busy        Aside = "busy"        // files come and go in its folder by themselves
	Bookkeeping Aside = "bookkeeping" // only a tool's own header, index or last copy has changed
)

// WithoutContent returns the change with only the digests of a file's content.
func (c Change) WithoutContent() Change {
	if c.Kind == File && c.File != nil {
		c.File = new(*c.File)
		c.File.Before.DropContent()
		c.File.After.DropContent()
	}
	return c
}

// DropContent keeps only the digest of the content.
func (f *FileState) DropContent() { f.Content, f.HasContent = nil, false }

// A Step holds two states. The zero state is that of a thing that does not exist.
type Step[State any] struct{ Before, After State }

// A DeviceChange is what a task sends to a network device, with secrets masked.
type DeviceChange struct {
	Step[string] // the configuration, where it is watched
	Commands     []string
	Spellings    []Step[string] // lines as they were sent, and as the device shows them
}

// A FileType says what is at a path.
type FileType string

// The types of file.
const (
	Absent      FileType = ""
	Regular     FileType = "file"
	Directory   FileType = "directory"
	Symlink     FileType = "link"
	Socket      FileType = "socket"
	Pipe        FileType = "pipe"
	BlockDevice FileType = "block device"
	CharDevice  FileType = "character device"
)

// MaxContent is the size up to which a change carries a file's content.
const MaxContent = 1 << 20

// A FileID is the same for all hard links to a file. A pending file has one that is made up.
type FileID struct{ Device, Inode uint64 }

// PendingDevice is the device of files that only a plan has made.
const PendingDevice = math.MaxInt32

// A FileState is what is at a path. A folder that becomes Absent takes its contents along.
type FileState struct {
	Type         FileType
	ID           FileID
	Mode         uint32 // permissions, with the setuid, setgid and sticky bits
	UID, GID     int
	Owner, Group string // set in a Change, where the ids have names
	Size         int64
	Links        int
	Target       string // of a symbolic link
	Label        string // SELinux context; set where a change concerns it
	Flags        string // chattr's letters; set where a change concerns them
	Xattrs       uint32 // a digest of its access lists and extended attributes; set where it is observed

	Accessed, Modified, Changed time.Time

	// These are set where a change writes or removes content, and on pending files.
	SHA1       string
	Content    []byte
	HasContent bool   // false when it was too large to keep
	ContentAt  string // a real file that holds the content of a pending one
}

// Exists reports whether anything is there.
func (f FileState) Exists() bool { return f.Type != Absent }

// IsPending reports whether only a plan has made it.
func (f FileState) IsPending() bool { return f.ID.Device == PendingDevice }

// IsUnwritten reports whether a plan has made it without knowing its content, or even its size.
func (f FileState) IsUnwritten() bool {
	return f.IsPending() && f.IsRegular() && f.Size == 0 && f.SHA1 == "" && !f.HasContent
}

// IsDir reports whether it is a folder.
func (f FileState) IsDir() bool { return f.Type == Directory }

// IsLink reports whether it is a symbolic link.
func (f FileState) IsLink() bool { return f.Type == Symlink }

// IsRegular reports whether it is a plain file.
func (f FileState) IsRegular() bool { return f.Type == Regular }

// OwnerName is the owner's name, or else its number.
func (f FileState) OwnerName() string { return cmp.Or(f.Owner, strconv.Itoa(f.UID)) }

// GroupName is the group's name, or else its number.
func (f FileState) GroupName() string { return cmp.Or(f.Group, strconv.Itoa(f.GID)) }

// IsPrivate reports whether its mode keeps some user from reading a file, or from entering a folder.
func (f FileState) IsPrivate() bool {
	const readable, enterable = 0o044, 0o011
	if f.IsDir() {
		return f.Mode&enterable != enterable
	}
	return f.IsRegular() && f.Mode&readable != readable
}

// A UserState is an account.
type UserState struct {
	Name                 string // empty when there is none
	UID, GID             int
	Comment, Home, Shell string
	Groups               []string // supplementary, sorted

	Password string // a digest of the password hash, never the hash
	Locked   bool
	// These count days, as in the shadow file, and are -1 when not set.
	Expires, MinAge, MaxAge, Warn, Inactive int
}

// Exists reports whether there is such a user.
func (u UserState) Exists() bool { return u.Name != "" }

// A GroupState is a group.
type GroupState struct {
	Name    string // empty when there is none
	GID     int
	Members []string
}

// Exists reports whether there is such a group.
func (g GroupState) Exists() bool { return g.Name != "" }

// A PackageState is what a package manager has of a package.
type PackageState struct {
	Version    string // empty when it is not installed
	ConfigOnly bool   // removed, but not purged
	Held       bool
}

// Installed reports whether the package's files are there.
func (p PackageState) Installed() bool { return p.Version != "" && !p.ConfigOnly }

// A UnitState is a service or another systemd unit.
type UnitState struct {
	Scope                   string // system, user or global
	Active, Enabled, Masked bool
	Bounced                 string // in After: "restart" or "reload", if that is what was done
}
