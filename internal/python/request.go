package python

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/lib/shlex"
)

// A bundle is a module, ready to be sent.
type bundle struct {
	script  wire.Script
	shebang []string
	files   []wire.File
}

const commonMark = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"

var importsModuleUtils = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:from|import) +(?:\.\.+|ansible\.|ansible_collections\.\w+\.\w+\.plugins\.)module_utils\b`)
})

func styleOf(code []byte) wire.Style {
	isControl := func(c byte) bool {
		inText := strings.IndexByte("\a\b\t\n\f\r\x1b", c) >= 0
		control := c < ' ' || c == 127
		return control && !inText
	}
	switch {
	case slices.ContainsFunc(code[:min(len(code), 1024)], isControl):
		return wire.Binary
	case importsModuleUtils().Match(code):
		return wire.Python
	case bytes.Contains(code, []byte(pyworker.JSONArgsMark)):
		return wire.JSONArgs
	case bytes.Contains(code, []byte("WANT_JSON")):
		return wire.WantJSON
	}
	return wire.KeyValue
}

// treePath is where a Python module stands in its tree, so that its relative imports work.
func (m *Module) treePath() string {
	collection, name := Split(m.FQCN)
	switch collection {
	case legacy:
		return "ansible/legacy/" + strings.ReplaceAll(name, ".", "_") + ".py"
	case builtin:
		return "ansible/modules/" + name + ".py"
	}
	return strings.ReplaceAll("ansible_collections."+collection+".plugins.modules."+name, ".", "/") + ".py"
}

func (m *Module) bundle() (*bundle, error) {
	return m.finder.bundles.get(fmt.Sprint(m.finder.Generation(), m.FQCN, m.Path), func() (*bundle, error) {
		code, err := os.ReadFile(m.Path)
		if err != nil {
			return nil, err
		}
		code = bytes.TrimPrefix(code, []byte("\ufeff"))
		if styleOf(code) != wire.Binary {
			code = bytes.ReplaceAll(code, []byte(commonMark), []byte("from ansible.module_utils.basic import *"))
		}
		b := &bundle{script: wire.Script{Style: styleOf(code), Main: filepath.Base(m.Path)}, shebang: shebang(code)}
		t := m.finder.newTree()
		switch {
		case b.script.Style == wire.Python:
			t.addShared()
			b.script.Shared = t.hash()
			b.script.Main = m.treePath()
			t.add(newSource(b.script.Main, code))
			t.addPackages()
		case b.script.Style != wire.Binary && len(b.shebang) == 0:
			return nil, fmt.Errorf("module (%s) is missing interpreter line", m.Name())
		default:
			t.files[b.script.Main] = newSource(b.script.Main, code)
		}
		b.script.Tree = t.hash()
		for _, name := range slices.Sorted(maps.Keys(t.files)) {
			b.files = append(b.files, t.files[name].File)
		}
		return b, t.err
	})
}

// Vars returns the first of the named variables that the task's host has, or nil.
type Vars func(names ...string) value.Value

func (vars Vars) text(name string) string {
	if v := vars(name); v != nil {
		return strings.TrimSpace(value.Str(v))
	}
	return ""
}

// interpreter applies ansible_NAME_interpreter to a module's first line. Nil asks for discovery.
func (f *Finder) interpreter(line []string, vars Vars) ([]string, error) {
	if len(line) == 0 {
		line = []string{"python"}
	}
	name := filepath.Base(line[0])
	chosen := vars.text("ansible_" + name + "_interpreter")
	if name == "python" {
		chosen = Chosen(f.config, vars)
		if chosen == "" {
			return nil, nil
		}
	}
	if chosen == "" {
		return line, nil
	}
	words, err := shlex.Split(chosen)
	return append(words, line[1:]...), err
}

// Request returns the request that runs the module. The caller adds its mode, environment and so on.
func (m *Module) Request(args *value.Dict, vars Vars) (*wire.Request, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	b, err := m.bundle()
	if err != nil {
		return nil, err
	}
	script, cfg := b.script, m.finder.config
	if script.Style != wire.Binary {
		script.Interpreter, err = m.finder.interpreter(b.shebang, vars)
		if err != nil {
			return nil, err
		}
	}
	shell, remoteTmp := vars.text("ansible_shell_executable"), vars.text("ansible_remote_tmp")
	name := strings.TrimPrefix(m.FQCN, legacy+".")
	args = args.Copy()
	args.Update(value.NewDict(
		"_ansible_module_name", name, "_ansible_version", m.finder.version(), "_ansible_debug", false,
		"_ansible_selinux_special_fs", value.ListOf(cfg.List("DEFAULT_SELINUX_SPECIAL_FS")),
		"_ansible_socket", nil, "_ansible_shell_executable", cmp.Or(shell, cfg.Connection.Executable), "_ansible_keep_remote_files", false,
		"_ansible_tmpdir", nil, "_ansible_remote_tmp", cmp.Or(remoteTmp, cfg.Text("sh.remote_tmp"))))
	if log := Log(cfg, vars, name); log == nil {
		args.Set("_ansible_no_log", true)
	} else {
		args.Set("_ansible_syslog_facility", log.Facility)
		if log.Prefix != "" { // older versions do not know it
			args.Set("_ansible_target_log_info", log.Prefix)
		}
	}
	return &wire.Request{
		Module: name, Args: args, Script: &script, Files: b.files, Pythons: Candidates(cfg, vars), OpenFiles: OpenFiles(cfg, vars),
	}, nil
}
