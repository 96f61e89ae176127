package config

import (
	"os"
	"path/filepath"
	"strings"

	"fixpoint/internal/load/source"
)

// SplitVaultID parts LABEL@SOURCE. Any other identity is a source without a label.
func SplitVaultID(identity string) (label, from string, labelled bool) {
	label, from, labelled = strings.Cut(identity, "@")
	if !labelled || strings.Contains(label, "/") {
		return "", identity, false
	}
	return label, from, true
}

func passwordFileSettings() []string {
	return []string{"DEFAULT_VAULT_PASSWORD_FILE", "BECOME_PASSWORD_FILE", "CONNECTION_PASSWORD_FILE"}
}

// PasswordFiles returns the paths of the files and scripts from which the settings take passwords.
func (c *Config) PasswordFiles() (paths []string) {
	for _, name := range passwordFileSettings() {
		if path := c.Text(name); path != "" {
			paths = append(paths, path)
		}
	}
	for _, identity := range c.List("DEFAULT_VAULT_IDENTITY_LIST") {
		if _, from, _ := SplitVaultID(identity); from != "prompt" {
			paths = append(paths, c.Abs(from))
		}
	}
	return paths
}

// PasswordFilesIn returns the password files that one ansible.cfg names, for a run in its folder.
// Mistakes in its other settings do not hide them. A file that is no INI names none.
func PasswordFilesIn(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &Config{World: World{WorkDir: filepath.Dir(path)}, File: path, settings: map[string]*Setting{}}
	c.Environ = []string{"HOME=" + c.Expand("~"), "PWD=" + c.WorkDir}
	c.ini, _ = parseINI(source.Text(text), path)
	for columns := range rows() {
		if setting, err := c.resolve(columns); err == nil {
			c.settings[setting.Name] = setting
		}
	}
	return c.PasswordFiles(), nil
}
