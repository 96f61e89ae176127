package packages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// Apt manages Debian packages.
type Apt struct {
	Names   []string `arg:"package" alias:"name,pkg" doc:"Packages, as name, name=version or name>=version, with wildcards."`
	State   string   `arg:"state" default:"present" choices:"absent,build-dep,fixed,latest,present" doc:"What should become of them."`
	Deb     string   `arg:"deb,path" doc:"The URL of a package file to install, or paths parted by commas."`
	Upgrade string   `arg:"upgrade" default:"no" choices:"dist,full,no,safe,yes" doc:"Upgrade all packages."`

	UpdateCache    *bool `arg:"update_cache" alias:"update-cache" doc:"Fetch the package lists first."`
	CacheValidTime int   `arg:"cache_valid_time" default:"0" doc:"Fetch them only if they are older than so many seconds."`
	Retries        int   `arg:"update_cache_retries" default:"5" doc:"How often to try fetching them."`
	RetryMaxDelay  int   `arg:"update_cache_retry_max_delay" default:"12" doc:"The longest wait between tries, in seconds."`

	Purge      bool `arg:"purge" default:"false" doc:"Remove configuration files too."`
	Autoremove bool `arg:"autoremove" default:"false" doc:"Remove dependencies that nothing needs."`
	Autoclean  bool `arg:"autoclean" default:"false" doc:"Drop cached packages that no repository offers."`
	Clean      bool `arg:"clean" default:"false" doc:"Drop all downloads."`

	DefaultRelease       string `arg:"default_release" alias:"default-release" doc:"The release to prefer."`
	InstallRecommends    *bool  `arg:"install_recommends" alias:"install-recommends" doc:"Install recommended packages; by default as the host is set."`
	OnlyUpgrade          bool   `arg:"only_upgrade" default:"false" doc:"Leave out packages that are not installed."`
	FailOnAutoremove     bool   `arg:"fail_on_autoremove" default:"false" doc:"Fail rather than remove a package."`
	Force                bool   `arg:"force" default:"false" doc:"Pass --force-yes, which turns off apt's safety checks."`
	AllowUnauthenticated bool   `arg:"allow_unauthenticated" alias:"allow-unauthenticated" default:"false" doc:"Accept unsigned packages."`
	AllowDowngrade       bool   `arg:"allow_downgrade" alias:"allow-downgrade,allow_downgrades,allow-downgrades" default:"false" doc:"Accept an older version."`
	AllowChangeHeld      bool   `arg:"allow_change_held_packages" default:"false" doc:"Change packages that are on hold."`
	DpkgOptions          string `arg:"dpkg_options" default:"force-confdef,force-confold" doc:"Options for dpkg, parted by commas."`
	ForceAptGet          bool   `arg:"force_apt_get" default:"false" doc:"Upgrade with apt-get even where aptitude is installed."`
	PolicyRC             *int   `arg:"policy_rc_d" doc:"What policy-rc.d answers meanwhile; 101 keeps services from starting."`
	LockTimeout          int    `arg:"lock_timeout" default:"60" doc:"Seconds to wait for apt's lock."`
	AutoInstallDeps      bool   `arg:"auto_install_module_deps" default:"true" doc:"Fetch the lists on a host that has neither them nor python3-apt, which is not needed."`
}

// Rules says which options go together.
func (Apt) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"deb", "package", "upgrade"}}}
}

// aptTask is one run of Apt.
type aptTask struct {
	Apt
	call   *module.Call
	result *value.Dict
}

// Run implements module.Module.
func (m Apt) Run(c *module.Call) (any, error) {
	if _, err := c.FindProgram("apt-get"); err != nil {
		return nil, err
	}
	t := &aptTask{m, c, value.NewDict()}
	return t.result, t.run()
}

