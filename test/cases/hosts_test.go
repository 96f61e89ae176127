//go:build lab

package cases

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

func TestModules(t *testing.T) {
	lab.NeedRoot(t)
	lab.EachCase(t, "modules", func(t *testing.T, dir string) {
		if strings.HasPrefix(filepath.Base(dir), "python-") {
			lab.Need(t, "ansible-playbook")
		}
		lab.Tool(t, "compare", "check", dir)
	})
}

func TestPredictions(t *testing.T) {
	lab.NeedRoot(t)
	lab.EachCase(t, "predict", func(t *testing.T, dir string) { lab.Tool(t, "score", "predict", dir) })
}

func TestWebWithoutPython(t *testing.T) {
	hosts := lab.Up(t, 1)
	hosts.Sh(t, 1, "rm -rf /usr/bin/python3* /usr/lib/python3*")
	for _, want := range []string{"ok=18   changed=12 ", "ok=17   changed=0 "} {
		out, err := exec.Command(lab.Binary(t), "play", "-i", hosts.Inventory, filepath.Join(lab.Root(), "bench/web/site.yml")).CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("want %q: %v\n%s", want, err, out)
		}
	}
	if got := hosts.Sh(t, 1, "id -Gn cleo; ls /srv/shop/conf/sites | wc -l; crontab -l | wc -l"); got != "cleo shop\n12\n2" {
		t.Errorf("the host has %q", got)
	}
}
