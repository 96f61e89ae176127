package agent

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

func TestAJobFromStartToCleanup(t *testing.T) {
	folder := t.TempDir()
	agent := &Agent{Native: func(context.Context, *wire.Request) *wire.Reply {
		return &wire.Reply{Result: value.NewDict("changed", true, "rc", 3)}
	}}
	expect := func(mode string, want ...value.Value) {
		t.Helper()
		args := value.NewDict("jid", "j1.2", "mode", mode, "_async_dir", folder)
		result := agent.handle(t.Context(), &wire.Request{Module: "async_status", Args: args}).Result
		for name, wanted := range value.NewDict(want...).Named() {
			if result.Get(name) != wanted {
				t.Errorf("want %s=%v in %s", name, wanted, value.Repr(result))
			}
		}
	}
	path := filepath.Join(folder, "j1.2")
	// As Ansible writes it, so that either can collect the other's jobs.
	if err := os.WriteFile(path, []byte(`{"started": true, "finished": false, "ansible_job_id": "j1.2"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("status", "started", true, "finished", false, "changed", false)
	message, _ := wire.Marshal(&job{Seconds: 60, Results: path})
	if err := agent.RunJob(t.Context(), bytes.NewReader(message)); err != nil {
		t.Fatal(err)
	}
	expect("status", "finished", true, "changed", true, "rc", 3, "results_file", path)
	expect("cleanup", "erased", path)
	expect("status", "failed", true, "finished", true, "msg", "could not find job")
}

func TestAPanicFailsOnlyItsTask(t *testing.T) {
	agent := &Agent{Native: func(context.Context, *wire.Request) *wire.Reply { panic("oops") }}
	if result := agent.handle(t.Context(), &wire.Request{Module: "x"}).Result; !result.Is("failed") || !result.Is("exception") {
		t.Errorf("got %s", value.Repr(result))
	}
}
