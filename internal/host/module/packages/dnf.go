package packages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

// Dnf manages RPM packages through the command line of dnf, dnf5 or yum.
type Dnf struct {
	Names []string `arg:"name" alias:"pkg" default:"" doc:"Packages, as name, name-version, name >= version, @group, a file or a URL."`
	State string   `arg:"state" choices:"absent,present,installed,removed,latest" doc:"What should become of them; by default present, or absent with autoremove."`
	List  string   `arg:"list" doc:"Only list: installed, updates, available, repos or a package."`

	UpdateCache    bool   `arg:"update_cache" alias:"expire-cache" default:"false" doc:"Fetch the metadata first."`
	CacheOnly      bool   `arg:"cacheonly" default:"false" doc:"Fetch no metadata."`
	UpdateOnly     bool   `arg:"update_only" default:"false" doc:"With latest, leave out packages that are not installed."`
	Security       bool   `arg:"security" default:"false" doc:"With latest, take only security updates."`
	Bugfix         bool   `arg:"bugfix" default:"false" doc:"With latest, take only bug fixes."`
	Autoremove     bool   `arg:"autoremove" default:"false" doc:"Remove dependencies that nothing needs."`
	AllowDowngrade bool   `arg:"allow_downgrade" default:"false" doc:"Accept an older version."`
	AllowErasing   bool   `arg:"allowerasing" default:"false" doc:"Remove packages that are in the way."`
	SkipBroken     bool   `arg:"skip_broken" default:"false" doc:"Pass over packages that cannot be installed."`
	WeakDeps       bool   `arg:"install_weak_deps" default:"true" doc:"Install recommended packages."`
	Best           *bool  `arg:"best" doc:"Take the highest version or fail; by default as the host is set."`
	NoBest         *bool  `arg:"nobest" doc:"The opposite of best."`
	DownloadOnly   bool   `arg:"download_only" default:"false" doc:"Download the packages, and do not install them."`
	DownloadDir    string `arg:"download_dir" doc:"Where they then go."`

	EnableRepos     []string `arg:"enablerepo" default:"" doc:"Repositories to use this once."`
	DisableRepos    []string `arg:"disablerepo" default:"" doc:"Repositories to leave out this once."`
	EnablePlugins   []string `arg:"enable_plugin" default:"" doc:"Plugins to use this once."`
	DisablePlugins  []string `arg:"disable_plugin" default:"" doc:"Plugins to leave out this once."`
	Exclude         []string `arg:"exclude" default:"" doc:"Packages to leave alone."`
	DisableExcludes string   `arg:"disable_excludes" doc:"Ignore the configured excludes of all, main or a repository."`
	NoGPGCheck      bool     `arg:"disable_gpg_check" default:"false" doc:"Accept unsigned packages."`
	SSLVerify       bool     `arg:"sslverify" default:"true" doc:"Check the certificates of repositories."`
	ValidateCerts   bool     `arg:"validate_certs" default:"true" doc:"Check the certificate of a URL in name."`
	Config          string   `arg:"conf_file" doc:"The configuration file."`
	Root            string   `arg:"installroot" default:"/" doc:"The root to install under."`
	Release         string   `arg:"releasever" doc:"The release to install from."`
	Backend         string   `arg:"use_backend" default:"auto" choices:"auto,dnf,dnf4,dnf5,yum,yum4" doc:"The program to prefer."`
	LockTimeout     int      `arg:"lock_timeout" default:"30" doc:"Has no effect: the program waits for its lock."`
	AutoInstallDeps bool     `arg:"auto_install_module_deps" default:"true" doc:"Has no effect, as no Python library is needed."`
}

// Rules says which options go together.
func (Dnf) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"name", "list"}, {"best", "nobest"}}}
}

// dnfTask is one run of Dnf.
type dnfTask struct {
	Dnf
	call      *module.Call
	program   string
	installed []rpm
	results   *value.List
	failures  *value.List

	reposChecked  bool
	switchStreams bool // a module may leave the stream that is enabled
}

// dnfWork is what to ask of dnf, by verb.
type dnfWork struct{ remove, install, upgrade, reset []string }

// Run implements module.Module.
func (m Dnf) Run(c *module.Call) (any, error) {
	programs := []string{"dnf", "dnf5", "yum"}
	if m.Backend == "dnf5" || m.Backend == "dnf4" {
		programs = []string{m.Backend, "dnf"}
	}
	at := slices.IndexFunc(programs, c.HasProgram)
	if at < 0 {
		return nil, system.Missing("this host has none of %s", strings.Join(programs, ", "))
	}
	t := &dnfTask{Dnf: m, call: c, program: programs[at], results: value.NewList(), failures: value.NewList()}
	if m.List != "" {
		return t.list()
	}
	result := value.NewDict("msg", "", "rc", 0, "results", t.results)
	switch err := t.run(); {
	case errors.As(err, new(unknownGroupError)): // for Ansible, this comes before there is any transaction to report
		return value.NewDict("results", value.NewList()), err
	case err != nil:
		result.Update(value.NewDict("rc", 1, "failures", t.failures))
		return result, err
	case m.UpdateCache && len(m.Names) == 0:
		result.Set("msg", "Cache updated")
	case !c.Changed():
		result.Set("msg", "Nothing to do")
	case c.CheckMode():
		result.Set("msg", "Check mode: No changes made, but would have if not in check mode")
	}
	return result, nil
}

