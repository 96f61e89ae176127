package python

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote"
)

// A StandIn runs the request for a native module with Ansible's modules, on a host that can have
// no agent. Most have a twin there. For those that carry files, it does the part of Ansible's action.
type StandIn struct {
	Finder  *Finder
	Session *remote.Session
	Vars    Vars
	FQCN    string // of the native module
	Request *wire.Request
}

// Run returns what the agent would have.
func (s StandIn) Run(ctx context.Context) (*wire.Reply, error) {
	args, files := s.Request.Args.Copy(), s.Request.Files
	for _, name := range args.Names() {
		ours := strings.HasPrefix(name, "_") && name != "_raw_params"
		if ours || name == "decrypt" {
			args.Delete(name)
		}
	}
	switch s.Request.Module {
	case "shell":
		args.Set("_uses_shell", true)
		return s.call(ctx, "command", args)
	case "package", "service":
		return s.manage(ctx, args)
	case "copy":
		if s.Request.Args.Has("_tree") {
			return s.copyTree(ctx, args)
		}
		return s.copy(ctx, args, files...)
	case "fetch":
		return s.fetch(ctx, args)
	case "script":
		return s.script(ctx, args, files[0])
	case "unarchive":
		return s.unarchive(ctx, args, files)
	case "assemble":
		if onHost, set := value.Bool(args.Get("remote_src")); set && !onHost {
			args.Set("src", stagedFolder)
		}
		args.Set("remote_src", true)
	case "uri":
		if len(files) > 0 && files[0].Name != "src" {
			return nil, errors.New("a form with files cannot be sent from a host without an agent")
		} else if len(files) > 0 {
			args.Set("src", staged("src"))
		}
	}
	return s.call(ctx, s.FQCN, args, files...)
}

// call runs one of Ansible's modules without its action.
func (s StandIn) call(ctx context.Context, name string, args *value.Dict, files ...wire.File) (*wire.Reply, error) {
	if !strings.Contains(name, ".") {
		name = builtin + "." + name
	}
	module, err := s.Finder.Find(name, nil, nil)
	if err != nil {
		return nil, err
	}
	if module == nil || module.Path == "" {
		return nil, fmt.Errorf("the Python module %s was not found: install Ansible with that module's collection", name)
	}
	module.ActionPlugin = ""
	inPython, err := module.Request(args, s.Vars)
	if err != nil {
		return nil, err
	}
	request := *s.Request
	request.Args = inPython.Args
	request.Script = inPython.Script
	request.Files = inPython.Files
	request.Pythons = inPython.Pythons
	return RunWithoutAgent(ctx, s.Session, &request, files...)
}

// manage hands package or service to the module of the host's own manager.
func (s StandIn) manage(ctx context.Context, args *value.Dict) (*wire.Reply, error) {
	fact := "pkg_mgr"
	if s.Request.Module == "service" {
		fact = "service_mgr"
	}
	manager := args.Text("use")
	args.Delete("use")
	if manager == "" || manager == "auto" {
		facts, err := s.call(ctx, "setup", value.NewDict("gather_subset", value.NewList("!all"), "filter", "ansible_"+fact))
		if err != nil || facts.Result.Is("failed") {
			return facts, err
		}
		manager = facts.Result.Dict("ansible_facts").Text("ansible_" + fact)
		if manager == "" || strings.ContainsAny(manager, "./") {
			return nil, fmt.Errorf("the host's %s is not known: set use", fact)
		}
		if fact == "service_mgr" && manager != "systemd" {
			manager = "service"
		}
	}
	return s.call(ctx, manager, args)
}

func (s StandIn) copy(ctx context.Context, args *value.Dict, files ...wire.File) (*wire.Reply, error) {
	if len(files) == 1 {
		args.Delete("local_follow")
		args.Set("_original_basename", cmp.Or(files[0].Name, path.Base(args.Text("dest"))))
		args.Set("src", staged(files[0].Name))
	}
	return s.call(ctx, "copy", args, files...)
}

