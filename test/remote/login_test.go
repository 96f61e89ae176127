//go:build lab

package remote

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote"
	"fixpoint/test/lab"
)

func TestLogin(t *testing.T) {
	run := on(t, lab.Up(t, 2, "--light"))
	var none remote.Become

	run("one connection serves several users", func(r *rig) {
		r.expect(r.Session(r.target("deploy"), none), "id -un; pwd; umask", "deploy\n/home/deploy\n0022")
		r.expect(r.Session(r.target("deploy"), root()), "id -un; pwd; echo $HOME", "root\n/home/deploy\n/root")
		for user := range strings.FieldsSeq("nobody alice daemon bin sys games man lp mail news uucp proxy nobody") {
			r.expect(r.Session(r.target("deploy"), remote.Become{User: user}), "id -un", user)
		}
		if r.traced("connected in") != 1 || r.traced("system's ssh") != 0 {
			r.Errorf("steps: %q", r.steps)
		}
	})
	run("password", func(r *rig) {
		target := r.target("alice")
		target.PrivateKeyFile, target.Password = "", "wonderland"
		r.expect(r.Session(target, none), "id -un", "alice")
		target.Password = "wrong"
		r.expectError(r.Session(target, none), "true", unreachable, "incorrect password")
	})
	run("encrypted key and ssh-agent", func(r *rig) {
		key := filepath.Join(r.home, "key")
		r.local("cp", r.lab.Key(), key)
		socket := filepath.Join(r.home, "s")
		agent := exec.CommandContext(r.Context(), "ssh-agent", "-D", "-a", socket)
		if err := agent.Start(); err != nil {
			r.Fatal(err)
		}
		r.Cleanup(func() { _ = agent.Wait() })
		r.local("sh", "-c", `for i in $(seq 50); do SSH_AUTH_SOCK=$0 ssh-add -q $1 && exit; sleep 0.1; done; exit 1`, socket, key)
		r.local("ssh-keygen", "-p", "-a", "1", "-N", "open sesame", "-f", key)
		target := r.target("deploy")
		target.PrivateKeyFile = key
		r.expectError(r.Session(target, none), "true", unreachable, "needs a passphrase")
		target.SSHExtraArgs = "-A"
		r.expect(newRig(r.T, r.lab, "SSH_AUTH_SOCK="+socket).Session(target, none), "ssh-add -l | wc -l", "1")
		target.PrivateKeyPassphrase = "open sesame"
		r.expect(r.Session(target, none), "id -un", "deploy")
	})
	run("certificates", func(r *rig) {
		ca, key, host := filepath.Join(r.home, "ca"), filepath.Join(r.home, "key"), r.write("host.pub", r.sh("cat /etc/ssh/ssh_host_ed25519_key.pub"))
		r.local("ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", ca)
		r.local("ssh-keygen", "-q", "-N", "", "-t", "ecdsa", "-f", key)
		r.local("ssh-keygen", "-s", ca, "-I", "user", "-n", "deploy", key+".pub")
		r.local("ssh-keygen", "-s", ca, "-I", "host", "-h", "-n", r.lab.Address(r, 1), host)
		r.withSSHD(fmt.Sprintf(`cd /etc/ssh; echo '%s' >ca; echo '%s' >cert; printf 'TrustedUserCAKeys /etc/ssh/ca\nHostCertificate /etc/ssh/cert\n' >sshd_config.d/ca.conf`,
			r.local("cat", ca+".pub"), r.local("cat", filepath.Join(r.home, "host-cert.pub"))), "rm /etc/ssh/sshd_config.d/ca.conf")
		r.expect(r.Session(r.target("deploy"), none), "id -un", "deploy")
		target := r.target("deploy")
		target.PrivateKeyFile = key
		target.SSHCommonArgs = "-o UserKnownHostsFile=" + r.write("known", "@cert-authority * "+r.local("cat", ca+".pub"))
		r.expect(r.Session(target, none), "id -un", "deploy")
	})
	run("host keys", func(r *rig) {
		target := r.target("deploy")
		target.SSHCommonArgs = "-o HashKnownHosts=yes"
		r.expectError(r.Session(target, none), "true", unreachable, "is not in")
		lax := target
		lax.HostKeyChecking = false
		r.expect(r.Session(lax, none), "true", "")
		r.local("ssh-keygen", "-F", target.Host, "-f", filepath.Join(r.home, ".ssh/known_hosts"))
		r.expect(r.Session(target, none), "true", "")
		target.SSHCommonArgs = "-o UserKnownHostsFile=" + r.write("rsa", target.Host+" "+r.sh("cat /etc/ssh/ssh_host_rsa_key.pub"))
		r.expect(r.Session(target, none), "true", "")
		target.SSHCommonArgs = "-o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=" + r.write("other", target.Host+" "+r.local("cat", r.lab.Key()+".pub"))
		r.expectError(r.Session(target, none), "true", unreachable, "has changed")
		target.HostKeyChecking = false
		r.expect(r.Session(target, none), "true", "")
		target.User, target.PrivateKeyFile, target.Password = "alice", "", "wonderland"
		r.expectError(r.Session(target, none), "true", unreachable, "password was not sent")
	})
	run("jump hosts with the default MaxStartups", func(r *rig) {
		r.withSSHD("mv /etc/ssh/sshd_config.d/lab.conf /root", "mv /root/lab.conf /etc/ssh/sshd_config.d")
		config := r.lab.File("ssh_config")
		for _, route := range []string{"-J " + r.lab.Host(1), "-o 'ProxyCommand ssh -F " + config + " -W %h:%p " + r.lab.Host(1) + "'"} {
			var all sync.WaitGroup
			for i := range 16 {
				target := remote.Target{Name: r.lab.Host(2), SSHArgs: "-F " + config + " " + route, HostKeyChecking: true, Timeout: time.Duration(30+i) * time.Second}
				all.Go(func() {
					if result, err := r.Session(target, none).Exec(r.Context(), "echo $SSH_CLIENT"); err != nil || !strings.HasPrefix(result.Stdout, r.lab.Address(r, 1)+" ") {
						r.Errorf("%s: %+v, %v", route, result, err)
					}
				})
			}
			all.Wait()
		}
	})
	run("the system's ssh", func(r *rig) {
		target := r.target("alice")
		target.PrivateKeyFile, target.Password, target.SSHExtraArgs = "", "wonderland", "-o Ciphers=aes128-ctr -o MACs=umac-128@openssh.com"
		r.expect(r.Session(target, remote.Become{Password: "wonderland"}), "id -un", "root")
		if r.traced("system's ssh") != 1 {
			r.Errorf("steps: %q", r.steps)
		}
		target.Port = 23
		r.expectError(r.Session(target, none), "true", unreachable, "Connection refused")
	})
	run("a closed port", func(r *rig) {
		target := r.target("deploy")
		target.Port = 23
		r.expectError(r.Session(target, none), "true", unreachable, "connection refused")
	})
	run("raw", func(r *rig) {
		for become, want := range map[remote.Become]string{none: "alice\r\n", {Password: "wonderland"}: "root\r\n"} {
			if result, err := r.Session(r.target("alice"), become).Exec(r.Context(), "id -un >&2; exit 4"); err != nil || result.Stdout != want || result.Status != 4 {
				r.Errorf("got %+v, %v", result, err)
			}
		}
	})
	run("local, chroot and containers", func(r *rig) {
		r.expect(r.Session(remote.Target{Name: "a", Connection: "local", RemoteTmp: r.home}, none), "pwd", r.home)
		r.expect(r.Session(remote.Target{Name: "b", Connection: "ansible.builtin.local", RemoteTmp: r.home}, none), "true", "")
		if r.traced("started in") != 1 {
			r.Errorf("steps: %q", r.steps)
		}
		r.expect(r.Session(remote.Target{Name: r.lab.File("2/root"), Connection: "chroot", RemoteTmp: "/var/tmp"}, none), "cat /etc/hostname", r.lab.Host(2))
		r.write("docker", `#!/bin/bash
shift 2; user=root; [ "$1" = -u ] && user=$2 && shift 2
exec ssh -F `+r.lab.File("ssh_config")+` -l $user $1 "$(printf '%q ' "${@:2}")"`)
		engine := newRig(r.T, r.lab, "PATH="+r.home+":"+os.Getenv("PATH"))
		r.expect(engine.Session(remote.Target{Name: r.lab.Host(2), Connection: "community.docker.docker", User: "deploy"}, root()), "echo $SUDO_USER", "deploy")
		r.expectError(r.Session(remote.Target{Name: "w", Connection: "winrm"}, none), "true", failed, `"winrm" is not supported`)
	})
}

