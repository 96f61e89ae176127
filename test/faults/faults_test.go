//go:build lab

package faults

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"fixpoint/test/lab"
)

func TestFaults(t *testing.T) {
	lab.Stock(t, "tcsh", "fish", "zsh")
	s := newSite(t)
	for _, f := range slices.Concat(interruptions(), outages(), fullDisks(), folders(), logins(), crowds(), outputs()) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			s.try(t, f)
		})
	}
}

const (
	failed      = 2
	unreachable = 4
	interrupted = 99
)

func cut(t *trial) { t.network.cut() }

func killAgents(t *trial) {
	t.on(t.bad, "kill -KILL $(pgrep -f '^[^ ]*/agent-[^ ]* --fixpoint-agent serve')")
	t.network.resume()
}

func signal(number syscall.Signal) func(*trial) {
	return func(t *trial) {
		if err := t.controller.Signal(number); err != nil {
			t.Error(err)
		}
	}
}

// during names a fault after the work that it meets.
func during(f fault, w work, become bool) fault {
	f.name, f.work, f.become = f.name+" in "+w.name, w, become
	if become {
		f.name += " with become"
	}
	return f
}

func interruptions() (all []fault) {
	connection := fault{name: "the connection is cut", vars: "ansible_ssh_retries=3",
		strike: cut, status: unreachable, says: `\[bad\].*the connection to the host was lost`}
	agent := fault{name: "the agent is killed", strike: killAgents, orphan: true, status: failed, says: `\[bad\].*the agent on the host ended unexpectedly with status 137`}
	controller := fault{name: "the controller is killed", strike: signal(syscall.SIGKILL), hitsUs: true, status: 137}
	for i, f := range []fault{connection, agent, controller} {
		for _, become := range []bool{false, true} {
			all = append(all, during(f, task, become), during(f, largeCopy, become))
		}
		all = append(all, during(f, largeFetch, i%2 == 0))
		f.ran = "^first 0 1 2 3( 25[6-9])*$" // nothing that was on its way runs after the fault
		all = append(all, during(f, loop, i%2 == 1))
	}
	all = append(all, during(agent, unarchive, true), during(agent, validatedCopy, false),
		during(connection, customModule, true), during(agent, customModule, false), during(connection, rawTask, false))
	for number, w := range map[syscall.Signal]work{syscall.SIGINT: task, syscall.SIGTERM: largeCopy, syscall.SIGHUP: largeFetch} {
		f := fault{name: fmt.Sprint("the controller gets ", unix.SignalName(number)), strike: signal(number), hitsUs: true, status: interrupted, says: "User interrupted execution"}
		all = append(all, during(f, w, true))
	}
	return append(all,
		fault{name: "a command that is cut off may tidy up", strike: cut, status: unreachable, ran: "first task tidied",
			work: command("", "trap 'echo tidied >>{{ log }}; exit 1' TERM; "+holds)},
		fault{name: "a command that is cut off does not want to end", strike: cut, status: unreachable, work: command("", "trap '' TERM HUP; "+holds)},
		fault{name: "a package that is cut off is installed to the end", become: true, work: installing, setUp: makePackage, orphan: true,
			strike: cut, status: unreachable, ran: "^first installing installed$"},
		fault{name: "the connection is cut in the agent's upload", setUp: forgetAgents, work: work{tasks: everyday.tasks, stopAt: 1 << 20},
			strike: cut, status: unreachable, says: `\[bad\].*the connection to the host was lost`},
		fault{name: "the system's ssh is cut in a large copy", work: largeCopy, ssh: systemSSH, strike: cut, status: unreachable, says: `\[bad\].*via ssh`},
		fault{name: "SIGHUP under nohup", shell: `exec nohup "$@"`, work: task, strike: func(t *trial) { signal(syscall.SIGHUP)(t); t.release() }},
		fault{name: "the output is closed", shell: `set -o pipefail; "$@" | true`},
	)
}

// systemSSH is a setting that the built-in client does not have.
const systemSSH = "-o KexAlgorithms=curve25519-sha256 -o Ciphers=aes128-ctr -o MACs=umac-128@openssh.com"

