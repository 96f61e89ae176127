// Package archive holds the modules that bring whole trees to a host.
package archive

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/fnmatch"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Synchronize]("ansible.posix.synchronize", "Copy a tree with rsync.").Reaching(module.Always(module.OwnConnection)).WithHiddenEffects(),
		module.Declare[Unarchive]("ansible.builtin.unarchive", "Unpack a tar or zip archive on a host.").Downloading().Drifting(module.DriftsWithURL("src")).
			Calling("unarchive", "stat").WithActionPath("dest"),
	}
}

// Unarchive has tar or unzip unpack an archive aside, and then brings over what differs. So a
// broken archive changes nothing, and a plan sees each file.
type Unarchive struct {
	Src           string   `arg:"src,required,path" doc:"The archive; with remote_src, also a URL."`
	Dest          string   `arg:"dest,required,path" doc:"The folder to unpack in, which must exist."`
	RemoteSrc     bool     `arg:"remote_src" default:"false" doc:"Find src on the host."`
	Copy          bool     `arg:"copy" default:"true" doc:"The older opposite of remote_src."`
	Decrypt       bool     `arg:"decrypt" default:"true" doc:"Open an archive that is a vault."`
	Creates       string   `arg:"creates,path" doc:"Do nothing if this path exists."`
	Include       []string `arg:"include" default:"" doc:"Unpack only these members."`
	Exclude       []string `arg:"exclude" default:"" doc:"Leave out these members."`
	ExtraOpts     []string `arg:"extra_opts" default:"" doc:"More arguments for tar or unzip."`
	KeepNewer     bool     `arg:"keep_newer" default:"false" doc:"Leave files that are newer than the archive's."`
	ListFiles     bool     `arg:"list_files" default:"false" doc:"Return the members' names as files."`
	ValidateCerts bool     `arg:"validate_certs" default:"true" doc:"Check the certificate of a URL's server."`
	BufferSize    int      `arg:"io_buffer_size" default:"65536" doc:"Has no effect."`
	system.Attributes
}

// Rules says which options go together.
func (Unarchive) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"include", "exclude"}, {"copy", "remote_src"}}}
}

const zipHandler = "ZipArchive"

// Run implements module.Module.
func (m Unarchive) Run(c *module.Call) (any, error) {
	if m.Creates != "" && c.Exists(m.Creates) {
		return value.NewDict("skipped", true, "msg", fmt.Sprintf("skipped, since %s exists", m.Creates)), nil
	}
	if !c.IsDir(m.Dest) {
		return nil, system.Missing("dest '%s' must be an existing dir", m.Dest)
	}
	archive, err := m.obtain(c)
	if err != nil {
		return nil, err
	}
	handler, err := handlerOf(c, archive)
	if err != nil {
		return nil, err
	} else if handler != zipHandler && c.CheckMode() {
		const message = "remote module (ansible.legacy.unarchive) does not support check mode when using gtar"
		return value.NewDict("skipped", true, "msg", message), nil
	}
	result := value.NewDict("handler", handler, "dest", m.Dest, "src", m.Src)
	switch {
	case handler == zipHandler && m.has(":d"), handler != zipHandler && m.has("PC", "absolute-names", "directory", "to-command"):
		return nil, errors.New("extra_opts must not make the archive unpack anywhere but in dest")
	case handler != zipHandler && m.needsDest():
		return result, m.untarInPlace(c, archive, result)
	}
	stage, err := c.ScratchFolder("unpacked")
	if err != nil {
		return nil, err
	}
	unpack := m.untar
	if handler == zipHandler {
		unpack = m.unzip
	}
	members, output, err := unpack(c, archive, stage)
	if err != nil {
		return nil, fmt.Errorf("failed to unpack %s to %s: %w", m.Src, m.Dest, err)
	}
	if m.ListFiles {
		result.Set("files", value.ListOf(members))
	}
	merge := newMerge(m, c, stage, members, handler == zipHandler)
	if err = merge.run(); err == nil && merge.passedOver && handler != zipHandler {
		result.Set("changed", true) // as Ansible has it, though tar then keeps the file
	}
	if changed := c.Changed() || result.Is("changed"); changed && !c.CheckMode() {
		result.Set("extract_results", value.NewDict("rc", 0, "out", output.Stdout, "err", output.Stderr))
	}
	return result, err
}

// obtain returns the path of a real file that holds the archive.
func (m Unarchive) obtain(c *module.Call) (path string, err error) {
	var source io.ReadCloser
	switch state, _ := c.Stat(m.Src); {
	case len(c.Files) == 1:
		source, err = module.ContentOf(c.Files[0]).Open()
	case !m.RemoteSrc && m.Copy:
		return "", module.Failf("Could not find or access '%s' on the controller; set remote_src if it is on the host", m.Src)
	case !state.Exists() && strings.Contains(m.Src, "://"):
		return web.Save(c, m.Src, m.ValidateCerts)
	case !state.IsRegular():
		return "", system.Missing("Source '%s' does not exist, or is not a file", m.Src)
	case state.ContentAt != "" && !state.HasContent:
		return filepath.Abs(state.ContentAt)
	default:
		source, err = c.Open(m.Src)
	}
	if err != nil {
		return "", err
	}
	defer source.Close()
	return c.ScratchFile("archive", 0o600, source)
}

