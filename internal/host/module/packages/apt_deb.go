package packages

import (
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// localDeb returns the package file under an absolute name that ends in .deb, as apt needs it.
func (t *aptTask) localDeb() (string, error) {
	if strings.Contains(t.Deb, "://") {
		scratch, err := t.call.ScratchDir()
		if err != nil {
			return "", err
		}
		path := scratch + "/download.deb"
		fetch := t.call.AptTool("/usr/lib/apt/apt-helper", "-o", "APT::Sandbox::User=root", "download-file", t.Deb, path)
		if _, err := t.call.MustQuery(fetch); err != nil {
			return "", module.Failf("Failure downloading the package: %w", err)
		}
		return path, nil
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
	control, err := t.call.MustQuery(t.call.AptTool("dpkg-deb", "--field", path, "Package", "Version", "Architecture"))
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
			return nil
		}
		if installed.Version != "" && system.CompareDebVersions(installed.Version, version) > 0 && !t.Force && !t.AllowDowngrade {
			return module.Failf("A later version is already installed")
		}
		t.AllowChangeHeld = true // as dpkg -i would
		expected := map[string]change.PackageState{name: {Version: version}}
		return t.transact(system.AptTransaction{Expected: expected}, "install", []string{path})
	}
	return fmt.Errorf("%s names no package", t.Deb)
}
