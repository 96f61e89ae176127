package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/shlex"
)

func ownRequest(call *action.Call, files ...wire.File) action.Outcome {
	return action.Outcome{Request: &wire.Request{Module: call.Name, Args: call.Args, Files: files}}
}

// Assemble is the assemble module.
func Assemble(_ context.Context, call *action.Call) (action.Outcome, error) {
	if flag(call.Args, "remote_src", true) || text(call.Args, "src") == "" {
		return ownRequest(call), nil
	}
	folder, err := call.Project.Find("files", text(call.Args, "src"))
	if err != nil {
		return action.Outcome{}, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return action.Outcome{}, fmt.Errorf("src must be a folder: %w", err)
	}
	reader := readerOf(call)
	var files []wire.File
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			file, err := reader.attach(path, entry.Name(), info)
			if err != nil {
				return action.Outcome{}, err
			}
			files = append(files, file)
		}
	}
	return ownRequest(call, files...), nil
}

func readerOf(call *action.Call) *reader {
	return &reader{project: call.Project, decrypt: flag(call.Args, "decrypt", true)}
}

// findSource finds one of the project's files or folders.
func findSource(call *action.Call, source string) (path string, info os.FileInfo, err error) {
	path, err = call.Project.Find("files", source)
	if err == nil {
		info, err = os.Stat(path)
	}
	return path, info, err
}

// attachSource makes one of the project's files an attachment.
func attachSource(call *action.Call, source, name string) (wire.File, error) {
	path, info, err := findSource(call, source)
	if err != nil {
		return wire.File{}, err
	}
	return readerOf(call).attach(path, name, info)
}

// Unarchive is the unarchive module.
func Unarchive(_ context.Context, call *action.Call) (action.Outcome, error) {
	source := text(call.Args, "src")
	if source == "" || flag(call.Args, "remote_src", false) || !flag(call.Args, "copy", true) {
		return ownRequest(call), nil
	}
	file, err := attachSource(call, source, "src")
	if err != nil && text(call.Args, "creates") != "" { // it may not be needed
		return ownRequest(call), nil
	}
	file.Lazy = true
	return ownRequest(call, file), err
}

// URI is the uri module.
func URI(_ context.Context, call *action.Call) (action.Outcome, error) {
	sources := value.NewDict()
	if source := text(call.Args, "src"); source != "" {
		sources.Set("src", source)
	} else if text(call.Args, "body_format") == "form-multipart" {
		for name, given := range call.Args.Dict("body").Named() {
			if field, _ := given.(*value.Dict); field.Text("filename") != "" && field.Text("content") == "" {
				sources.Set("field "+name, field.Text("filename"))
			}
		}
	}
	if flag(call.Args, "remote_src", false) || call.Mode == wire.Check {
		return ownRequest(call), nil
	}
	var files []wire.File
	asItIs := &reader{project: call.Project} // Ansible sends a vault encrypted
	for _, name := range sources.Names() {
		path, info, err := findSource(call, sources.Text(name))
		if err != nil {
			return action.Outcome{}, err
		}
		file, err := asItIs.attach(path, name, info)
		if err != nil {
			return action.Outcome{}, err
		}
		files = append(files, file)
	}
	return ownRequest(call, files...), nil
}

// Script is the script module.
func Script(_ context.Context, call *action.Call) (action.Outcome, error) {
	line := strings.TrimSpace(cmp.Or(text(call.Args, "_raw_params"), text(call.Args, "cmd")))
	words, err := shlex.Split(line)
	if err != nil || len(words) == 0 {
		return action.Outcome{}, cmp.Or(err, errors.New("one of the following is required: a free-form script, cmd"))
	}
	// The rest goes to the shell as it was written.
	for end, c := range line {
		if unicode.IsSpace(c) {
			if first, _ := shlex.Split(line[:end]); len(first) == 1 && first[0] == words[0] {
				call.Args.Set("_arguments", line[end:])
				break
			}
		}
	}
	target, _, err := call.Connection.Target()
	if err != nil {
		return action.Outcome{}, err
	}
	if target.HasOwnShell() {
		call.Args.Set("_shell", target.Executable)
	}
	if target.HasTerminal() {
		call.Args.Set("_terminal", true)
		call.Args.Set("_term", call.Controller.Getenv("TERM"))
	}
	file, err := attachSource(call, words[0], filepath.Base(words[0]))
	if err != nil && text(call.Args, "creates")+text(call.Args, "removes") != "" {
		return unlessSkipped(call, err), nil
	}
	return ownRequest(call, file), err
}

// unlessSkipped asks the host whether a task is skipped, in which case its missing source is no mistake.
func unlessSkipped(call *action.Call, missing error) action.Outcome {
	outcome := ownRequest(call)
	outcome.Finish = func(result *value.Dict) (*value.Dict, error) {
		if !result.Is("skipped") {
			return nil, missing
		}
		return result, nil
	}
	return outcome
}
