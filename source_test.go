package fixpoint

import (
	"io/fs"
	"os/exec"
	"strings"
	"testing"
)

func TestAgentSourceIsWhole(t *testing.T) {
	const files = `{{if and .Module .Module.Main}}{{$p := .ImportPath}}` +
		`{{range .GoFiles}}{{$p}}/{{.}} {{end}}{{range .EmbedFiles}}{{$p}}/{{.}} {{end}}{{end}}`
	out, err := exec.Command("go", "list", "-deps", "-f", files, "./cmd/fixpoint-agent").Output()
	needed := strings.Fields(string(out))
	if err != nil || len(needed) == 0 {
		t.Fatalf("go list gave %q: %v", out, err)
	}
	for _, file := range needed {
		if _, err := fs.Stat(AgentSource(), strings.TrimPrefix(file, "fixpoint/")); err != nil {
			t.Errorf("the agent needs %s: name its folder in source.go", file)
		}
	}
}
