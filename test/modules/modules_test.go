//go:build lab

// Package modules tests what native modules do as root, on a lab host.
package modules

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote"
	"fixpoint/test/lab"
)

type host struct {
	*testing.T
	lab     *lab.Lab
	session *remote.Session
}

func (h host) run(mode wire.Mode, task string) *value.Dict {
	h.Helper()
	return h.send(mode, task).Result
}

// send runs a task written as a module's name and its arguments in JSON.
func (h host) send(mode wire.Mode, task string) *wire.Reply {
	h.Helper()
	name, text, _ := strings.Cut(task, " ")
	parsed, err := value.ParseJSON(text)
	if err != nil {
		h.Fatal(err)
	}
	request := &wire.Request{Module: name, Args: parsed.(*value.Dict), Mode: mode}
	if content, ok := request.Args.Delete("content"); ok {
		data := []byte(content.(string))
		request.Files = []wire.File{{Content: data, Size: int64(len(data)), SHA1: fmt.Sprintf("%x", sha1.Sum(data))}}
	}
	reply, err := h.session.Run(h.Context(), request)
	if err != nil {
		h.Fatal(err)
	}
	return reply
}

func (h host) sh(script string) string { return h.lab.Sh(h.T, 1, script) }

func status(result *value.Dict) string {
	switch {
	case result.Is("failed"):
		return "failed"
	case result.Is("changed"):
		return "changed"
	}
	return "ok"
}

func (h host) expect(want, task string) *value.Dict {
	h.Helper()
	result := h.run(wire.Live, task)
	if status(result) != want {
		h.Errorf("%s: want %s, got %.600s", task, want, value.Repr(result))
	}
	return result
}

func asRoot(t *testing.T, pool *remote.Pool, hosts *lab.Lab) *remote.Session {
	return pool.Session(remote.Target{
		Name: "host", Connection: "ssh", Host: hosts.Address(t, 1), User: "root", PrivateKeyFile: hosts.Key(), Timeout: 20 * time.Second,
		HostKeyChecking: true, SSHCommonArgs: "-o UserKnownHostsFile=" + hosts.File("known_hosts"),
	}, remote.Become{})
}

func TestAsRoot(t *testing.T) {
	lab.Stock(t, "hello", "libnss-extrausers")
	hosts := lab.Up(t, 1)
	pool := remote.NewPool(remote.Options{Environ: os.Environ()})
	defer pool.Close()
	session := asRoot(t, pool, hosts)
	hosts.Sh(t, 1, "apt-get update; touch -d '1 hour ago' /var/lib/dpkg/status") // which outdates apt's cache
	t.Run("plan", func(t *testing.T) { planPredictsTheRun(host{t, hosts, session}) })
	t.Run("plan ahead of the lists", func(t *testing.T) { planAheadOfTheLists(host{t, hosts, session}) })
	t.Run("a password of marks alone", func(t *testing.T) { passwordOfMarks(host{t, hosts, session}) })
	t.Run("name services", func(t *testing.T) { accountsBeyondTheFiles(host{t, hosts, session}) })
	t.Run("bind mount", func(t *testing.T) { bindMountedFile(host{t, hosts, session}) })
	t.Run("no Python", func(t *testing.T) { factsWithoutPython(host{t, hosts, session}) })
}

func planPredictsTheRun(h host) {
	h.planThenRun([][2]string{
		{"changed", `group {"name": "crew", "system": true}`},
		{"changed", `user {"name": "bob", "groups": "crew", "password": "$6$a$b"}`},
		{"ok", `user {"name": "bob", "groups": "crew", "password": "$6$a$b"}`},
		{"changed", `user {"name": "svc", "system": true, "group": "crew", "create_home": false}`},
		{"failed", `group {"name": "crew", "state": "absent"}`},
		{"changed", `group {"name": "crew", "gid": 2500}`},
		{"ok", `user {"name": "svc", "group": "crew", "create_home": false}`},
		{"changed", `lineinfile {"path": "~bob/.profile", "line": "umask 077"}`},
		{"changed", `user {"name": "bob", "home": "/srv/bob", "move_home": true}`},
		{"ok", `lineinfile {"path": "/srv/bob/.profile", "line": "umask 077", "owner": "bob", "group": "bob"}`},
		{"changed", `cron {"name": "x", "user": "bob", "job": "true"}`},
		{"ok", `cron {"name": "x", "user": "bob", "job": "true"}`},
		{"changed", `user {"name": "bob", "state": "absent", "remove": true}`},
		{"ok", `group {"name": "bob", "state": "absent"}`},
		{"ok", `file {"path": "/srv/bob", "state": "absent"}`},
		{"failed", `service {"name": "demo", "state": "started"}`},
		{"changed", `copy {"dest": "/lib/systemd/system/demo.service", "content": "[Service]\nExecStart=/bin/sleep 600\n[Install]\nWantedBy=default.target\n"}`},
		{"changed", `systemd {"name": "demo", "state": "started", "enabled": true, "daemon_reload": true}`},
		{"ok", `service {"name": "demo.service", "state": "started", "enabled": true}`},
		{"changed", `systemd {"name": "demo", "state": "stopped", "masked": true}`},
		{"failed", `service {"name": "demo", "state": "started"}`},
		{"ok", `apt {"name": "hello", "only_upgrade": true}`},
		{"failed", `apt {"name": "no-such-package", "only_upgrade": true}`},
		{"failed", `apt {"name": ["hello", ""]}`},
		{"changed", `apt {"name": "hello"}`},
		{"ok", `package {"name": "hello", "state": "latest"}`},
		{"changed", `apt {"name": "hello", "state": "absent"}`},
		{"ok", `apt {"name": "hello", "state": "absent"}`},
	})
}

