//go:build lab

package remote

import (
	"context"
	"errors"
	"sync"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote"
	"fixpoint/test/lab"
)

func TestAgentCache(t *testing.T) {
	run := on(t, lab.Up(t, 1, "--light"))
	var none remote.Become
	const where = `dirname "$(readlink /proc/$PPID/exe)"` // another run may have replaced it, which adds " (deleted)"
	const clean = "rm -rf {/root/.ansible,/home/*/.ansible,/var/tmp,/tmp,/dev/shm}/.fixpoint-*"

	run("two runs at once, then a cached agent", func(r *rig) {
		var both sync.WaitGroup
		for _, pool := range []*rig{newRig(r.T, r.lab), newRig(r.T, r.lab)} {
			both.Go(func() { pool.expect(pool.Session(r.target("deploy"), root()), where, "/root/.ansible/.fixpoint-0") })
		}
		both.Wait()
		r.expect(r.Session(r.target("deploy"), root()), "ls /root/.ansible/.fixpoint-0 | wc -l", "1")
		if r.traced("sending the agent") != 0 {
			r.Errorf("steps: %q", r.steps)
		}
	})
	for _, size := range []string{"0", "100000", "-1"} {
		run("truncated to "+size, func(r *rig) {
			r.await("truncate -s " + size + " /root/.ansible/.fixpoint-0/agent-*")
			r.expect(r.Session(r.target("deploy"), root()), "true", "")
			if r.traced("sending the agent") != 1 {
				r.Errorf("steps: %q", r.steps)
			}
		})
	}
	run("a folder of someone else's", func(r *rig) {
		r.sh(`cp -r /root/.ansible/.fixpoint-0 /var/tmp/.fixpoint-65534; chown -R alice /var/tmp/.fixpoint-65534; chmod -R 777 /var/tmp/.fixpoint-65534`)
		r.expect(r.Session(r.target("deploy"), remote.Become{User: "nobody"}), where, "/tmp/.fixpoint-65534")
	})
	run("remote_tmp", func(r *rig) {
		target := r.target("deploy")
		target.RemoteTmp = "~/my tmp/$USER"
		r.expect(r.Session(target, none), "readlink /proc/$PPID/exe | cut -d/ -f1-5", "/home/deploy/my tmp/deploy")
	})
	run("noexec, read-only and full folders", func(r *rig) {
		r.with(clean+`; mount --bind /home/deploy /home/deploy; mount -o remount,bind,noexec /home/deploy
			mount -t tmpfs -o ro x /var/tmp; mount -t tmpfs -o size=1m x /tmp`, "umount -l /home/deploy /var/tmp /tmp")
		r.expect(r.Session(r.target("deploy"), none), where+"; find /tmp /home/deploy/.ansible/.fixpoint-* -type f", "/dev/shm/.fixpoint-1000")
		r.with("mount -t tmpfs -o noexec x /dev/shm", "umount -l /dev/shm")
		r.Reset(r.target("deploy"))
		r.expectError(r.Session(r.target("deploy"), none), "true", failed, "set remote_tmp")
	})
	run("a cached agent in a shared folder", func(r *rig) {
		r.sh(clean)
		for range 2 {
			r.expect(r.Session(r.target("deploy"), remote.Become{User: "nobody"}), where, "/var/tmp/.fixpoint-65534")
			r.Reset(r.target("deploy"))
		}
		if r.traced("sending the agent") != 1 {
			r.Errorf("steps: %q", r.steps)
		}
	})
	run("no gzip", func(r *rig) {
		r.with(clean+"; mv /usr/bin/gzip /root", "mv /root/gzip /usr/bin")
		r.expect(r.Session(r.target("deploy"), none), "true", "")
	})
	run("no agent for the platform", func(r *rig) {
		r.with(clean+`; printf '#!/bin/sh\necho FreeBSD riscv\n' >/usr/local/bin/uname; chmod +x /usr/local/bin/uname`, "rm /usr/local/bin/uname")
		_, err := r.try(r.Session(r.target("deploy"), none), shell("true"))
		if _, ok := errors.AsType[*remote.NoAgentError](err); !ok {
			r.Errorf("got %v", err)
		}
	})
}

// Faults as a whole run meets them are in test/faults.
func TestEndings(t *testing.T) {
	run := on(t, lab.Up(t, 1))
	run("the agent is killed", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		r.expectError(session, "kill -KILL $PPID", failed, "ended unexpectedly with status 137")
		r.expect(session, "echo again", "again")
	})
	run("a task is cancelled", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		ctx, cancel := context.WithCancel(r.Context())
		request := shell("echo begun; sleep 62")
		request.Output = func([]byte) { cancel() }
		if _, err := session.Run(ctx, request); !errors.Is(err, context.Canceled) {
			r.Fatal(err)
		}
		r.await("! pgrep -f 'slee[p] 62'")
		r.expect(session, "true", "")
	})
	run("daemons and jobs outlive the connection", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		r.expect(session, "nohup sleep 63 &", "")
		start := func(script string, seconds int) *wire.Request {
			request := shell(script)
			request.Async = &wire.Async{Seconds: seconds}
			result, err := r.try(session, request)
			if err != nil || !result.Is("started") {
				r.Fatalf("got %s, %v", value.Repr(result), err)
			}
			return &wire.Request{Module: "async_status", Args: value.NewDict("jid", result.Get("ansible_job_id"))}
		}
		patient, slow := start("until [ -e /tmp/go ]; do sleep 0.1; done; echo done", 60), start("sleep 64", 1)
		if result, _ := r.try(session, patient); !result.Is("started") || result.Is("finished") {
			r.Errorf("a running job: %s", value.Repr(result))
		}
		r.Close()
		r.await("! pgrep -f 'fixpoint-agen[t] serve'")
		r.sh("touch /tmp/go; kill $(pgrep -f '^sleep 63')")
		r.await("! pgrep -f 'fixpoint-agen[t] job|slee[p] 64'")
		session = newRig(r.T, r.lab).Session(r.target("deploy"), root())
		if result, _ := r.try(session, patient); !result.Is("finished") || result.Text("stdout") != "done" {
			r.Errorf("a finished job: %s", value.Repr(result))
		}
		if result, _ := r.try(session, slow); !result.Is("failed") || result.Text("msg") != "Timeout exceeded" {
			r.Errorf("a job over its limit: %s", value.Repr(result))
		}
	})
}
