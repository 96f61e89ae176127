package python

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"strings"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote"
)

// RunWithoutAgent runs a Python module on a host whose platform has no agent. Like Ansible, it
// sends the whole module and starts Python for each task.
func RunWithoutAgent(ctx context.Context, session *remote.Session, request *wire.Request) (*wire.Reply, error) {
	if request.Script == nil || request.Script.Style != wire.Python || request.Async != nil {
		return nil, fmt.Errorf("%s cannot run here: a host without an agent runs only raw and modules built on AnsibleModule, and none in the background", request.Module)
	}
	archive, err := pack(request)
	if err != nil {
		return nil, err
	}
	unpack, err := Code.ReadFile("host/unpack.py")
	if err != nil {
		return nil, err
	}
	// In hex, the program is one plain word for any login shell.
	run := " -c " + shlex.Quote(fmt.Sprintf(`exec(bytes.fromhex("%x"))`, unpack))
	command := "exec " + shlex.Join(request.Script.Interpreter) + run
	if len(request.Script.Interpreter) == 0 {
		command = "for p in " + strings.Join(pyworker.Pythons(), " ") + `; do "$p" -S -c "" 2>/dev/null && exec "$p"` + run +
			"; done; echo no Python was found >&2; exit 127"
	}
	result, err := session.Feed(ctx, command, append(fmt.Appendln(nil, len(archive)), archive...))
	if err != nil {
		return nil, err
	}
	return pyworker.Reply(request, pyworker.Outcome{Stdout: result.Stdout, Stderr: result.Stderr, Status: result.Status}.Result()), nil
}

func pack(request *wire.Request) ([]byte, error) {
	task, err := pyworker.Task(request, "")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, file := range append([]wire.File{{Name: "task", Content: task}}, request.Files...) {
		entry, err := writer.Create(file.Name)
		if err == nil {
			_, err = entry.Write(file.Content)
		}
		if err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return archive.Bytes(), err
}
