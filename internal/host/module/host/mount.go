package host

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Mount keeps a file system in fstab, and mounted.
type Mount struct {
	Path      string `arg:"path,required,path" alias:"name" doc:"The mount point."`
	State     string `arg:"state,required" choices:"absent,absent_from_fstab,mounted,present,unmounted,remounted,ephemeral" doc:"present and absent_from_fstab touch only fstab; unmounted, remounted and ephemeral only the mount."`
	Src       string `arg:"src,path" doc:"The device, or whatever else is mounted."`
	Type      string `arg:"fstype" doc:"The type of file system."`
	Options   string `arg:"opts" doc:"Its options."`
	HideOpts  bool   `arg:"opts_no_log" default:"false" doc:"Keep the options out of the result."`
	Dump      string `arg:"dump" default:"0" doc:"The fifth field of fstab."`
	PassNo    string `arg:"passno" default:"0" doc:"The sixth field of fstab."`
	Boot      bool   `arg:"boot" default:"true" doc:"Mount it at boot; otherwise noauto is added."`
	Fstab     string `arg:"fstab" doc:"The file, instead of /etc/fstab."`
	KeepFstab bool   `arg:"backup" default:"false" doc:"Keep the old fstab beside the new one."`
}

// Rules says which options go together.
func (Mount) Rules() (rules argspec.Rules) {
	for _, state := range []string{"mounted", "present", "ephemeral"} {
		rules.RequiredIf = append(rules.RequiredIf, argspec.RequiredIf{Option: "state", Is: state, Needs: []string{"src", "fstype"}})
	}
	return rules
}

// mountTask is one run of Mount.
type mountTask struct {
	Mount
	call   *module.Call
	backup string
}

// Run implements module.Module.
func (m Mount) Run(c *module.Call) (any, error) {
	if c.Uname().System != "Linux" {
		return module.Fallback("ansible.posix.mount")
	}
	if m.HideOpts {
		c.Secrets = append(c.Secrets, m.Options)
	}
	m.Options = cmp.Or(m.Options, "defaults")
	m.Fstab = cmp.Or(m.Fstab, "/etc/fstab")
	boot := "yes"
	if !m.Boot {
		boot = "no"
		m.Options += ",noauto" // even if it is there already, or an entry that Ansible wrote would change
	} else if slices.Contains(strings.Split(m.Options, ","), "noauto") {
		c.Warn("Ignore the 'boot' due to 'opts' contains 'noauto'.")
	}
	t := &mountTask{Mount: m, call: c}
	if err := t.run(); err != nil {
		return nil, err
	}
	result := value.NewDict("name", m.Path, "opts", m.Options, "dump", m.Dump, "passno", m.PassNo, "fstab", m.Fstab,
		"boot", boot, "backup_file", t.backup)
	if m.Src != "" {
		result.Set("src", m.Src)
	}
	if m.Type != "" {
		result.Set("fstype", m.Type)
	}
	return result, nil
}

func (t *mountTask) run() error {
	switch t.State {
	case "unmounted":
		return t.unmount()
	case "remounted":
		return t.remount()
	case "mounted", "ephemeral":
		return t.attach()
	}
	_, edited, err := t.editFstab()
	if err != nil || !edited || t.State != "absent" {
		return err
	}
	if err := t.unmount(); err != nil || !t.call.IsDir(t.Path) {
		return err
	}
	return t.call.RemoveEmptyDir(t.Path)
}

func (t *mountTask) attach() (err error) {
	var made []string
	for path := filepath.Clean(t.Path); !t.call.Exists(path); path = filepath.Dir(path) {
		made = append(made, path)
	}
	if made != nil {
		if _, err := t.call.MakeDirs(t.Path, system.Attributes{}); err != nil {
			return err
		}
	}
	before, edited := "", false
	if t.State == "mounted" {
		before, edited, err = t.editFstab()
		if err != nil {
			return err
		}
	}
	switch source := t.source(); {
	case source == "":
		err = t.mount()
	case t.bindsAnother(source, edited):
		// A mount on top would spread to the old source and hide its files, so that is left for a path in use.
		if t.unmount() != nil {
			t.call.Warn("%s could not be unmounted, so the new source goes over the old one.", t.Path)
		}
		err = t.mount()
	case t.State == "ephemeral" && !t.isSource(source):
		return errors.New("the mount point already has another source mounted on it; unmount that first")
	case t.State == "ephemeral" || edited:
		err = t.remount()
	}
	if err == nil {
		return nil
	}
	// An entry that does not mount could stop the next boot.
	if edited {
		_, undoErr := t.writeFstab(before, false)
		err = errors.Join(err, undoErr)
	}
	for _, path := range made {
		_ = t.call.RemoveEmptyDir(path)
	}
	return module.Failf("Error mounting %s: %w", t.Path, err)
}

func (t *mountTask) isSource(mounted string) bool {
	bound, _ := t.call.Stat(t.Src)
	point, _ := t.call.Stat(t.Path)
	isBound := bound.Exists() && bound.ID == point.ID
	return mounted == t.Src || mounted == t.call.RealPath(t.Src) || isBound
}

