package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, text string, environ ...string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ansible.cfg"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(World{WorkDir: dir, Environ: append(environ, "HOME=/home/u")})
}

func TestFileThenEnvironment(t *testing.T) {
	text := "\uFEFF[defaults]\r\n\r\nForks = 7 ; few\r\ntimeout: 3\r\nroles_path = a:~/b\r\ncallbacks_enabled = x,\r\n  y\r\nkeep_remote_files = yes\r\n"
	c, err := load(t, text, "ANSIBLE_TIMEOUT=4")
	if err != nil {
		t.Fatal(err)
	}
	if c.Forks != 7 || c.Connection.Timeout != 4 || !c.Connection.HostKeyChecking || !slices.Equal(c.Display.Callbacks, []string{"x", "y"}) {
		t.Errorf("got %+v", c)
	}
	if want := []string{filepath.Join(c.WorkDir, "a"), "/home/u/b"}; !slices.Equal(c.RolesPaths, want) {
		t.Errorf("roles_path is %q", c.RolesPaths)
	}
	if c.CollectionsPaths[0] != "/home/u/.ansible/collections" {
		t.Errorf("collections_path is %q", c.CollectionsPaths)
	}
	if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "KEEP_REMOTE_FILES") {
		t.Errorf("warnings are %q", c.Warnings)
	}
}

func TestMistakesAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"forks = 1\n":                    "ansible.cfg:1: a setting comes before any section",
		"[defaults]\nforks = many\n":     "ansible.cfg:2: the setting DEFAULT_FORKS",
		"[defaults]\nforks=1\nforks=2\n": "ansible.cfg:3: defaults.forks is set twice",
		"[defaults]\nforks\n":            "ansible.cfg:2: expected key = value",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