func TestBecome(t *testing.T) {
	lab.Stock(t, "doas")
	run := on(t, lab.Up(t, 1, "--light"))
	// A fresh upload and a large reply show that the stream is clean both ways.
	works := func(r *rig, login string, become remote.Become, user string) {
		r.Helper()
		r.sh("rm -rf /root/.ansible/.fixpoint-* /home/*/.ansible/.fixpoint-*")
		r.expect(r.Session(r.target(login), become), "id -un; seq 30000 | tr -d 0-9 | tr '\\n' '\\003'", user+"\n"+strings.Repeat("\x03", 30000))
	}
	run("sudo with a password, a lecture and a banner", func(r *rig) {
		r.with(`echo 'Defaults lecture=always' >/etc/sudoers.d/x; sed -i '1i printf "Change your password: soon\\nhello"; echo noise >&2' ~alice/.bashrc`,
			"rm /etc/sudoers.d/x; sed -i 1d ~alice/.bashrc")
		works(r, "alice", remote.Become{Password: "wonderland"}, "root")
		works(r, "alice", remote.Become{User: "deploy", Password: "wonderland", Flags: "-H -S -n -i"}, "deploy")
		works(r, "alice", remote.Become{Method: "community.general.sudosu", User: "deploy", Password: "wonderland"}, "deploy")
		works(r, "alice", remote.Become{Method: "dzdo", Exe: "sudo", Password: "wonderland"}, "root")
		r.expectError(r.Session(r.target("alice"), remote.Become{Password: "wrong"}), "true", failed, "Incorrect sudo password")
		r.expectError(r.Session(r.target("alice"), root()), "true", failed, "Missing sudo password")
		r.expectError(r.Session(r.target("deploy"), remote.Become{User: "ghost"}), "true", failed, "unknown user")
	})
	run("requiretty", func(r *rig) {
		r.with("echo 'Defaults requiretty' >/etc/sudoers.d/x", "rm /etc/sudoers.d/x")
		works(r, "deploy", root(), "root")
		works(r, "alice", remote.Become{Password: "wonderland"}, "root")
	})
	run("su", func(r *rig) {
		works(r, "root", remote.Become{Method: "su", User: "alice"}, "alice")
		works(r, "deploy", remote.Become{Method: "su", User: "alice", Password: "wonderland"}, "alice")
		r.expectError(r.Session(r.target("deploy"), remote.Become{Method: "su", User: "alice", Password: "wrong"}), "true", failed, "Incorrect su password")
		r.expectError(r.Session(r.target("deploy"), remote.Become{Method: "su"}), "true", failed, "Missing su password")
	})
	run("doas", func(r *rig) {
		r.sh(`apt-get update -qq && apt-get install -qq -y doas >/dev/null && printf 'permit alice\npermit nopass deploy\n' >/etc/doas.conf`)
		works(r, "deploy", remote.Become{Method: "doas"}, "root")
		works(r, "alice", remote.Become{Method: "community.general.doas", Password: "wonderland"}, "root")
		r.expectError(r.Session(r.target("alice"), remote.Become{Method: "doas", Password: "wrong"}), "true", failed, "Incorrect doas password")
		r.expectError(r.Session(r.target("alice"), remote.Become{Method: "doas"}), "true", failed, "Missing doas password")
	})
	run("a become agent follows the accounts", func(r *rig) {
		alice := r.Session(r.target("deploy"), remote.Become{User: "alice"})
		r.expect(alice, "id -Gn", "alice sudo")
		r.expect(alice, "true", "")
		if r.traced("started in") != 1 {
			r.Error("the agent restarted for nothing")
		}
		r.expect(r.Session(r.target("deploy"), root()), "usermod -aG staff alice; echo 'alice - nofile 777' >/etc/security/limits.d/x.conf", "")
		r.expect(alice, "id -Gn; ulimit -n", "alice sudo staff\n777")
	})
	run("so does the login user, unless the play has shut the door", func(r *rig) {
		login, admin := r.Session(r.target("deploy"), remote.Become{}), r.Session(r.target("deploy"), root())
		r.expect(admin, "usermod -aG staff deploy", "")
		r.expect(login, "id -Gn | grep -ow staff", "staff")
		r.expect(admin, "echo 'deploy - nofile 555' >/etc/security/limits.d/y.conf; useradd stranger", "")
		r.expect(login, "ulimit -n", "555")
		r.expect(admin, "useradd another", "")
		r.expect(login, "true", "")
		if r.traced("connected in") != 3 {
			r.Errorf("steps: %q", r.steps)
		}
		r.Cleanup(func() { r.sh("mv ~deploy/shut ~deploy/.ssh/authorized_keys") })
		r.expect(admin, "rm /etc/security/limits.d/y.conf; mv ~deploy/.ssh/authorized_keys ~deploy/shut", "")
		r.expect(login, "ulimit -n", "555")
	})
	run("a window goes on in order on a new agent", func(r *rig) {
		r.Cleanup(func() { r.sh("rm -f /etc/sudoers.d/item*") })
		session := r.Session(r.target("deploy"), root())
		var sent []*remote.Pending
		for i := range 12 {
			request := shell(fmt.Sprintf("echo %d >>/tmp/order; [ $((%[1]d %% 4)) != 1 ] || install -m 440 /dev/null /etc/sudoers.d/item%[1]d", i))
			request.After = i > 0
			pending, err := session.Send(r.Context(), request)
			if err != nil {
				r.Fatal(err)
			}
			sent = append(sent, pending)
		}
		for _, pending := range sent {
			if _, err := pending.Wait(r.Context()); err != nil {
				r.Fatal(err)
			}
		}
		r.expect(session, "xargs </tmp/order", "0 1 2 3 4 5 6 7 8 9 10 11")
		if r.traced("started in") != 4 {
			r.Errorf("steps: %q", r.steps)
		}
	})
	run("agents stay while tasks start no program", func(r *rig) {
		for range 3 {
			for _, become := range []remote.Become{root(), {User: "alice"}} {
				request := &wire.Request{Module: "file", Args: value.NewDict("path", "/tmp", "state", "directory")}
				if _, err := r.try(r.Session(r.target("deploy"), become), request); err != nil {
					r.Fatal(err)
				}
			}
		}
		if r.traced("started in") != 2 {
			r.Errorf("steps: %q", r.steps)
		}
	})
}
