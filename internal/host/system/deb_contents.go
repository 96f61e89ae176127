package system

import (
	"archive/tar"
	"cmp"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/shtrace"
)

// A plan looks into the archives of the packages that it would install, so that later tasks find
// their folders, settings, programs, accounts and units, and what their scripts are sure to make. All
// this is recorded as incidental: the summary shows the package. What else the scripts name stays unknown.

const (
	maxArchives    = 64 << 20 // fetched for one task, smallest first
	maxBroughtText = 256 << 10
)

// An installation is the new packages of one transaction.
type installation struct {
	sys      *System
	policy   *int
	packages []*newPackage
	unread   bool     // an archive could not be fetched or read
	folders  []string // that it makes
	// doubted has the paths, accounts and units that a package may leave otherwise than is recorded.
	doubted  map[string]*newPackage
	unseenIn *newPackage // the last that runsUnseen

	// These say what the scripts do to units. One is handled if they may do more than enable and start it.
	enabled          map[string]shtrace.Truth
	started, handled map[string]bool
}

type newPackage struct {
	name, archive     string
	preinst, postinst string
	units             []broughtUnit
	services          []string // that have init scripts
	runsUnseen        bool     // its scripts run a program or a function that the host does not have yet
	setsUmask         bool
}

// foreseeContents records what new packages bring, in dpkg's order, which apt's simulation has told.
func (s *System) foreseeContents(versions map[string]string, transaction AptTransaction, simulation string) {
	archives := s.fetchArchives(versions)
	for _, arg := range transaction.Args {
		if filepath.IsAbs(arg) && strings.HasSuffix(arg, ".deb") {
			archives = append(archives, arg)
		}
	}
	in := &installation{
		sys: s, policy: transaction.PolicyRC, doubted: map[string]*newPackage{},
		enabled: map[string]shtrace.Truth{}, started: map[string]bool{}, handled: map[string]bool{},
	}
	for _, archive := range archives {
		if pkg := (&newPackage{archive: archive}); s.readArchive(archive, "--ctrl-tarfile", pkg.readControl) == nil {
			in.packages = append(in.packages, pkg)
		}
	}
	in.unread = len(in.packages) < len(versions)
	turn := func(pkg *newPackage) int { return strings.Index(simulation, "\nConf "+pkg.name+" ") }
	slices.SortStableFunc(in.packages, func(a, b *newPackage) int { return cmp.Compare(turn(a), turn(b)) })
	in.install()
}

func (in *installation) install() {
	for _, pkg := range in.packages {
		script := maintainerScript{in, pkg}
		script.follow(pkg.preinst, "install")
		if in.sys.readArchive(pkg.archive, "--fsys-tarfile", script.unpack) != nil {
			in.unread = true
		}
	}
	for _, pkg := range in.packages {
		maintainerScript{in, pkg}.follow(pkg.postinst, "configure", "")
	}
	for _, pkg := range in.packages {
		for _, name := range pkg.services {
			in.doubted[unitMention(name)] = pkg
		}
	}
	for _, pkg := range in.packages {
		for _, unit := range pkg.units {
			maintainerScript{in, pkg}.recordUnit(unit)
		}
	}
	in.recordDoubts()
}

func (in *installation) record(c change.Change) {
	c.Incidental = true
	in.sys.Record(c)
}

func (p *newPackage) readControl(header *tar.Header, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, maxBroughtText))
	switch path.Base(header.Name) {
	case "control":
		for fields := range Paragraphs(string(data)) {
			p.name = fields["Package"]
		}
	case "preinst":
		p.preinst = string(data)
	case "postinst":
		p.postinst = string(data)
	}
	return err
}

func (s *System) fetchArchives(versions map[string]string) (paths []string) {
	folder, err := s.ScratchFolder("archives")
	if err != nil || len(versions) == 0 {
		return nil
	}
	var wanted []string
	for name, version := range versions {
		wanted = append(wanted, name+"="+version)
	}
	slices.Sort(wanted)
	shown, _ := s.Query(s.AptQuery("apt-cache", append([]string{"show", "--"}, wanted...)...))
	sizes := map[string]int{}
	for fields := range Paragraphs(shown.Stdout) {
		sizes[fields["Package"]+"="+fields["Version"]], _ = strconv.Atoi(fields["Size"])
	}
	slices.SortStableFunc(wanted, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	total := 0
	wanted = slices.DeleteFunc(wanted, func(spec string) bool {
		total += sizes[spec]
		return sizes[spec] == 0 || total > maxArchives
	})
	if len(wanted) == 0 {
		return nil
	}
	download := s.AptQuery("apt-get", append([]string{"-o", "APT::Sandbox::User=root", "-o", "Acquire::Retries=0", "download", "--"}, wanted...)...)
	download.Dir = folder
	download.Timeout = time.Minute
	_, _ = s.Query(download)
	paths, _ = filepath.Glob(folder + "/*.deb")
	return paths
}

// readArchive visits the members of one part of a package file.
func (s *System) readArchive(archive, part string, visit func(*tar.Header, io.Reader) error) error {
	reader, writer := io.Pipe()
	command := s.AptTool("dpkg-deb", part, archive)
	command.Stdout = writer
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := s.MustQuery(command)
		writer.CloseWithError(err)
	}()
	defer func() {
		_, _ = io.Copy(io.Discard, reader)
		<-ended
	}()
	members := tar.NewReader(reader)
	for {
		header, err := members.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(header, members); err != nil {
			return err
		}
	}
}

// inLibrary reports whether a path lies among the many files of a package that tasks seldom look at.
func inLibrary(name string) bool {
	return strings.HasPrefix(name, "/usr/") && strings.Count(name, "/") > 3
}

// unpack records a member of an archive, if it is of a sort that tasks look at.
func (m maintainerScript) unpack(header *tar.Header, content io.Reader) error {
	s, name := m.sys, path.Clean("/"+header.Name)
	isUnit := strings.HasSuffix(path.Dir(name), "/systemd/system")
	isAccounts := path.Base(path.Dir(name)) == "sysusers.d"
	isText := strings.HasPrefix(name, "/etc/") || isUnit || isAccounts || path.Base(path.Dir(name)) == "tmpfiles.d"
	if inLibrary(name) && !isText || s.Exists(name) || !s.IsDir(path.Dir(name)) {
		return nil
	}
	var state change.FileState
	switch header.Typeflag {
	case tar.TypeDir:
		state = s.newState(name, change.Directory, 0)
	case tar.TypeSymlink:
		state = s.newState(name, change.Symlink, 0)
		state.Target = header.Linkname
	case tar.TypeReg:
		state = s.newState(name, change.Regular, 0)
	default:
		return nil
	}
	state.Mode = uint32(header.Mode) & 0o7777
	state.UID, state.GID = header.Uid, header.Gid
	state.Size = header.Size
	if state.IsRegular() && isText && header.Size <= maxBroughtText {
		text, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		state.Content, state.HasContent, state.SHA1 = text, true, checksum(text)
	}
	m.record(s.fileChange(name, change.FileState{}, state))
	switch {
	case state.IsDir():
		m.folders = append(m.folders, s.realName(name))
	case isUnit && state.IsRegular():
		unit := broughtUnit{path.Base(name), name, string(state.Content)}
		m.pkg.units = append(m.pkg.units, unit)
		m.doubtFolders(unit)
	case isUnit:
		m.doubted[unitMention(path.Base(name))] = m.pkg
	case isAccounts:
		m.sysusers(string(state.Content))
	case path.Dir(name) == "/etc/init.d":
		m.pkg.services = append(m.pkg.services, path.Base(name))
	}
	return nil
}