// handlerOf returns Ansible's name for the kind of an archive.
func handlerOf(c *module.Call, archive string) (string, error) {
	file, err := c.Open(archive)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	if len(start) == 0 {
		return "", cmp.Or(err, errors.New("the archive is empty"))
	}
	for magic, handler := range map[string]string{
		"PK\x03\x04": zipHandler, "PK\x05\x06": zipHandler, "\x1f\x8b": "TgzArchive", "BZh": "TarBzipArchive",
		"\xfd7zXZ": "TarXzArchive", "\x28\xb5\x2f\xfd": "TarZstdArchive",
	} {
		if strings.HasPrefix(string(start), magic) {
			return handler, nil
		}
	}
	return "TarArchive", nil
}

// has reports whether extra_opts has one of these letters, or of these long options.
func (m Unarchive) has(letters string, names ...string) bool {
	return slices.ContainsFunc(m.ExtraOpts, func(option string) bool {
		if long, ok := strings.CutPrefix(option, "--"); ok {
			name, _, _ := strings.Cut(long, "=")
			return slices.Contains(names, name)
		}
		return strings.HasPrefix(option, "-") && strings.ContainsAny(option[1:min(len(option), 4)], letters)
	})
}

func tarProgram(c *module.Call) string {
	if c.HasProgram("gtar") {
		return "gtar"
	}
	return "tar"
}

// tar returns a function that makes the command for one of tar's operations.
func (m Unarchive) tar(c *module.Call, archive, folder string) func(operation string) system.Command {
	program := tarProgram(c)
	args := []string{"-f", archive, "-C", folder}
	if isBusyBox(c, program) {
		args = append(args, decompression(c, archive)...)
	} else {
		args = append(args, "--force-local", "--show-transformed-names", "--quoting-style=escape")
		for _, pattern := range m.Exclude {
			args = append(args, "--exclude="+strings.TrimRight(pattern, "/"))
		}
	}
	args = append(args, m.ExtraOpts...)
	return func(operation string) system.Command {
		return c.Tool(program, slices.Concat([]string{operation}, args, m.Include)...)
	}
}

func (m Unarchive) untar(c *module.Call, archive, stage string) (members []string, output system.Output, err error) {
	tar := m.tar(c, archive, stage)
	var listed system.Output
	listing := make(chan error)
	go func() {
		var err error
		listed, err = c.MustQuery(tar("-t"))
		listing <- err
	}()
	output, err = c.MustQuery(tar("-x"))
	if err := cmp.Or(<-listing, err); err != nil {
		return nil, output, err
	}
	return m.members(c, listed.Stdout), output, nil
}

// members reads tar's listing.
func (m Unarchive) members(c *module.Call, listing string) (names []string) {
	busyBox := isBusyBox(c, tarProgram(c))
	for line := range strings.Lines(listing) {
		name := strings.TrimSuffix(line, "\n")
		if busyBox && m.excludes(name) {
			continue
		}
		if busyBox {
			name = m.stripComponents(name)
		} else if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(name, `"`, `\"`) + `"`); err == nil {
			name = plain
		}
		names = append(names, strings.TrimLeft(name, "/"))
	}
	return names
}

func (m Unarchive) unzip(c *module.Call, archive, stage string) (members []string, output system.Output, err error) {
	if _, err := c.FindProgram("unzip"); err != nil {
		return nil, output, err
	}
	// -f and -u would look at the empty stage instead of dest.
	options := slices.DeleteFunc(slices.Clone(m.ExtraOpts), func(option string) bool { return option == "-u" || option == "-f" })
	args := slices.Concat([]string{"unzip", "-o", "-q"}, options, []string{archive}, m.Include)
	if len(m.Exclude) > 0 {
		args = slices.Concat(args, []string{"-x"}, m.Exclude)
	}
	utf8 := []string{"LC_ALL=C.UTF-8"}
	output, err = c.MustQuery(system.Command{Args: append(args, "-d", stage), Env: utf8})
	if err != nil {
		return nil, output, err
	}
	index, err := zip.OpenReader(archive)
	if err != nil {
		return nil, output, err
	}
	defer index.Close()
	for _, file := range index.File {
		name := file.Name
		matches := func(pattern string) bool { return fnmatch.Match(pattern, name) }
		included := len(m.Include) == 0 || slices.ContainsFunc(m.Include, matches)
		if included && !slices.ContainsFunc(m.Exclude, matches) {
			members = append(members, name)
		}
	}
	return members, output, err
}