func (t *aptTask) run() error {
	names := slices.DeleteFunc(slices.Clone(t.Names), func(name string) bool { return strings.TrimSpace(name) == "" })
	if len(names) < len(t.Names) && t.State != "absent" {
		return module.Failf("No package matching '' is available")
	}
	idle := len(names) == 0 && t.Upgrade == "no" && t.Deb == ""
	if t.Clean {
		command := t.call.AptTool("apt-get", "clean")
		command.Incidental = !idle
		if output, err := t.call.MustEffect(command); err != nil || idle {
			t.result.Update(value.NewDict("msg", output.Stdout, "stdout", output.Stdout, "stderr", output.Stderr))
			t.setDiff(output.Stdout)
			return err
		}
	}
	updated := false
	asksForUpdate := t.UpdateCache != nil && *t.UpdateCache
	if asksForUpdate || t.CacheValidTime > 0 {
		var err error
		updated, err = t.refresh()
		if err != nil {
			return err
		}
		if idle { // as in Ansible, even autoremove is then left undone
			t.result.Update(value.NewDict("changed", updated, "cache_updated", updated, "cache_update_time", int(t.listsTime().Unix())))
			return nil
		}
	}
	// A lone star stands for an upgrade with latest, and otherwise for nothing.
	everything := slices.Contains(names, "*")
	names = slices.DeleteFunc(names, func(name string) bool { return name == "*" })
	if !idle && !updated {
		t.fetchFirstLists(names)
	}
	switch {
	case t.Upgrade != "no":
		return t.upgrade()
	case t.Deb != "":
		return t.installFiles()
	case everything && t.State == "latest" && len(names) > 0:
		return errors.New("unable to install additional packages when upgrading all installed packages")
	case everything && t.State == "latest":
		return t.upgrade()
	case len(names) == 0 && t.Autoclean:
		return t.autoclean()
	case len(names) == 0 && t.Autoremove:
		return t.transact(system.AptTransaction{}, "autoremove", nil)
	case t.State == "absent":
		return t.remove(names)
	}
	t.result.Update(value.NewDict("cache_updated", updated, "cache_update_time", int(t.listsTime().Unix())))
	return t.install(names)
}

// fetchFirstLists fetches the lists on a new host that has none. Playbooks count on that unawares, as
// Ansible does it in order to install python3-apt.
func (t *aptTask) fetchFirstLists(names []string) {
	debs, _ := t.call.Debs()
	forbidden := !t.AutoInstallDeps || t.UpdateCache != nil && !*t.UpdateCache
	if forbidden || t.State == "absent" || debs["python3-apt"].Version != "" || len(t.call.Glob("/var/lib/apt/lists/*_Packages*")) > 0 {
		return
	}
	missing := func(name string) bool { return debs[name].Version == "" }
	if t.State == "present" && len(names) > 0 && !slices.ContainsFunc(names, missing) {
		return
	}
	if _, err := t.call.AptUpdate(); err != nil {
		t.call.Warn("The host has no package lists, and fetching them failed: %v", err)
	}
}

func (t *aptTask) listsTime() time.Time {
	stamp, _ := t.call.Stat("/var/lib/apt/periodic/update-success-stamp")
	if !stamp.Exists() {
		stamp, _ = t.call.Stat("/var/lib/apt/lists")
	}
	return cmp.Or(stamp.Modified, time.Unix(0, 0))
}

// refresh fetches the lists unless they are fresh enough, and reports whether that touched them.
func (t *aptTask) refresh() (bool, error) {
	before := t.listsTime()
	if time.Since(before) <= time.Duration(t.CacheValidTime)*time.Second {
		return false, nil
	}
	lockDeadline := time.Now().Add(time.Duration(t.LockTimeout) * time.Second)
	for try := 1; ; {
		output, err := t.call.AptUpdate()
		if err == nil {
			return output.Simulated || !t.listsTime().Equal(before), nil
		}
		delay := time.Second
		if !strings.Contains(output.Stderr, "Could not get lock") || time.Now().After(lockDeadline) {
			if try >= t.Retries || strings.Contains(output.Stderr, "Permission denied") {
				return false, module.Failf("Failed to update apt cache after %d retries: %w", try, err)
			}
			delay *= time.Duration(min(1<<min(try-1, 20), t.RetryMaxDelay))
			try++
		}
		if err := t.call.Sleep(delay); err != nil {
			return false, err
		}
	}
}

func (t *aptTask) dpkgOptions() (options []string) {
	for option := range strings.SplitSeq(t.DpkgOptions, ",") {
		if option != "" {
			options = append(options, "--"+option)
		}
	}
	return options
}

func (t *aptTask) dpkgFlags() []string {
	flags := []string{"-o", fmt.Sprint("DPkg::Lock::Timeout=", t.LockTimeout)}
	for _, option := range t.dpkgOptions() {
		flags = append(flags, "-o", "Dpkg::Options::="+option)
	}
	if t.DefaultRelease != "" {
		flags = append(flags, "-t", t.DefaultRelease)
	}
	return flags
}

