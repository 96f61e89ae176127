package system

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// aptLists are package lists that a plan has fetched for itself, in place of the update that it
// has passed over. The host's own stay as they are.
type aptLists struct {
	caches   string // see linkedCaches
	tried    bool
	keeper   *System // whose scratch folder holds them
	settings string  // the file that points apt at them; empty if they could not be fetched
}

func (l *aptLists) close() {
	if l.keeper != nil {
		l.keeper.Close()
	}
}

// An update runs the host's hooks, which write outside the lists, and fetches more than a plan needs.
const privateAptSettings = `Dir::State::lists "%s";
Dir::Cache::pkgcache "%[1]s.bin";
Dir::Cache::srcpkgcache "";
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::Retries "0";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Update::Post-Invoke-Stats;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::Contents-deb;
#clear Acquire::IndexTargets::deb::CNF;
`

func configuresApt(path string) bool {
	return strings.HasPrefix(path, "/etc/apt/") || strings.HasPrefix(path, "/usr/share/keyrings/")
}

func (s *System) updateIsPending() bool {
	return s.pending != nil && s.pending.aptUpdated && !s.CheckMode()
}

const aptCache = "/var/cache/apt/pkgcache.bin"

// aroundStaleCache returns the options that keep apt from a cache that it would wrongly trust. It knows
// dpkg's status by size and second alone, and tasks here follow each other within a second.
func (s *System) aroundStaleCache() []string {
	cache, cacheErr := os.Stat(aptCache)
	status, statusErr := os.Stat(dpkgStatus)
	if cacheErr != nil || statusErr != nil {
		return nil
	}
	if status.ModTime().Unix() != cache.ModTime().Unix() || status.ModTime().Before(cache.ModTime()) {
		return nil
	}
	return []string{"-o", "Dir::Cache::pkgcache="}
}

// AptQuery returns a command of apt-get or apt-cache that only reads, from the lists as the run will
// have them. It makes no cache file where the host keeps none, and in a plan renews none.
func (s *System) AptQuery(program string, args ...string) Command {
	options := s.aroundStaleCache()
	if settings := s.privateLists(); settings != "" {
		options = []string{"-c", settings}
	} else if !s.Exists(aptCache) {
		options = []string{"-o", "Dir::Cache::pkgcache=", "-o", "Dir::Cache::srcpkgcache="}
	} else if folder := s.linkedCaches(); folder != "" {
		linked := []string{"-o", "Dir::Cache::pkgcache=" + folder + "/pkgcache.bin", "-o", "Dir::Cache::srcpkgcache=" + folder + "/srcpkgcache.bin"}
		options = append(linked, options...)
	}
	return s.AptTool(program, append(options, args...)...)
}

// linkedCaches returns, in a plan, a folder with links to apt's caches. If those are outdated, apt replaces the links.
func (s *System) linkedCaches() string {
	if s.pending == nil || !s.options.Record || s.CheckMode() {
		return ""
	}
	lists := &s.pending.lists
	if lists.caches == "" {
		folder, err := s.listKeeper().ScratchFolder("caches")
		if err != nil {
			return ""
		}
		for _, name := range []string{"pkgcache.bin", "srcpkgcache.bin"} {
			_ = os.Symlink(filepath.Join(filepath.Dir(aptCache), name), filepath.Join(folder, name)) // without it, apt makes its own
		}
		lists.caches = folder
	}
	return lists.caches
}

func (s *System) listKeeper() *System {
	lists := &s.pending.lists
	if lists.keeper == nil {
		lists.keeper = New(context.WithoutCancel(s.ctx), Options{Cache: s.options.Cache})
	}
	return lists.keeper
}

// privateLists fetches the lists when a plan first needs them, and returns the settings that use them, or "".
func (s *System) privateLists() string {
	if !s.updateIsPending() {
		return ""
	}
	lists := &s.pending.lists
	if !lists.tried {
		lists.tried = true
		lists.settings, _ = s.fetchLists(s.listKeeper()) // without them, what depends on them is unknown
	}
	return lists.settings
}

func (s *System) fetchLists(keeper *System) (settings string, err error) {
	folder, err := keeper.ScratchFolder("lists")
	if err != nil {
		return "", err
	}
	settings, err = keeper.ScratchFile("apt.conf", 0o600, strings.NewReader(fmt.Sprintf(privateAptSettings, folder)))
	err = cmp.Or(err, os.Mkdir(folder+"/partial", 0o700))
	for _, pattern := range []string{"*Release*", "*_Packages*"} { // so that only what is new is fetched
		known, _ := filepath.Glob("/var/lib/apt/lists/" + pattern)
		for _, path := range known {
			err = cmp.Or(err, copyWithTime(path, filepath.Join(folder, filepath.Base(path))))
		}
	}
	if err != nil {
		return "", err
	}
	update := s.AptTool("apt-get", "-c", settings, "update")
	update.Timeout = 2 * time.Minute
	if _, err := s.MustQuery(update); err != nil {
		return "", err
	}
	return settings, nil
}

func copyWithTime(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// StaleAptLists returns the Name of the pending update if the run will have other lists than a plan
// can see, or else "". They could not be fetched, or the plan changes their sources.
func (s *System) StaleAptLists() string {
	if !s.updateIsPending() || !s.pending.aptAltered && s.privateLists() != "" {
		return ""
	}
	return aptUpdate
}

// UnlessAptUpdates makes a failure of apt unknown if the lists are stale, since what apt lacks now
// it may have by then.
func (s *System) UnlessAptUpdates(err error) error {
	if s.StaleAptLists() == "" {
		return err
	}
	return fmt.Errorf("%w: %w", err, UnknownAfter{aptUpdate})
}
