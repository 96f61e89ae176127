package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// jobStatus is the module async_status. The controller passes ansible_async_dir as _async_dir.
func jobStatus(request *wire.Request) *wire.Reply {
	args := request.Args
	mode := cmp.Or(args.Text("mode"), "status")
	for name := range args.Named() {
		if name != "jid" && name != "mode" && name != "_async_dir" {
			return wire.Failure(fmt.Errorf("Unsupported parameters for (async_status) module: %s. Supported parameters include: jid, mode.", name)) //nolint:staticcheck // Ansible's words
		}
	}
	switch {
	case args.Get("jid") == nil:
		return wire.Failure(errors.New("missing required arguments: jid"))
	case mode != "status" && mode != "cleanup":
		return wire.Failure(fmt.Errorf("value of mode must be one of: status, cleanup, got: %s", mode))
	}
	setting := args.Text("_async_dir")
	if request.Async != nil {
		setting = cmp.Or(setting, request.Async.Dir)
	}
	id := value.Str(args.Get("jid"))
	path := filepath.Join(jobFolder(setting, request), id)
	result := value.NewDict("changed", false, "started", false, "finished", false, "ansible_job_id", id,
		"stdout", "", "stdout_lines", value.NewList(), "stderr", "", "stderr_lines", value.NewList())
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || strings.Contains(id, "/") {
		err = errors.New("could not find job")
	}
	if err == nil && mode == "cleanup" {
		if request.Mode == wire.Live {
			err = os.Remove(path)
		}
		if err == nil {
			result.Set("erased", path)
			return &wire.Reply{Result: result}
		}
	}
	result.Update(value.NewDict("started", true, "results_file", path))
	stored, _ := value.ParseJSON(string(content))
	switch stored, ok := stored.(*value.Dict); {
	case err != nil:
		result.Update(value.NewDict("failed", true, "finished", true, "msg", err.Error()))
	case len(content) == 0: // Ansible's own jobs start so
	case !ok:
		result.Update(value.NewDict("failed", true, "finished", true, "msg", "Could not parse job output: "+string(content)))
	default:
		result.Update(stored)
		result.Update(value.NewDict("started", true, "finished", !stored.Has("ansible_job_id") || stored.Is("finished")))
	}
	return &wire.Reply{Result: result}
}