// planThenRun takes each task after the status that it must have.
func (h host) planThenRun(tasks [][2]string) {
	const snapshot = "find /etc /home /srv /usr/lib/systemd /var/lib/dpkg /var/cache/apt /var/spool -printf '%p %C@\n'"
	before := h.sh(snapshot)
	var plan []*value.Dict
	for _, task := range tasks {
		plan = append(plan, h.run(wire.Plan, task[1]))
	}
	if changed := diff.Diff("before", []byte(before), "after", []byte(h.sh(snapshot))); changed != nil {
		h.Errorf("the plan changed the host:\n%s", changed)
	}
	for i, task := range tasks {
		result := h.expect(task[0], task[1])
		for _, key := range []string{"changed", "failed", "uid", "gid", "group", "home", "shell", "mode"} {
			if !value.Equal(plan[i].Get(key), result.Get(key)) {
				h.Errorf("%s: %s is %v, but the plan said %.600s", task[1], key, result.Get(key), value.Repr(plan[i]))
				break
			}
		}
	}
}

func planAheadOfTheLists(h host) {
	// A plan fetches the lists of the sources that are there, but not those of one that it would add.
	h.run(wire.Plan, `copy {"dest": "/etc/apt/sources.list.d/widget.list", "content": "deb file:/srv/widgets ./"}`)
	h.run(wire.Plan, `apt {"update_cache": true}`)
	for _, task := range [][2]string{
		{"apt-get update", `apt {"name": "widget"}`},
		{"widget", `file {"path": "/etc/widget/default", "state": "absent"}`},
		{"", `apt {"name": "widget"}`},
	} {
		reply := h.send(wire.Plan, task[1])
		if cmp.Or(reply.Unknown, &wire.Unknown{}).After != task[0] {
			h.Errorf("%s: want it to depend on %q, got %.600s", task[1], task[0], value.Repr(reply.Result))
		}
	}
}

func passwordOfMarks(h host) {
	h.expect("changed", `user {"name": "barred", "password": "!!"}`)
	h.expect("ok", `user {"name": "barred", "password": "!!"}`)
	if got := h.sh("getent shadow barred | cut -d: -f2"); got != "!!" {
		h.Errorf("the password is %q", got)
	}
}

func accountsBeyondTheFiles(h host) {
	h.expect("changed", `apt {"name": "libnss-extrausers"}`)
	h.sh(`echo 'far:x:7000:7000::/home/far:/bin/sh' >/var/lib/extrausers/passwd; echo 'away:x:7000:alice' >/var/lib/extrausers/group
		sed -i -E 's/^(passwd|group):.*/& extrausers/' /etc/nsswitch.conf`)
	result := h.expect("changed", `copy {"dest": "/srv/far", "content": "", "owner": "far", "group": "away"}`)
	if result.Get("uid") != 7000 || result.Get("group") != "away" {
		h.Error(value.Repr(result))
	}
	h.expect("ok", `user {"name": "far", "create_home": false}`)
	h.expect("ok", `user {"name": "alice", "groups": "away", "append": true}`)
}

func bindMountedFile(h host) {
	h.sh("echo old | tee /srv/source >/srv/mounted; mount --bind /srv/source /srv/mounted")
	h.expect("failed", `lineinfile {"path": "/srv/mounted", "line": "new"}`)
	h.expect("changed", `lineinfile {"path": "/srv/mounted", "line": "new", "unsafe_writes": true}`)
	if got := h.sh("cat /srv/source; find /srv -name '.fixpoint*'"); got != "old\nnew" {
		h.Errorf("got %q", got)
	}
}

func factsWithoutPython(h host) {
	h.sh("rm /usr/bin/python3*")
	facts := h.expect("ok", "setup {}").Dict("ansible_facts")
	if facts.Has("ansible_python") || facts.Get("ansible_os_family") != "Debian" {
		h.Error(value.Repr(facts))
	}
}