func (t *dnfTask) removing() bool { return t.State == "absent" || t.State == "removed" }

func (t *dnfTask) run() (err error) {
	if t.State == "" && t.Autoremove {
		t.State = "absent"
	}
	removing := t.removing()
	if t.UpdateCache {
		if err := t.dropUnknownRepos(); err != nil {
			return err
		}
		refresh := t.command("makecache", "--refresh")
		if t.program == "yum" {
			refresh = t.command("clean", "expire-cache")
		}
		refresh.Incidental = true
		if _, err := t.call.MustEffect(refresh); err != nil {
			return err
		}
	}
	t.installed, err = installedRPMs(t.call, t.Root)
	if err != nil {
		return err
	}
	upgrading := t.State == "latest" || t.UpdateOnly && !t.isDnf5()
	var work dnfWork
	files := map[string]string{} // by the name of the package in each
	for name := range strings.SplitSeq(strings.Join(t.Names, ","), ",") {
		name = strings.TrimSpace(name)
		if name == "" {
			continue
		}
		if strings.HasPrefix(name, "@") && t.isDnf4() {
			if err := t.addGroupOrModule(&work, strings.TrimSpace(name[1:])); err != nil {
				return err
			}
			continue
		}
		operand, spec, err := t.identify(name)
		if err != nil {
			return err
		}
		isFile := operand != spec
		if isFile {
			files[nameInBuild(spec)] = operand
		}
		switch have := t.providers(spec); {
		case strings.HasPrefix(name, "@") && removing:
			work.remove = append(work.remove, name)
		case removing && have == nil:
			t.results.Append("No match for argument: " + name)
		case removing:
			have, err = t.preferNames(spec, have)
			if err != nil {
				return err
			}
			if have == nil { // dnf's words for it, though nothing is excluded
				t.results.Append("All matches were filtered out by exclude filtering for argument: " + name)
			}
			work.remove = append(work.remove, have...)
		case t.State == "latest" && name == "*":
			work.upgrade = append(work.upgrade, name)
		case upgrading && have != nil && !isFile:
			work.upgrade = append(work.upgrade, t.upgradeOperands(spec, have)...)
			if !t.UpdateOnly && t.needsInstall(spec, have) {
				work.install = append(work.install, operand)
			}
		case t.UpdateOnly && isFile && t.isDnf4(): // Ansible installs no such file, whatever it says
			t.results.Append("Installed " + operand)
		case t.UpdateOnly && (t.State == "latest" || have == nil && !isFile && !strings.HasPrefix(name, "@")):
			t.results.Append("Packages providing " + name + " not installed due to update_only specified")
		case t.needsInstall(spec, have):
			work.install = append(work.install, operand)
			if group, isGroup := strings.CutPrefix(name, "@"); isGroup {
				t.results.Append("Group " + group + " installed.")
			}
			if isFile {
				t.results.Append("Installed " + operand)
			}
		case isFile: // Ansible says so of a file whose package is there, too
			t.results.Append("Installed " + operand)
		case have == nil: // a newer version is installed
			if err := t.addIfUnknown(&work, spec); err != nil {
				return err
			}
		}
	}
	if t.isDnf4() {
		work.upgrade = append(work.upgrade, t.filesAmong(work.upgrade, files)...)
	}
	return t.transactAll(work, removing && t.Autoremove)
}

// filesAmong returns the files of the packages that are to be upgraded. dnf prefers a file to
// any repository, but only if it is given both the file and the name at once.
func (t *dnfTask) filesAmong(upgrades []string, files map[string]string) (paths []string) {
	for _, p := range t.installed {
		path := files[p.name]
		if path != "" && slices.ContainsFunc(upgrades, p.matches) {
			paths = append(paths, path)
		}
	}
	return paths
}

// needsInstall reports whether dnf must be asked to install a spec, given the installed packages that satisfy it.
func (t *dnfTask) needsInstall(spec string, have []string) bool {
	if have == nil {
		return t.AllowDowngrade || !t.hasNewer(spec)
	}
	return isPattern(spec) && !t.isVersioned(spec) // the pattern may match more than is installed
}

func (t *dnfTask) transactAll(work dnfWork, autoremove bool) error {
	for i, operands := range [][]string{work.remove, work.install, work.upgrade} {
		if operands != nil {
			if err := t.transact([]string{"remove", "install", "upgrade"}[i], operands); err != nil {
				return err
			}
		}
	}
	if err := t.resetModules(work.reset); err != nil {
		return err
	}
	if autoremove {
		return t.transact("autoremove", nil)
	}
	return nil
}

