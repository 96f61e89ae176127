package system

import (
	"archive/tar"
	"cmp"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/change"
)

// A plan looks into the archives of the packages that it would install, so that later tasks find
// their folders, settings, programs, accounts and units. All this is recorded as incidental: the
// summary shows the package. What a package's scripts do beyond that stays unknown.

const (
	maxArchives    = 64 << 20 // fetched for one task, smallest first
	maxBroughtText = 256 << 10
)

// foreseeContents records what new packages bring. Those that cannot be fetched or read bring nothing known.
func (s *System) foreseeContents(versions map[string]string, transaction AptTransaction) {
	archives := s.fetchArchives(versions)
	for _, arg := range transaction.Args {
		if filepath.IsAbs(arg) && strings.HasSuffix(arg, ".deb") {
			archives = append(archives, arg)
		}
	}
	for _, archive := range archives {
		var scripts packageScripts
		if s.readArchive(archive, "--ctrl-tarfile", scripts.read) != nil {
			continue
		}
		_ = s.readArchive(archive, "--fsys-tarfile", func(header *tar.Header, content io.Reader) error {
			return s.bring(header, content, &scripts)
		})
		s.foreseeScripts(&scripts, transaction.PolicyRC)
	}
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

// bring records a member of an archive, if it is of a sort that tasks look at.
func (s *System) bring(header *tar.Header, content io.Reader, scripts *packageScripts) error {
	name := path.Clean("/" + header.Name)
	isUnit := strings.HasSuffix(path.Dir(name), "/systemd/system")
	isAccounts := path.Base(path.Dir(name)) == "sysusers.d"
	isText := strings.HasPrefix(name, "/etc/") || isUnit || isAccounts
	inLibrary := strings.HasPrefix(name, "/usr/") && strings.Count(name, "/") > 3
	if inLibrary && !isText || s.Exists(name) || !s.IsDir(path.Dir(name)) {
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
	if isUnit && state.IsRegular() {
		scripts.units = append(scripts.units, broughtUnit{name, state})
		return nil
	}
	if path.Dir(name) == "/etc/init.d" {
		scripts.services = append(scripts.services, path.Base(name))
	}
	if isAccounts {
		scripts.readAccounts(string(state.Content))
	}
	s.recordBrought(name, state)
	return nil
}

func (s *System) recordBrought(path string, state change.FileState) {
	c := s.fileChange(path, change.FileState{}, state)
	c.Incidental = true
	s.Record(c)
}

// mayStart reports whether the host lets packages start a service.
func (s *System) mayStart(unit string, policy *int) bool {
	const program = "/usr/sbin/policy-rc.d"
	if policy != nil {
		return *policy != 101
	}
	if _, err := os.Stat(program); err != nil {
		return !s.Exists(program) // one that is still to be written is there to forbid
	}
	answer, _ := s.Query(Command{Args: []string{program, unit, "start"}})
	return answer.Code != 101
}