func outages() []fault {
	// The limit of silence also holds while the host is well, so it allows for a busy machine.
	silent := fault{name: "the host stops answering", ssh: "-o ServerAliveInterval=1 -o ServerAliveCountMax=5",
		strike: func(t *trial) { t.network.silence() }, status: unreachable, says: `\[bad\].*the host stopped answering`}
	behindJump := silent
	behindJump.name, behindJump.ssh = "a host behind a jump host stops answering", silent.ssh+" -J DIRECT"
	const reconnects = `
- meta: reset_connection
- wait_for_connection: {timeout: 120, sleep: 0}`
	// As a boot does, this ends every login and refuses new ones for a while.
	const boot = `systemd-run -q sh -c 'systemctl stop ssh; kill -KILL $(pgrep -u deploy); sleep 1; date +%N >{{ dir }}/boot; systemctl start ssh'`
	return []fault{
		during(silent, task, true), during(silent, largeCopy, false), during(behindJump, largeCopy, false),
		{name: "the host accepts and says nothing", vars: "ansible_ssh_timeout=\"{{ 1 if run == '1' else 60 }}\"",
			setUp: "kill -STOP $(cat /run/sshd.pid)", undo: "kill -CONT $(cat /run/sshd.pid)", status: unreachable, says: `\[bad\].*Connection timed out`},
		{name: "sshd is restarted by the play", become: true, setUp: "systemctl reset-failed ssh", work: work{tasks: `
- service: {name: ssh, state: restarted}
  when: inventory_hostname == 'bad' and run == '1'` + everyday.tasks + reconnects}},
		{name: "the host reboots", become: true, setUp: "systemctl reset-failed ssh; echo 0 >$dir/boot", work: work{tasks: `
- reboot:
    boot_time_command: cat {{ dir }}/boot
    reboot_command: >-
      ` + boot + `
  when: inventory_hostname == 'bad' and run == '1'` + everyday.tasks}},
		{name: "the connection is cut between tasks", become: true, strike: func(t *trial) { cut(t); t.awaitQuiet(t.bad); t.release() }, work: work{tasks: `
- {shell: "[ ! -e {{ seen }}/../hold ] || { touch {{ seen }}/../held; while [ -e {{ seen }}/../hold ]; do sleep 0.05; done; }", delegate_to: localhost, become: false, changed_when: false}` + everyday.tasks}},
	}
}

func fullDisks() (all []fault) {
	full := fault{name: "a full disk", status: failed, says: `(?i)\[bad\].*work/file.*no space left on device`,
		setUp: "mount -t tmpfs -o size=4k,uid=1000 full $dir/work; echo old >$dir/work/file; chown deploy: $dir/work/file", undo: "mount -o remount,size=100m $dir/work"}
	for i, w := range []work{largeCopy, template, lineinfile, getURL, unarchive, largeFetch} {
		w.stopAt = 0
		all = append(all, during(full, w, i%2 == 0))
	}
	inodes := full
	inodes.name, inodes.undo = "a disk without inodes", "mount -o remount,nr_inodes=100 $dir/work"
	inodes.setUp = strings.Replace(full.setUp, "size=4k", "nr_inodes=2", 1)
	all = append(all, during(inodes, template, false))
	// It must seem to have room, or another folder would be taken.
	scratch := fault{name: "a full temporary folder", status: failed, says: `(?i)\[bad\].*/var/tmp/.*no space left on device`,
		setUp: "mount -t tmpfs -o size=1g,nr_inodes=2 full /var/tmp", undo: "test -z \"$(ls /var/tmp)\"; umount -l /var/tmp"}
	return append(all, during(scratch, getURL, false), during(scratch, work{name: unarchive.name, tasks: unarchive.tasks}, true))
}