// copyTree copies a folder's entries one by one.
func (s StandIn) copyTree(ctx context.Context, args *value.Dict) (*wire.Reply, error) {
	root, files := strings.TrimSuffix(args.Text("dest"), "/")+"/", s.Request.Files
	whole := &wire.Reply{Result: value.NewDict("changed", false, "dest", root, "src", args.Get("src"))}
	for _, item := range s.Request.Args.List("_tree").Items() {
		entry, _ := item.(*value.Dict)
		dest := root + entry.Text("path")
		var reply *wire.Reply
		var err error
		switch entry.Text("type") {
		case "directory":
			reply, err = s.call(ctx, "file", value.NewDict("path", dest, "state", "directory",
				"mode", args.Get("directory_mode"), "owner", args.Get("owner"), "group", args.Get("group")))
		case "link":
			reply, err = s.call(ctx, "file", value.NewDict("path", dest, "state", "link", "src", entry.Get("source"), "force", true, "follow", false))
		default:
			one, file := args.Copy(), files[0]
			files = files[1:]
			file.Name = path.Base(dest)
			one.Set("dest", path.Dir(dest)+"/")
			if args.Get("mode") == "preserve" {
				one.Set("mode", entry.Get("mode"))
			}
			reply, err = s.copy(ctx, one, file)
		}
		if err != nil || reply.Result.Is("failed") {
			return reply, err
		}
		if reply.Result.Is("changed") {
			whole.Result.Set("changed", true)
			whole.Changes = reply.Changes
		}
	}
	return whole, nil
}

func (s StandIn) fetch(ctx context.Context, args *value.Dict) (*wire.Reply, error) {
	reply, err := s.call(ctx, "slurp", value.NewDict("src", args.Get("src")))
	if err != nil {
		return nil, err
	}
	read := reply.Result
	reply.Result = value.NewDict("changed", false, "file", cmp.Or(read.Text("source"), args.Text("src")))
	if read.Is("failed") {
		if insists, set := value.Bool(args.Get("fail_on_missing")); insists || !set {
			reply.Result.Set("failed", true)
		}
		reply.Result.Set("msg", read.Get("msg"))
		return reply, nil
	}
	content, err := base64.StdEncoding.DecodeString(read.Text("content"))
	reply.Result.Set("checksum", newSource("", content).SHA1)
	if err == nil && s.Request.Download != nil {
		_, err = s.Request.Download.Write(content)
	}
	return reply, err
}

// unneeded returns the reply for a task that creates or removes excuses, or nil.
func (s StandIn) unneeded(ctx context.Context, args *value.Dict) (*wire.Reply, error) {
	for _, option := range []string{"creates", "removes"} {
		name, _ := args.Delete(option)
		if !value.Truth(name) {
			continue
		}
		reply, err := s.call(ctx, "stat", value.NewDict("path", name, "follow", true, "get_checksum", false))
		if err != nil || reply.Result.Is("failed") {
			return reply, err
		}
		if reply.Result.Dict("stat").Is("exists") == (option == "creates") {
			reply.Result = value.NewDict("changed", false, "skipped", true, "msg", fmt.Sprintf("%s matches the %s option", value.Str(name), option))
			return reply, nil
		}
	}
	return nil, nil
}

func (s StandIn) unarchive(ctx context.Context, args *value.Dict, files []wire.File) (*wire.Reply, error) {
	if reply, err := s.unneeded(ctx, args); reply != nil || err != nil {
		return reply, err
	}
	args.Delete("copy")
	args.Set("remote_src", true)
	if len(files) > 0 {
		files = []wire.File{files[0]}
		files[0].Name = path.Base(args.Text("src"))
		args.Set("src", staged(files[0].Name))
	}
	return s.call(ctx, "unarchive", args, files...)
}

// script names the interpreter, since the folder that holds the script may be mounted noexec.
func (s StandIn) script(ctx context.Context, args *value.Dict, file wire.File) (*wire.Reply, error) {
	if reply, err := s.unneeded(ctx, args); reply != nil || err != nil {
		return reply, err
	}
	code, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	interpreter := cmp.Or(args.Text("executable"), shlex.Join(shebang(code)), "/bin/sh")
	line := interpreter + " " + shlex.Quote(staged(file.Name)) + s.Request.Args.Text("_arguments")
	terminal := s.Request.Args.Is("_terminal")
	if terminal {
		line = "exec 2>&1; " + line
	}
	reply, err := s.call(ctx, "command",
		value.NewDict("_raw_params", line, "_uses_shell", true, "chdir", args.Get("chdir"), "strip_empty_ends", false), file)
	if err == nil && terminal && reply.Result.Has("stdout") {
		reply.Result.Set("stdout", strings.ReplaceAll(reply.Result.Text("stdout"), "\n", "\r\n"))
	}
	return reply, err
}
