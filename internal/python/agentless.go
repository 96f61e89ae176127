package python

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote"
)

// stagedFolder stands, in a module's arguments, for the folder on the host that holds the files sent with it.
const stagedFolder = "/fixpoint-staged-4f1c9a7e"

// discoverScript prints the first Python that starts, and runs it. Its arguments are the login
// user's PATH, the candidates, and the arguments for Python.
const discoverScript = `l=%s; for p in %s; do p=$(PATH=${l:-$PATH}; command -v "$p") && "$p" -S -c "" 2>/dev/null && echo "$p" && ` +
	`exec "$p"%s; done; echo no Python was found >&2; exit 127`

func staged(name string) string { return stagedFolder + "/" + cmp.Or(name, "content") }

// RunWithoutAgent runs a Python module on a host that can have no agent. Like Ansible, it sends the
// whole module, and any files for it, and starts Python for each task.
func RunWithoutAgent(ctx context.Context, session *remote.Session, request *wire.Request, files ...wire.File) (*wire.Reply, error) {
	if request.Script == nil || request.Script.Style != wire.Python || request.Async != nil {
		return nil, fmt.Errorf("%s cannot run here: a host without an agent runs only raw and modules built on AnsibleModule, "+
			"and none in the background", request.Module)
	}
	archive, err := pack(request, files)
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
		path, err := session.LoginPath(ctx)
		if err != nil {
			return nil, err
		}
		command = fmt.Sprintf(discoverScript, shlex.Quote(path), shlex.Join(request.Pythons), run)
	}
	result, err := session.Feed(ctx, command, append(fmt.Appendln(nil, len(archive)), archive...))
	if err != nil {
		return nil, err
	}
	outcome := pyworker.Outcome{Stdout: result.Stdout, Stderr: result.Stderr, Status: result.Status}
	if len(request.Script.Interpreter) == 0 {
		outcome.Discovered, outcome.Stdout, _ = strings.Cut(outcome.Stdout, "\n")
	}
	return pyworker.Reply(request, outcome.Result()), nil
}

func pack(request *wire.Request, files []wire.File) ([]byte, error) {
	task, err := pyworker.Task(request, "")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	all := append([]wire.File{{Name: "task", Content: task}}, request.Files...)
	for _, file := range files {
		file.Name = "staged" + strings.TrimPrefix(staged(file.Name), stagedFolder)
		all = append(all, file)
	}
	for _, file := range all {
		content, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		entry, err := writer.Create(file.Name)
		if err == nil {
			_, err = entry.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	err = cmp.Or(writer.SetComment(stagedFolder), writer.Close())
	return archive.Bytes(), err
}