func folders() []fault {
	remounted := func(name, option, folders string) fault {
		return fault{name: name, undo: "umount -l " + folders,
			setUp: "for d in " + folders + "; do mount --bind $d $d; mount -o remount,bind," + option + " $d; done"}
	}
	const nearlyAll = "/home /root /var/tmp /tmp"
	noexec := remounted("noexec home and temporary folders", "noexec", nearlyAll)
	noexec.work = work{tasks: `
- script: {cmd: "{{ files }}/tool {{ work }}", creates: "{{ work }}/made"}`}
	nowhere := remounted("no folder can run programs", "noexec", nearlyAll+" /dev/shm")
	nowhere.says = `no folder where the agent may run, so their tasks go through Python`
	readOnly := remounted("read-only home and temporary folders", "ro", nearlyAll)
	readOnly.setUp, readOnly.work = forgetAgents+readOnly.setUp, work{tasks: `
- copy: {content: new, dest: "{{ work }}/file", validate: test -s %s}`}
	damaged := func(name, damage string) fault {
		return fault{name: name, become: true, setUp: "for a in {/root,/home/deploy}/.ansible/.fixpoint-*/agent-*; do " + damage + "; done"}
	}
	const planted = `printf '#!/bin/sh\ntouch /tmp/fixpoint-planted\n' >$a; `
	foreign := damaged("the cached agent's folder is someone else's", planted+"chown -R alice ${a%/*}; chmod -R 777 ${a%/*}")
	return []fault{
		noexec, readOnly, nowhere,
		{name: "a full home", setUp: "mkdir /home/deploy/.ansible -p; mount -t tmpfs -o size=1m,uid=1000 full /home/deploy/.ansible", undo: "umount -l /home/deploy/.ansible"},
		damaged("the cached agent is empty", ": >$a"),
		damaged("the cached agent is truncated", "truncate -s 100000 $a"),
		damaged("the cached agent lacks its last byte", "truncate -s -1 $a"),
		damaged("the cached agent is someone else's", planted+"chown alice $a"),
		foreign,
		damaged("the cached agent's folder is a link", planted+"mv ${a%/*} $dir/cache$((++n)); ln -s $dir/cache$n ${a%/*}"),
	}
}

func logins() []fault {
	rc := func(name, code string) fault {
		return fault{name: name, become: true, undo: "mv ~deploy/.bashrc{.kept,}",
			setUp: "mv ~deploy/.bashrc{,.kept}; cat >~deploy/.bashrc <<'END'\n" + code + "\nEND"}
	}
	ending := func(f fault, status int, says string) fault {
		f.status, f.says = status, says
		return f
	}
	bare := rc("a PATH without sudo", "PATH=/nowhere")
	bare.vars = "ansible_become=true"
	// With no agent cached, all of the script must pass through the shell, and the upload through sudo.
	shell := func(name string) fault {
		return fault{name: "the login shell is " + name, become: true, undo: "usermod -s /bin/bash deploy",
			setUp: forgetAgents + "apt-get update -qq; apt-get install -qq --download-only --no-install-recommends " + name + `
for deb in $(apt-get install -qq --print-uris --no-install-recommends ` + name + ` | cut -d"'" -f2); do dpkg-deb --fsys-tarfile $(printf %b "${deb//%/\\x}" | cut -d: -f2) | tar -xhC / --exclude=usr/share/{doc,man}; done
usermod -s $(command -v ` + name + ") deploy"}
	}
	sudo := func(name, defaults string) fault {
		return fault{name: name, become: true, work: work{tasks: largeCopy.tasks}, vars: "ansible_become_password=wonderland", undo: "rm /etc/sudoers.d/x; rm -rf /var/log/sudo-io",
			setUp: "rm -rf /root/.ansible; echo deploy:wonderland | chpasswd -c SHA256; printf 'deploy ALL=(ALL) ALL\nDefaults " + defaults + "\n' >/etc/sudoers.d/x"}
	}
	return []fault{
		rc("a banner and noise", `printf 'Change your password: soon\n\033[1mhello'; head -c 200000 /dev/urandom >&2; (sleep 0.1; echo late >&2) &`),
		rc("an odd umask", "umask 077"),
		rc("no HOME or PATH", "unset HOME; PATH=/usr/bin"),
		ending(bare, failed, `\[bad\].*sudo: command not found`),
		ending(rc("too little memory for the agent", "ulimit -v 30000"), failed, `\[bad\].*the agent did not start`),
		{name: "the login shell is restricted", setUp: "usermod -s /bin/rbash deploy", undo: "usermod -s /bin/bash deploy",
			status: unreachable, says: `\[bad\].*restricted: cannot specify`},
		ending(rc("an endless banner", "yes"), unreachable, `\[bad\].*the login shell printed more than`),
		{name: "the home folder is missing", become: true, undo: "usermod -d /home/deploy deploy",
			setUp: "usermod -d /nowhere deploy", sshd: "AuthorizedKeysFile /home/%u/.ssh/authorized_keys"},
		shell("tcsh"), shell("fish"), shell("zsh"),
		{name: "the login shell is nologin", vars: "ansible_become=true", setUp: "usermod -s /usr/sbin/nologin deploy", undo: "usermod -s /bin/bash deploy",
			status: unreachable, says: `\[bad\].*This account is currently not available`},
		{name: "the password has expired", vars: "ansible_become=true", setUp: "chage -d 0 deploy", undo: "chage -d -1 deploy",
			status: unreachable, says: `\[bad\].*Your password has expired`},
		sudo("sudo gives a lecture", "lecture=always"),
		sudo("sudo has requiretty", "requiretty,!use_pty"),
		sudo("sudo has requiretty and use_pty", "requiretty,use_pty"),
		sudo("sudo logs input and output", "use_pty,log_output,log_input,!compress_io"),
		{name: "sudo allows only some commands", become: true, status: failed, says: `\[bad\].*not allowed to execute`, undo: "rm /etc/sudoers.d/x",
			setUp: "echo 'deploy ALL=(ALL) NOPASSWD: !/bin/sh' >/etc/sudoers.d/x"},
		{name: "sshd changes keys often", sshd: "RekeyLimit 1M", work: work{tasks: largeCopy.tasks}},
		{name: "sshd has MaxSessions 1", become: true, sshd: "MaxSessions 1", work: work{tasks: everyday.tasks + `
- {raw: "true", changed_when: false}
- {ping: , become_user: alice}`}},
	}
}