// upgradeOperands names packages rather than what they provide, which upgrade does not take.
func (t *dnfTask) upgradeOperands(spec string, have []string) (names []string) {
	for _, p := range t.installed {
		if p.matches(spec) {
			return []string{spec}
		} else if slices.Contains(have, p.String()) {
			names = append(names, p.name)
		}
	}
	return names
}

// identify returns what to give dnf for a name, and the package that it stands for.
func (t *dnfTask) identify(name string) (operand, spec string, err error) {
	operand = name
	switch {
	case strings.HasPrefix(name, "-"):
		return "", "", fmt.Errorf("%q is not a package", name)
	case strings.Contains(name, "://"):
		operand, err = web.Save(t.call, name, t.ValidateCerts)
		if err != nil {
			return "", "", err
		}
	case !strings.HasSuffix(name, ".rpm"):
		return name, name, nil
	case !t.call.Exists(name):
		return "", "", system.Missing("could not find the package file %s", name)
	}
	output, err := t.call.MustQuery(t.call.Tool("rpm", "--query", "--package", "--nosignature", "--queryformat", rpmFormat, operand))
	if found := parseRPMs(output.Stdout); len(found) == 1 {
		return operand, found[0].String(), nil
	} else if t.call.HasPending() {
		err = errors.Join(err, system.ErrUnknown)
	}
	return "", "", cmp.Or(err, fmt.Errorf("%s is not a package", name))
}

// providers returns the installed packages that are, or else provide, a spec.
func (t *dnfTask) providers(spec string) (found []string) {
	for _, p := range t.installed {
		if p.matches(spec) {
			found = append(found, p.String())
		}
	}
	if found != nil || strings.ContainsAny(spec, "@<=>*") {
		return found
	}
	output, _ := t.call.Query(t.call.Tool("rpm", "--root", t.Root, "--query", "--queryformat", rpmFormat, "--whatprovides", spec))
	for _, p := range parseRPMs(output.Stdout) {
		if slices.Contains(t.installed, p) {
			found = append(found, p.String())
		}
	}
	return found
}

func (t *dnfTask) isVersioned(spec string) bool {
	return slices.ContainsFunc(t.installed, func(p rpm) bool { return p.askedVersion(spec) != "" })
}

// hasNewer reports whether a spec names one version, and a newer one is installed. Ansible leaves a
// pattern or a relation to dnf, which downgrades for it whatever allow_downgrade says.
func (t *dnfTask) hasNewer(spec string) bool {
	if _, relation, _ := splitRelation(spec); relation != "" || isPattern(spec) {
		return false
	}
	return slices.ContainsFunc(t.installed, func(p rpm) bool {
		version := p.askedVersion(spec)
		return version != "" && p.compare(version) > 0
	})
}

func (t *dnfTask) command(verb string, operands ...string) system.Command {
	var args []string
	add := func(on bool, flag string) {
		if on {
			args = append(args, flag)
		}
	}
	given := func(flag string, values ...string) {
		text := strings.ReplaceAll(strings.Join(values, ","), ", ", ",")
		add(text != "", flag+"="+text)
	}
	given("--config", t.Config)
	given("--releasever", t.Release)
	given("--disablerepo", t.DisableRepos...)
	given("--enablerepo", t.EnableRepos...)
	given("--disableplugin", t.DisablePlugins...)
	given("--enableplugin", t.EnablePlugins...)
	given("--exclude", t.Exclude...)
	given("--setopt=disable_excludes", t.DisableExcludes)
	add(t.Root != "/", "--installroot="+t.Root)
	add(t.Root != "/" && t.isDnf5(), "--use-host-config")
	add(t.CacheOnly, "--cacheonly")
	add(t.NoGPGCheck, "--nogpgcheck")
	add(!t.NoGPGCheck, "--setopt=localpkg_gpgcheck=1")
	add(!t.SSLVerify, "--setopt=sslverify=0")
	add(!t.WeakDeps, "--setopt=install_weak_deps=0")
	add(t.SkipBroken, "--setopt=strict=0")
	add(t.switchStreams, "--setopt=module_stream_switch=1")
	if t.Best != nil {
		add(true, fmt.Sprint("--setopt=best=", *t.Best))
	} else if t.NoBest != nil {
		add(true, fmt.Sprint("--setopt=best=", !*t.NoBest))
	}
	add(true, fmt.Sprint("--setopt=clean_requirements_on_remove=", t.Autoremove))
	add(true, verb)
	if verb == "install" || verb == "upgrade" {
		add(t.AllowErasing, "--allowerasing")
		add(t.SkipBroken && verb == "install", "--skip-broken")
		if verb == "upgrade" {
			args = append(args, t.advisoryFlags()...)
		}
		add(t.DownloadOnly, "--downloadonly")
		switch {
		case !t.DownloadOnly:
		case t.program == "yum":
			given("--downloaddir", t.DownloadDir)
		case t.isDnf5():
			given("--setopt=destdir", t.DownloadDir)
		default:
			given("--destdir", t.DownloadDir)
		}
	}
	command := t.call.Tool(t.program, append(args, operands...)...)
	command.Env = []string{"LC_ALL=C.UTF-8", "LANGUAGE=C"}
	return command
}
