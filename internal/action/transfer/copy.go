// Package transfer is the controller's half of the modules that carry the project's files to a
// host. Each makes one request, in which the host sees checksums first and asks only for what it lacks.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// Actions declares the package's actions.
func Actions() []*action.Declaration {
	return []*action.Declaration{
		{FQCN: "ansible.builtin.copy", Summary: "Copy a file, a folder or text to a host.", Run: Copy, Batch: true},
		{FQCN: "ansible.builtin.template", Summary: "Render a template into a file on a host.", Run: Template, Batch: true},
		{FQCN: "ansible.builtin.assemble", Summary: "Join the files of a folder into one.", Run: Assemble, Batch: true},
		{FQCN: "ansible.builtin.fetch", Summary: "Copy a file from a host to the controller.", Run: Fetch},
		{FQCN: "ansible.builtin.script", Summary: "Run one of the project's scripts on a host.", Run: Script, Batch: true},
		{FQCN: "ansible.builtin.unarchive", Summary: "Unpack a tar or zip archive on a host.", Run: Unarchive, Batch: true},
		{FQCN: "ansible.builtin.uri", Summary: "Make an HTTP request from a host.", Run: URI, Batch: true},
		{FQCN: "ansible.posix.synchronize", Summary: "Copy a tree with rsync.", Run: Synchronize},
		{FQCN: "ansible.builtin.package", Summary: "Install or remove packages with the host's own manager.", Run: withManager, Batch: true},
		{FQCN: "ansible.builtin.shell", Summary: "Run a command through a shell.", Run: inShell, Batch: true},
	}
}

func copyRequest(args *value.Dict, files ...wire.File) action.Outcome {
	return action.Outcome{Request: &wire.Request{Module: "copy", Args: args, Files: files}}
}

// flag reads a boolean option. The module reports one that is no boolean.
func flag(args *value.Dict, name string, fallback bool) bool {
	if b, ok := value.Bool(args.Get(name)); ok {
		return b
	}
	return fallback
}

func text(args *value.Dict, name string) string {
	if v := args.Get(name); v != nil {
		return value.Str(v)
	}
	return ""
}

// Copy is the copy module.
func Copy(_ context.Context, call *action.Call) (action.Outcome, error) {
	args := call.Args
	source := text(call.Args, "src")
	content, _ := args.Delete("content")
	switch {
	case source == "" && content == nil:
		return action.Outcome{}, errors.New("src (or content) is required")
	case text(args, "dest") == "":
		return action.Outcome{}, errors.New("dest is required")
	case source != "" && content != nil:
		return action.Outcome{}, errors.New("src and content are mutually exclusive")
	case content != nil:
		return copyContent(args, content)
	case flag(args, "remote_src", false):
		return copyRequest(args), nil
	}
	path, info, err := findSource(call, source)
	if err != nil {
		return action.Outcome{}, err
	}
	args.Set("src", path)
	reader := readerOf(call)
	if !info.IsDir() {
		if args.Get("mode") == "preserve" {
			args.Set("mode", permissions(info))
		}
		file, err := reader.attach(path, filepath.Base(path), info)
		return copyRequest(args, file), err
	}
	tree := &tree{reader: reader, follow: flag(args, "local_follow", true), entries: value.NewList()}
	prefix := filepath.Base(path)
	endsInDot := strings.HasSuffix("/"+source, "/.") && !filepath.IsAbs(source) // Ansible tidies an absolute path first
	if strings.HasSuffix(source, "/") || endsInDot {
		prefix = ""
	}
	if err := tree.add(filepath.Clean(path), prefix, []os.FileInfo{info}); err != nil {
		return action.Outcome{}, err
	}
	args.Set("_tree", tree.entries)
	return copyRequest(args, tree.files...), nil
}

func copyContent(args *value.Dict, content value.Value) (action.Outcome, error) {
	var data string
	var err error
	switch content := content.(type) {
	case *value.Dict, *value.List, value.Tuple:
		data, err = value.JSONStyle{ASCII: true}.Encode(content)
	case value.Bytes:
		data = string(content)
	default:
		data = value.Str(content)
	}
	if err != nil {
		return action.Outcome{}, fmt.Errorf("content: %w", err)
	}
	args.Delete("remote_src")
	if args.Get("mode") == "preserve" { // that of the private file in which Ansible would hold the content
		args.Set("mode", 0o600)
	}
	return copyRequest(args, inMemory("", []byte(data))), nil
}
