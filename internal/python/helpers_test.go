package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/load/config"
	"fixpoint/internal/python"
)

// A project is a scratch folder of files, with no Ansible unless FIXPOINT_TEST_ANSIBLE names one.
type project struct {
	*testing.T
	*python.Finder
	config *config.Config
	dir    string
	runner pyworker.Runner
	vars   *value.Dict
}

func newProject(t *testing.T, files map[string]string) *project {
	p := &project{T: t, dir: t.TempDir(), runner: pyworker.Runner{Cache: t.TempDir()}, vars: value.NewDict()}
	t.Cleanup(p.runner.Close)
	for name, content := range files {
		p.write(name, content)
	}
	ansible := p.dir
	if installed := os.Getenv("FIXPOINT_TEST_ANSIBLE"); installed != "" {
		ansible = installed
	}
	if interpreter := os.Getenv("FIXPOINT_TEST_PYTHON"); interpreter != "" {
		p.vars.Set("ansible_python_interpreter", interpreter)
	} else if _, err := os.Stat("/usr/bin/python3"); err == nil {
		p.vars.Set("ansible_python_interpreter", "/usr/bin/python3")
	}
	var err error
	p.config, err = config.LoadFile(config.World{WorkDir: p.dir, Environ: []string{
		"HOME=" + p.dir, "PATH=" + os.Getenv("PATH"), "FIXPOINT_ANSIBLE=" + ansible, "ANSIBLE_REMOTE_TMP=" + p.dir + "/tmp",
	}}, "")
	if err != nil {
		t.Fatal(err)
	}
	p.Finder = python.NewFinder(p.config)
	p.AddPlaybookDir(p.dir)
	return p
}

func (p *project) write(name, content string) {
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		p.Fatal(err)
	}
}

func (p *project) needPython() {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		p.Skip("needs python3")
	}
}

func (p *project) parse(text string) *value.Dict {
	p.Helper()
	parsed, err := value.ParseJSON(text)
	if err != nil {
		p.Fatal(err)
	}
	return parsed.(*value.Dict)
}

func (p *project) request(name, args string) *wire.Request {
	p.Helper()
	p.needPython()
	module, err := p.Find(name, nil, nil)
	if err != nil || module == nil {
		p.Fatalf("%s: %v, %v", name, module, err)
	}
	request, err := module.Request(p.parse(args), func(names ...string) value.Value { return p.vars.Get(names[0]) })
	if err != nil {
		p.Fatal(err)
	}
	return request
}

// expect runs a request and compares the keys that want has.
func (p *project) expect(request *wire.Request, want string) *value.Dict {
	p.Helper()
	result := p.runner.Run(p.Context(), request).Result
	for name, wanted := range p.parse(want).Named() {
		if !value.Equal(result.Get(name), wanted) {
			p.Errorf("%s %s: want %s=%s in %.1500s", request.Module, value.Repr(request.Args.Get("do")), name, value.Repr(wanted), value.Repr(result))
		}
	}
	return result
}
