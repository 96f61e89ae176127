package packages

import (
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

// localDeb returns the package file under an absolute name that ends in .deb, as apt needs it.
func (t *aptTask) localDeb() (string, error) {
	if strings.Contains(t.Deb, "://") {
		path, err := web.Save(t.call, t.Deb, true)
		if err != nil {
			return "", module.Failf("Failure downloading the package: %w", err)
		}
		t.Deb = path
	}
	state, err := t.call.Stat(t.Deb)
	if err != nil || !state.Exists() {
		return "", system.Missing("Unable to install package: could not open file %s", t.Deb)
	}
	if strings.HasSuffix(state.ContentAt, ".deb") && strings.HasPrefix(state.ContentAt, "/") {
		return state.ContentAt, nil
	}
	file, err := t.call.Open(t.Deb)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return t.call.ScratchFile("package.deb", 0o644, file)
}

func (t *aptTask) installFile() error {
	if t.State != "present" {
		return errors.New("deb only supports state=present")
	}
	path, err := t.localDeb()
	if err != nil {
		return err
	}
	control, err := t.call.MustQuery(t.call.AptTool("dpkg-deb", "--field", path, "Package", "Version", "Architecture", "Recommends"))
	if err != nil {
		return module.Failf("Unable to install package: %w", err)
	}
	debs, err := t.call.Debs()
	if err != nil {
		return err
	}
	for fields := range system.Paragraphs(control.Stdout) {
		name, version := fields["Package"], fields["Version"]
		if arch := fields["Architecture"]; arch != "all" && arch != debs["dpkg"].Architecture {
			name += ":" + arch
		}
		installed := debs[name]
		if installed.Version == version && !installed.Unfinished {
			t.result.Update(value.NewDict("stdout", "", "stderr", "", "diff", ""))
			return nil
		}
		if installed.Version != "" && system.CompareDebVersions(installed.Version, version) > 0 && !t.Force && !t.AllowDowngrade {
			return module.Failf("A later version is already installed")
		}
		// Ansible runs dpkg -i, which knows nothing of holds, upgrades or what the file recommends.
		t.AllowChangeHeld = true
		t.OnlyUpgrade = false
		if t.InstallRecommends == nil && fields["Recommends"] != "" {
			t.InstallRecommends = new(false)
		}
		expected := map[string]change.PackageState{name: {Version: version}}
		return t.transact(system.AptTransaction{Expected: expected}, "install", []string{path})
	}
	return fmt.Errorf("%s names no package", t.Deb)
}
