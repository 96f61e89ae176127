package packages

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// A debFile is a package file, and what it says of itself.
type debFile struct {
	path, name, version string
	recommends          bool
	rivals              []string // what it conflicts with or breaks, and does not replace
}

// localDeb returns a package file under an absolute name that ends in .deb, as apt needs it.
func (t *aptTask) localDeb(path string, number int) (string, error) {
	state, err := t.call.Stat(path)
	if err != nil || !state.Exists() {
		return "", system.Missing("Unable to install package: could not open file %s", path)
	}
	if strings.HasSuffix(state.ContentAt, ".deb") && strings.HasPrefix(state.ContentAt, "/") {
		return state.ContentAt, nil
	}
	file, err := t.call.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return t.call.ScratchFile(fmt.Sprintf("package%d.deb", number), 0o644, file)
}

// relatedNames returns the packages in a field such as Conflicts, without their versions.
func relatedNames(field string) (names []string) {
	for relation := range strings.SplitSeq(field, ",") {
		name, _, _ := strings.Cut(relation, "(")
		name, _, _ = strings.Cut(name, ":")
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (t *aptTask) readDeb(path, nativeArchitecture string) (debFile, error) {
	control, err := t.call.MustQuery(t.call.AptTool("dpkg-deb", "--field", path,
		"Package", "Version", "Architecture", "Recommends", "Conflicts", "Breaks", "Replaces"))
	if err != nil {
		return debFile{}, module.Failf("Unable to install package: %w", err)
	}
	for fields := range system.Paragraphs(control.Stdout) {
		file := debFile{path: path, name: fields["Package"], version: fields["Version"], recommends: fields["Recommends"] != ""}
		if arch := fields["Architecture"]; arch != "all" && arch != nativeArchitecture {
			file.name += ":" + arch
		}
		replaced := relatedNames(fields["Replaces"])
		file.rivals = slices.DeleteFunc(relatedNames(fields["Conflicts"]+","+fields["Breaks"]), func(name string) bool {
			return slices.Contains(replaced, name)
		})
		return file, nil
	}
	return debFile{}, fmt.Errorf("%s names no package", t.Deb)
}

// newDebs returns those of the task's files that are not installed.
func (t *aptTask) newDebs(debs map[string]system.Deb) (files []debFile, err error) {
	paths := []string{t.Deb}
	if strings.Contains(t.Deb, "://") {
		paths[0], err = web.Save(t.call, t.Deb, true)
		if err != nil {
			return nil, module.Failf("Failure downloading the package: %w", err)
		}
	} else if !t.call.Exists(t.Deb) {
		paths = strings.Split(t.Deb, ",")
	}
	for i, path := range paths {
		path, err := t.localDeb(path, i)
		if err != nil {
			return nil, err
		}
		file, err := t.readDeb(path, debs["dpkg"].Architecture)
		switch installed := debs[file.name]; {
		case err != nil:
			return nil, err
		case installed.Version == file.version && !installed.Unfinished:
		case installed.Version != "" && system.CompareDebVersions(installed.Version, file.version) > 0 && !t.Force && !t.AllowDowngrade:
			return nil, module.Failf("A later version is already installed")
		default:
			files = append(files, file)
		}
	}
	return files, nil
}

func (t *aptTask) installFiles() error {
	if t.State != "present" {
		return errors.New("deb only supports state=present")
	}
	debs, err := t.call.Debs()
	if err != nil {
		return err
	}
	files, err := t.newDebs(debs)
	if err != nil {
		return err
	} else if files == nil {
		t.result.Update(value.NewDict("stdout", "", "stderr", "", "diff", ""))
		return nil
	}
	// Ansible runs dpkg -i, which knows nothing of holds, upgrades, unneeded packages or what a file recommends.
	t.AllowChangeHeld = true
	t.OnlyUpgrade = false
	t.Autoremove = false
	if t.Force {
		t.DpkgOptions += ",force-all"
	}
	var paths, rivals []string
	transaction := system.AptTransaction{Expected: map[string]change.PackageState{}}
	for _, file := range files {
		paths = append(paths, file.path)
		rivals = append(rivals, file.rivals...)
		transaction.Expected[file.name] = change.PackageState{Version: file.version}
	}
	asked := t.InstallRecommends
	if asked == nil && slices.ContainsFunc(files, func(file debFile) bool { return file.recommends }) {
		t.InstallRecommends = new(false)
	}
	output, err := t.call.AskApt(t.arguments("install", paths))
	steps := system.AptSteps(output)
	switch rival := removedRival(steps, rivals, debs); {
	case t.Force && (rival != "" || err != nil): // only dpkg installs a file whatever it needs or conflicts with
		return t.installWithDpkg(transaction, paths)
	case rival != "":
		return module.Failf("Conflicts with the installed package '%s'", rival)
	}
	needed, hasTwin := neededBy(transaction.Expected, steps)
	losesRecommends := needed != nil && t.InstallRecommends != asked // those of the dependencies
	if !hasTwin && !losesRecommends {
		if err == nil {
			transaction.Simulation = &output
		}
		return t.transact(transaction, "install", paths)
	}
	t.InstallRecommends = asked
	if needed != nil {
		arguments := append([]string{"--mark-auto"}, t.arguments("install", needed)...)
		if err := t.carryOut(system.AptTransaction{Args: arguments}, "apt-get install "+shlex.Join(needed)); err != nil {
			return err
		}
	}
	return t.installWithDpkg(transaction, paths)
}

// removedRival returns a rival that apt would remove to make room for the files.
func removedRival(steps []system.AptStep, rivals []string, debs map[string]system.Deb) string {
	isRival := func(name string) bool { return slices.Contains(rivals, name) }
	for _, step := range steps {
		removed := debs[step.Name]
		if step.Verb == "Remv" && removed.Version != "" && (isRival(step.Name) || slices.ContainsFunc(removed.Provides, isRival)) {
			return step.Name
		}
	}
	return ""
}

// neededBy returns what apt would install beside the files' packages, and whether one of those has a twin: a
// package in a repository with the same version and size, which apt would install in its place.
func neededBy(files map[string]change.PackageState, steps []system.AptStep) (needed []string, hasTwin bool) {
	for _, step := range steps {
		if step.Verb != "Inst" {
			continue
		}
		if _, isFile := files[step.Name]; isFile {
			hasTwin = hasTwin || step.Origins > 1
		} else {
			needed = append(needed, step.Name+"="+step.Version)
		}
	}
	return needed, hasTwin
}

func (t *aptTask) installWithDpkg(transaction system.AptTransaction, paths []string) error {
	transaction.Instead = slices.Concat([]string{"dpkg"}, t.dpkgOptions(), []string{"--install"}, paths)
	return t.carryOut(transaction, shlex.Join(transaction.Instead))
}
