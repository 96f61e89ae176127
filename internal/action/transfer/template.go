package transfer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/charset"
	"fixpoint/internal/template"
)

// Template is the template module.
func Template(_ context.Context, call *action.Call) (action.Outcome, error) {
	args := call.Args
	take := func(name string) string {
		defer args.Delete(name)
		return text(args, name)
	}
	// An option that is given as anything but true is off, whatever its default.
	options := template.FileOptions{
		Name: text(args, "src"), Dest: text(args, "dest"),
		TrimBlocks: new(flag(args, "trim_blocks", !args.Has("trim_blocks"))), LstripBlocks: flag(args, "lstrip_blocks", false),
		BlockStart: take("block_start_string"), BlockEnd: take("block_end_string"),
		VariableStart: take("variable_start_string"), VariableEnd: take("variable_end_string"),
		CommentStart: take("comment_start_string"), CommentEnd: take("comment_end_string"),
		NewlineSequence: take("newline_sequence"),
	}
	args.Delete("trim_blocks")
	args.Delete("lstrip_blocks")
	if args.Has("follow") {
		args.Set("follow", flag(args, "follow", false))
	}
	encodingName := take("output_encoding")
	encoding, err := charset.Lookup(encodingName)
	switch {
	case err != nil:
		return action.Outcome{}, err
	case args.Get("state") != nil:
		return action.Outcome{}, errors.New("'state' cannot be specified on a template")
	case options.Name == "" || options.Dest == "":
		return action.Outcome{}, errors.New("src and dest are required")
	case args.Get("content") != nil:
		return action.Outcome{}, errors.New("src and content are mutually exclusive")
	case !slices.Contains([]string{"", "\n", "\r", "\r\n", `\n`, `\r`, `\r\n`}, options.NewlineSequence):
		return action.Outcome{}, errors.New(`newline_sequence needs to be one of: \n, \r or \r\n`)
	}
	path, err := call.Project.Find("templates", options.Name)
	if err != nil {
		return action.Outcome{}, err
	}
	if args.Get("mode") == "preserve" {
		info, err := os.Stat(path)
		if err != nil {
			return action.Outcome{}, err
		}
		args.Set("mode", permissions(info))
	}
	rendered, err := call.Project.RenderFile(path, options)
	var awaits string
	if unknown, ok := errors.AsType[*template.UnknownError](err); ok && call.Mode == wire.Plan {
		awaits = unknown.Task
	} else if err != nil {
		return action.Outcome{}, err
	}
	data, err := encoding.Encode(rendered, charset.Strict)
	if err != nil {
		return action.Outcome{}, fmt.Errorf("%s cannot be written as %s: %w", options.Name, encodingName, err)
	}
	args.Delete("remote_src")
	args.Set("src", path)
	file := inMemory(filepath.Base(path), []byte(data))
	file.Awaits = awaits
	return copyRequest(args, file), nil
}
