//go:build lab

package modules

import (
	"os"
	"testing"

	"fixpoint/internal/remote"
	"fixpoint/test/lab"
)

func TestPlanPredictsSettings(t *testing.T) {
	lab.Stock(t, "ufw", "acl")
	hosts := lab.Up(t, 1)
	pool := remote.NewPool(remote.Options{Environ: os.Environ()})
	defer pool.Close()
	hosts.Sh(t, 1, `apt-get update; apt-get install -y --no-install-recommends ufw acl; sed -i '/^IPT_SYSCTL/d' /etc/default/ufw
		ufw logging off; ufw allow 22/tcp; iptables -A FORWARD -j DROP; timedatectl set-timezone Etc/UTC`)
	var tasks [][2]string
	twice := func(task string) { tasks = append(tasks, [2]string{"changed", task}, [2]string{"ok", task}) }
	once := func(status, task string) { tasks = append(tasks, [2]string{status, task}) }
	once("ok", `iptables {"chain": "FORWARD", "jump": "DROP"}`)
	once("changed", `iptables {"chain": "FORWARD", "flush": true}`)
	twice(`iptables {"chain": "FORWARD", "jump": "DROP"}`)
	twice(`iptables {"chain": "OWN", "chain_management": true}`)
	twice(`iptables {"chain": "OWN", "protocol": "tcp", "destination_port": 80, "jump": "ACCEPT"}`)
	twice(`iptables {"chain": "FORWARD", "policy": "DROP"}`)
	once("ok", `ufw {"rule": "allow", "port": 22, "proto": "tcp"}`)
	twice(`ufw {"rule": "allow", "port": 80, "proto": "tcp"}`)
	twice(`ufw {"rule": "allow", "port": 80, "proto": "tcp", "delete": true}`)
	twice(`ufw {"state": "enabled"}`)
	twice(`ufw {"default": "reject"}`)
	once("changed", `user {"name": "bob"}`)
	once("changed", `file {"path": "/srv/team", "state": "directory"}`)
	twice(`acl {"path": "/srv/team", "entry": "user:bob:rwx", "state": "present"}`)
	twice(`acl {"path": "/srv", "entry": "user:alice:r-x", "state": "present"}`)
	twice(`acl {"path": "/srv", "entry": "user:alice", "state": "absent"}`)
	twice(`alternatives {"name": "tool", "link": "/usr/local/bin/tool", "path": "/usr/bin/true"}`)
	twice(`alternatives {"name": "tool", "path": "/usr/bin/false", "priority": 90, "state": "auto"}`)
	once("ok", `file {"path": "/etc/alternatives/tool", "src": "/usr/bin/false", "state": "link"}`)
	twice(`pam_limits {"domain": "bob", "limit_type": "soft", "limit_item": "nofile", "value": 4096}`)
	twice(`timezone {"name": "Europe/Oslo"}`)
	host{t, hosts, asRoot(t, pool, hosts)}.planThenRun(tasks)
}
