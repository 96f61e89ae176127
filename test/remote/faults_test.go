//go:build lab

package remote

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"time"

	"fixpoint/internal/remote"
	"fixpoint/internal/value"
	"fixpoint/internal/wire"
	"fixpoint/test/lab"
)

// cutConnection ends the sshd that serves deploy; the test's own logins are root's.
const cutConnection = "kill -KILL $(pgrep -u deploy -x sshd)"

func TestAgentCache(t *testing.T) {
	run := on(t, lab.Up(t, 1, "--light"))
	var none remote.Become
	const where = "dirname $(readlink /proc/$PPID/exe)"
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

// interrupted yields zeros, and calls midway once when half of them have gone.
type interrupted struct {
	left, half int
	midway     func()
}

func (f *interrupted) Read(p []byte) (int, error) {
	n := min(len(p), f.left)
	clear(p[:n])
	if f.left -= n; f.left < f.half {
		f.half = 0
		f.midway()
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func TestFaults(t *testing.T) {
	run := on(t, lab.Up(t, 1))
	var none remote.Become

	run("the connection is cut in a task", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		r.expectError(session, "echo x >>/tmp/once; "+cutConnection+"; sleep 61", unreachable, "lost")
		r.await("! pgrep -f 'slee[p] 61|fixpoint-agen[t] '")
		r.expect(session, "cat /tmp/once", "x")
	})
	run("the connection is cut between tasks", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		r.expect(session, "true", "")
		r.sh(cutConnection + "; sleep 0.2")
		r.expect(session, "echo again", "again")
	})
	run("the agent is killed", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		r.expectError(session, "kill -KILL $PPID", failed, "ended unexpectedly with status 137")
		r.expect(session, "echo again", "again")
	})
	for name, fault := range map[string]func(r *rig){
		"the connection is cut":  func(r *rig) { r.sh(cutConnection) },
		"the agent is killed":    func(r *rig) { r.sh("kill -KILL $(pgrep -f 'fixpoint-agen[t] serve /')") },
		"the controller is gone": func(r *rig) { r.Close() },
	} {
		run(name+" in a large copy", func(r *rig) {
			const size = 40 << 20
			r.sh("echo old >/srv/large")
			upload := func(session *remote.Session, midway func()) (*value.Dict, error) {
				return r.try(session, copyRequest("/srv/large", size, &interrupted{left: size, half: size / 2, midway: midway}))
			}
			if result, err := upload(r.Session(r.target("deploy"), root()), func() { fault(r) }); err == nil {
				r.Fatalf("got %s", value.Repr(result))
			}
			r.await("! pgrep -f 'fixpoint-agen[t] '")
			again := newRig(r.T, r.lab).Session(r.target("deploy"), root())
			r.expect(again, "cat /srv/large", "old")
			if result, err := upload(again, func() {}); err != nil || !result.Is("changed") {
				r.Fatalf("got %s, %v", value.Repr(result), err)
			}
			r.expect(again, "wc -c </srv/large", "41943040")
		})
	}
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
	run("sshd is restarted by the play", func(r *rig) {
		session := r.Session(r.target("deploy"), root())
		r.expect(session, "systemctl restart ssh", "")
		r.expect(session, "echo still", "still")
		r.Reset(r.target("deploy"))
		r.expect(session, "echo anew", "anew")
	})
	run("the host stops answering", func(r *rig) {
		target := r.target("deploy")
		target.SSHExtraArgs = "-o ServerAliveInterval=1 -o ServerAliveCountMax=2"
		r.Cleanup(func() { r.sh(cutConnection) })
		r.expectError(r.Session(target, none), "kill -STOP $(pgrep -u deploy -x sshd)", unreachable, "stopped answering")
		r.with("kill -STOP $(cat /run/sshd.pid); (sleep 3; kill -CONT $(cat /run/sshd.pid)) >/dev/null 2>&1 &", "true")
		target.Timeout = time.Second
		r.expectError(r.Session(target, none), "true", unreachable, "timed out")
	})
	run("malformed and endless replies", func(r *rig) {
		session := r.Session(r.target("deploy"), none)
		r.expectError(session, "yes >/proc/$PPID/fd/1", failed, "malformed")
		r.expect(session, "echo again", "again")
		r.with("sed -i '1i yes' ~alice/.bashrc", "sed -i 1d ~alice/.bashrc")
		r.expectError(r.Session(r.target("alice"), none), "true", unreachable, "printed more than")
	})
	run("a command prints gigabytes", func(r *rig) {
		session := r.Session(r.target("deploy"), none)
		if result, err := r.try(session, shell("head -c 2G /dev/zero")); err != nil || !result.Is("failed") && !result.Is("warnings") {
			r.Errorf("the lost output was not mentioned: %v, %v", result.Names(), err)
		}
		r.expect(session, "echo again", "again")
	})
}

func copyRequest(dest string, size int64, content io.Reader) *wire.Request {
	const sha1OfZeros = "c312da918d0163b8301c70a121b8b0fbd50bc601"
	file := wire.File{Name: "large", Size: size, SHA1: sha1OfZeros, Open: func() (io.ReadCloser, error) { return io.NopCloser(content), nil }}
	return &wire.Request{Module: "copy", Args: value.NewDict("src", "large", "dest", dest), Files: []wire.File{file}}
}