func (t *aptTask) flags(verb string) []string {
	flags := append([]string{"-y"}, t.dpkgFlags()...)
	removing := strings.HasSuffix(verb, "remove")
	for _, flag := range []struct {
		on   bool
		text string
	}{
		{t.Force, "--force-yes"},
		{t.AllowChangeHeld, "--allow-change-held-packages"},
		{t.Autoremove && verb != "autoremove" && verb != "build-dep", "--auto-remove"},
		{removing && t.Purge, "--purge"},
		{!removing && t.FailOnAutoremove, "--no-remove"},
		{!removing && t.AllowUnauthenticated, "--allow-unauthenticated"},
		{!removing && t.AllowDowngrade, "--allow-downgrades"},
		{verb == "install" && t.OnlyUpgrade, "--only-upgrade"},
		{verb == "install" && t.State == "fixed", "--fix-broken"},
		{verb == "upgrade", "--with-new-pkgs"},
	} {
		if flag.on {
			flags = append(flags, flag.text)
		}
	}
	if t.InstallRecommends != nil && !strings.HasSuffix(verb, "upgrade") {
		flags = append(flags, "-o", fmt.Sprint("APT::Install-Recommends=", *t.InstallRecommends))
	}
	return flags
}

func (t *aptTask) transact(transaction system.AptTransaction, verb string, operands []string) error {
	transaction.Args = t.arguments(verb, operands)
	return t.carryOut(transaction, "apt-get "+shlex.Join(append([]string{verb}, operands...)))
}

func (t *aptTask) arguments(verb string, operands []string) []string {
	return slices.Concat(t.flags(verb), []string{verb, "--"}, operands)
}

func (t *aptTask) carryOut(transaction system.AptTransaction, description string) error {
	transaction.PolicyRC = t.PolicyRC
	output, err := t.call.Apt(transaction)
	t.result.Update(value.NewDict("stdout", output.Stdout, "stderr", output.Stderr))
	if err != nil {
		return fmt.Errorf("'%s' failed: %w", description, err)
	}
	t.setDiff(output.Stdout)
	return nil
}

func (t *aptTask) setDiff(output string) {
	t.result.Set("diff", value.NewDict())
	if t.call.WantsDiff {
		t.result.Set("diff", value.NewDict("prepared", summary(output)))
	}
}

// summary returns the part of apt's output that says what it is going to do.
func summary(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "Reading state information") || strings.HasPrefix(line, "Resolving dependencies") {
			lines = nil
			continue
		}
		lines = append(lines, line)
		if strings.Contains(line, " upgraded, ") {
			break
		}
	}
	return strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

func (t *aptTask) upgrade() error {
	verb, aptitudeVerb := "upgrade", "safe-upgrade"
	if t.Upgrade == "dist" || t.Upgrade == "full" {
		verb, aptitudeVerb = "dist-upgrade", "full-upgrade"
	}
	var transaction system.AptTransaction
	if t.Upgrade != "dist" && !t.ForceAptGet && !t.FailOnAutoremove && !t.AllowDowngrade && t.call.HasProgram("aptitude") {
		transaction.Instead = slices.Concat([]string{"aptitude"}, t.dpkgFlags(), []string{"-y", aptitudeVerb})
		if t.Force || t.AllowUnauthenticated {
			transaction.Instead = append(transaction.Instead, "--allow-untrusted")
		}
	}
	t.call.OverturnedBy = t.call.StaleAptLists()
	err := t.transact(transaction, verb, nil)
	t.result.Set("msg", t.result.Get("stdout"))
	if !t.call.Changed() {
		t.result.Delete("diff")
	}
	return err
}

func (t *aptTask) autoclean() error {
	command := t.call.AptTool("apt-get", "-y", "autoclean")
	preview, err := t.call.AskApt([]string{"autoclean"})
	if err == nil && strings.Contains(preview.Stdout, "\nDel ") {
		_, err = t.call.MustEffect(command)
	}
	t.result.Update(value.NewDict("stdout", preview.Stdout, "stderr", preview.Stderr))
	t.setDiff(preview.Stdout)
	return err
}
