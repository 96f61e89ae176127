package transfer

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/remote"
)

func (project) Abs(path string) string { return path }

func (project) Var(string) (value.Value, bool, error) { return "web1", true, nil }

// claiming is this machine, except that it names a file of its own choice.
type claiming string

func (file claiming) Run(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	result := catalog.NewRunner().Run(ctx, request).Result
	result.Set("file", string(file))
	return result, nil
}

func (claiming) RunNamed(context.Context, string, *value.Dict) (*value.Dict, error) {
	return nil, errors.ErrUnsupported
}

// connection describes the way to a host, and does nothing else.
type connection struct {
	action.Connection
	kind, become string
}

func (c connection) Target() (remote.Target, remote.Become, error) {
	return remote.Target{Connection: c.kind}, remote.Become{Method: c.become}, nil
}

// fetchFlat fetches a new file of the given mode, which holds "text".
func fetchFlat(t *testing.T, over connection, mode os.FileMode, dest string) {
	t.Helper()
	source := t.TempDir() + "/source"
	if err := errors.Join(os.WriteFile(source, []byte("text"), mode), os.Chmod(source, mode)); err != nil {
		t.Fatal(err)
	}
	args := value.NewDict("src", source, "dest", dest, "flat", true)
	if _, err := Fetch(t.Context(), &action.Call{Args: args, Mode: wire.Live, Project: project{}, Host: claiming(source), Connection: over}); err != nil {
		t.Fatal(err)
	}
}

func TestFetchOverSSHKeepsAPrivateFilePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for _, c := range []struct {
		over         connection
		source, want os.FileMode
	}{
		{connection{kind: "ssh"}, 0o600, 0o600},
		{connection{kind: "ssh"}, 0o400, 0o600},
		{connection{kind: "ssh"}, 0o755, 0o755},
		{connection{kind: "ssh"}, 0o666, 0o644},
		{connection{kind: "ssh", become: "sudo"}, 0o755, 0o644},
		{connection{kind: "local"}, 0o755, 0o644},
	} {
		dest := t.TempDir() + "/new"
		fetchFlat(t, c.over, c.source, dest)
		info, err := os.Stat(dest)
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode() != c.want {
			t.Errorf("%v over %v arrived as %v, want %v", c.source, c.over, info.Mode(), c.want)
		}
	}
}

func TestFetchWritesIntoAPipe(t *testing.T) {
	dest := t.TempDir() + "/pipe"
	if err := syscall.Mkfifo(dest, 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(dest, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	fetchFlat(t, connection{}, 0o600, dest)
	if got, err := io.ReadAll(pipe); string(got) != "text" {
		t.Errorf("the pipe gave %q, %v", got, err)
	}
}

func TestFetchWritesOnlyWhereTheTaskSays(t *testing.T) {
	home, dest := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	if err := os.WriteFile(home+"/note", []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	fetch := func(mode wire.Mode, source string) error {
		_, err := Fetch(t.Context(), &action.Call{Args: value.NewDict("src", source, "dest", dest), Mode: mode, Project: project{}, Host: claiming("/../web2/note"), Connection: connection{}})
		return err
	}
	for _, mode := range []wire.Mode{wire.Check, wire.Plan} {
		if err := fetch(mode, home+"/note"); err != nil {
			t.Error(err)
		}
	}
	for _, source := range []string{"~/note", "/.." + home + "/note"} {
		if fetch(wire.Live, source) == nil {
			t.Errorf("%s was fetched out of the host's folder", source)
		}
	}
	if entries, _ := os.ReadDir(dest); len(entries) > 0 {
		t.Errorf("fetch wrote %v", entries)
	}
	if err := fetch(wire.Live, home+"/note"); err != nil {
		t.Fatal(err)
	}
	expectFile(t, dest+"/web1"+home+"/note", "text")
}
