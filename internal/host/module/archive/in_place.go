package archive

import (
	"path/filepath"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// needsDest reports whether extra_opts ask of tar what copying from a stage would lose.
func (m Unarchive) needsDest() bool {
	return m.has("", "xattrs", "acls", "selinux", "recursive-unlink")
}

// untarInPlace has tar compare the archive with dest, and unpack it there if they differ. A plan
// sees that as one command, and not file by file.
func (m Unarchive) untarInPlace(c *module.Call, archive string, result *value.Dict) error {
	tar := m.tar(c, archive, m.Dest)
	listed, err := c.MustQuery(tar("-t"))
	if err != nil {
		return err
	}
	members := m.members(c, listed.Stdout)
	if m.ListFiles {
		result.Set("files", value.ListOf(members))
	}
	confined := merge{Unarchive: m, call: c, root: c.RealPath(m.Dest)}
	for _, member := range members {
		if err := confined.confine(filepath.Join(confined.root, filepath.Dir(filepath.Clean(member)))); err != nil {
			return err
		}
	}
	compared, err := c.Query(tar("-d"))
	if err != nil {
		return err
	}
	if m.differs(c, compared.Stdout+compared.Stderr) {
		command := tar("-x")
		if m.KeepNewer {
			command.Args = append(command.Args, "--keep-newer-files")
		}
		output, err := c.MustEffect(command)
		if err != nil || output.Simulated {
			return err
		}
		result.Set("extract_results", value.NewDict("rc", 0, "out", output.Stdout, "err", output.Stderr))
	}
	for _, member := range members {
		path := filepath.Join(confined.root, member)
		state, _ := c.Lstat(path)
		if !state.Exists() || path != confined.root && confined.confine(filepath.Dir(path)) != nil {
			continue // it lies behind a link that the archive itself has brought
		}
		if _, err := c.SetAttributes(path, m.Attributes); err != nil {
			return err
		}
	}
	return nil
}

// differs reads what tar --diff printed. It passes over the attributes that the task sets, or that we may not.
func (m Unarchive) differs(c *module.Call, report string) bool {
	isRoot := c.Identity().EffectiveUID == 0
	for line := range strings.Lines(report) {
		switch _, finding, _ := strings.Cut(strings.TrimSpace(line), ": "); finding {
		case "Mode differs":
			if m.Mode == nil {
				return true
			}
		case "Uid differs":
			if isRoot && m.Owner == "" {
				return true
			}
		case "Gid differs":
			if isRoot && m.Group == "" {
				return true
			}
		default:
			return true
		}
	}
	return false
}