// bindsAnother reports whether the path shows a part of its own file system other than src.
// A remount would keep that.
func (t *mountTask) bindsAnother(mounted string, edited bool) bool {
	wanted, _ := t.call.Stat(t.Src)
	point, _ := t.call.Stat(t.Path)
	parent, _ := t.call.Stat(filepath.Dir(t.call.RealPath(t.Path)))
	isBind := point.ID.Device == parent.ID.Device && point.ID != parent.ID
	if !isBind || t.isSource(mounted) {
		return false
	}
	if edited || t.State == "ephemeral" {
		return true
	}
	// An unchanged entry's src may have been covered since it was bound, and then lies on another device.
	canBind := wanted.IsDir() || wanted.IsRegular()
	return canBind && wanted.ID.Device == point.ID.Device
}

// entryFields splits a line of fstab. A # inside a text field, as in sshfs#host:, starts no comment.
func entryFields(line string) []string {
	const textFields = 4
	fields := strings.Fields(line)
	for i, field := range fields {
		if field[0] == '#' {
			return fields[:i]
		}
		if number, _, commented := strings.Cut(field, "#"); commented && i >= textFields {
			return append(fields[:i], number)
		}
	}
	return fields
}

// writeFstab writes in place where the file cannot be replaced, as when it is a mount point.
func (t *mountTask) writeFstab(text string, backup bool) (backupFile string, err error) {
	options := system.WriteOptions{Backup: backup, Attributes: system.Attributes{UnsafeWrites: true}}
	written, err := t.call.WriteFile(t.call.RealPath(t.Fstab), system.Bytes([]byte(text)), options)
	return written.Backup, err
}

func escapeField(text string) string {
	return strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`).Replace(text)
}

func (t *mountTask) editFstab() (before string, edited bool, err error) {
	before, _, err = t.call.ReadAsLines(t.Fstab)
	if err != nil {
		return "", false, err
	}
	wanted := []string{t.Src, t.Path, t.Type, t.Options, t.Dump, t.PassNo}
	for i, field := range wanted {
		wanted[i] = escapeField(field)
	}
	keep := t.State == "present" || t.State == "mounted"
	found := false
	var after strings.Builder
	for line := range strings.Lines(before) {
		fields := entryFields(line)
		ours := len(fields) >= 4 && len(fields) <= 6 && fields[1] == wanted[1]
		// Swap areas share the mount point none, and differ by source.
		if ours && t.Src != "" && fields[1] == "none" && fields[2] == "swap" {
			ours = fields[0] == wanted[0]
		}
		found = found || ours
		switch {
		case !ours, keep && slices.Equal(fields, wanted):
			after.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		case keep:
			after.WriteString(strings.Join(wanted, " ") + "\n")
			fallthrough
		default:
			edited = true
		}
	}
	if keep && !found {
		after.WriteString(strings.Join(wanted, " ") + "\n")
	} else if !edited {
		return before, false, nil
	}
	if _, err := t.call.MakeDirs(filepath.Dir(t.Fstab), system.Attributes{}); err != nil {
		return before, false, err
	}
	t.backup, err = t.writeFstab(after.String(), t.KeepFstab)
	return before, true, err
}

func (t *mountTask) settingName() string { return "mount " + t.call.RealPath(t.Path) }

// source returns what is mounted on the path, or "".
func (t *mountTask) source() (source string) {
	unescape := strings.NewReplacer(`\134`, `\`, `\040`, " ", `\011`, "\t", `\012`, "\n").Replace
	point := t.call.RealPath(t.Path)
	for line := range strings.Lines(t.call.ReadText("/proc/self/mounts")) {
		if fields := strings.Split(line, " "); len(fields) > 1 && unescape(fields[1]) == point {
			source = cmp.Or(unescape(fields[0]), "none")
		}
	}
	return t.call.Setting(t.settingName(), source)
}

func (t *mountTask) perform(after, program string, args ...string) error {
	_, err := t.call.Perform(t.call.Tool(program, args...), system.SettingChange(t.settingName(), t.source(), after))
	return err
}

func (t *mountTask) operands() []string {
	switch {
	case t.State == "ephemeral":
		return []string{"-t", t.Type, "-o", t.Options, "--", t.Src, t.Path}
	case t.Fstab != "/etc/fstab" && t.call.Exists(t.Fstab):
		return []string{"-T", t.Fstab, "--", t.Path}
	}
	return []string{"--", t.Path}
}

func (t *mountTask) mount() error { return t.perform(cmp.Or(t.Src, "none"), "mount", t.operands()...) }

func (t *mountTask) unmount() error {
	if t.source() == "" {
		return nil
	}
	if err := t.perform("", "umount", "--", t.Path); err != nil {
		return module.Failf("Error unmounting %s: %w", t.Path, err)
	}
	return nil
}

func (t *mountTask) remount() error {
	options := "remount"
	own := t.State == "remounted" && t.Options != "defaults"
	if own {
		options += "," + t.Options
	}
	err := t.perform(cmp.Or(t.source(), t.Src), "mount", append([]string{"-o", options}, t.operands()...)...)
	if err == nil || own { // mounting anew would take fstab's options instead
		return err
	}
	if err := t.perform("", "umount", "--", t.Path); err != nil {
		return err
	}
	return t.mount()
}