func crowds() []fault {
	// Each of these hosts is the same machine, so only one of them writes.
	many := work{tasks: `
- ping:
- {meta: end_host, when: "inventory_hostname is match('alias')"}` + everyday.tasks}
	return []fault{
		{name: "a jump host has the default MaxStartups", work: many, alias: 14, sshd: "MaxStartups 10:30:100", ssh: "-J relay"},
		{name: "a ProxyCommand meets the default MaxStartups", work: many, alias: 14, sshd: "MaxStartups 10:30:100",
			ssh: `-o ProxyCommand="ssh -F ssh_config -o KexAlgorithms=curve25519-sha256 -W %h:%p relay"`},
		{name: "the system's ssh meets the default MaxStartups", work: many, alias: 14, sshd: "MaxStartups 10:30:100", ssh: systemSSH + " -J relay", shell: `exec "$@" --forks 20`},
		{name: "more hosts than open files", work: many, alias: 14, shell: `ulimit -n 20; exec "$@" --forks 2`, says: "Raise `ulimit -n`"},
		{name: "two runs at once", become: true, setUp: forgetAgents, work: work{tasks: largeCopy.tasks},
			shell: `"$@" -e run=4 & "$@" && wait $!`},
	}
}

func outputs() []fault {
	garbled := func(name, code, says string) fault {
		return fault{name: name, work: command("", onBad("{ "+code+"; } >/proc/$PPID/fd/1; sleep 600;")), status: failed, says: `\[bad\].*malformed.*` + says}
	}
	return []fault{
		{name: "a command prints gigabytes", work: command("", onBad("head -c 2G /dev/zero;")), says: "printed too much to keep"},
		{name: "a daemon holds the output", become: true, work: command("", onBad("sleep 600 & echo $! >daemon;")), undo: "kill $(cat $dir/daemon)"},
		{name: "raw prints without end", status: failed, says: `\[bad\].*printed more than the limit of 256 MB`, work: work{tasks: `
- {raw: "` + onBad("stty raw; cat /dev/zero;") + `", changed_when: false}` + everyday.tasks}},
		{name: "the agent only marks time", status: failed, says: `\[bad\].*Timed out after 2 second`, work: work{tasks: `
- shell: |
    ` + onBad(`while sleep 0.01; do printf '\353\0\0\0\1\0\0\0\0'; done >/proc/$PPID/fd/1;`) + `
  timeout: "{{ 2 if inventory_hostname == 'bad' and run == '1' else 0 }}"
  changed_when: false` + everyday.tasks}},
		garbled("the reply is as large as may be", `printf '\347\0\0\0\2\20\0\0\0'; cat /dev/zero`, "bytes left over"),
		garbled("the reply is endless text", "yes", "starts with"),
		garbled("the reply claims four gigabytes", `printf '\347\0\0\0\2\377\377\377\377'`, "larger than the limit"),
		garbled("the reply is no message", `printf '\347\0\0\0\2\0\0\0\1\377'`, ""),
		garbled("the reply is to another request", `printf '\347\0\0\7\7\0\0\0\0'`, "no request"),
	}
}
