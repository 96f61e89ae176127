package verify

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
)

// whyUnseen says why what a task did may have been missed altogether, or returns "".
func (o *outcome) whyUnseen() string {
	for _, it := range o.items {
		switch {
		case it.status == event.HeldBack:
			return "it was held back: " + it.data.Text("msg")
		case it.status == event.Unknown:
			return "it depends on a task that was held back"
		case it.status == event.Skipped:
		case it.observation != nil && it.observation.Missed != "":
			return it.observation.Missed
		case o.is("uri") && !isReading(it.args.Text("method")) && !isLoopback(it.args.Text("url")):
			return "it writes to an API on another machine"
		case o.is("reboot", "synchronize", "fetch") && it.status == event.Changed:
			return "what this module does is not watched"
		case it.observation != nil && o.usesDatabase():
			return "a database's contents are not watched"
		}
	}
	return ""
}

// whyNotProved says why a task was not wholly watched, or returns "".
func (o *outcome) whyNotProved() string {
	if why := o.whyUnseen(); why != "" {
		return why
	}
	if at := slices.IndexFunc(o.touches, touch.isCoincidence); at >= 0 {
		return o.touches[at].Name + " changed while it ran, in one run only, which may be another process's doing"
	}
	for _, it := range o.items {
		switch {
		case it.observation == nil && it.effects && it.status == event.Changed:
			return "its module ran a program whose effects it does not record"
		case it.observation == nil:
		case it.observation.Rootless:
			return "without root, only what the login user can read was watched"
		case o.isCommand() && slices.ContainsFunc(strings.Fields("curl wget ssh scp rsync kubectl helm docker podman aws gcloud az iptables nft sysctl"),
			func(program string) bool { return runs(allText(it.args), program) }):
			return "it may act on another machine, a container or the kernel, which are not watched"
		case it.args.Has("_raw_params") && it.data.Has("ansible_job_id") && !it.data.Is("finished"):
			return "it was still running when the task ended"
		}
	}
	return ""
}

func (o *outcome) usesDatabase() bool {
	for _, name := range strings.Fields("postgresql mysql mariadb mongodb redis rabbitmq") {
		if strings.Contains(o.module, name) {
			return true
		}
	}
	return o.isCommand() && slices.ContainsFunc(strings.Fields("psql mysql mariadb mongosh redis-cli"), func(program string) bool { return runs(allText(o.args()), program) })
}

// runs reports whether a shell command has a program's name as one of its words.
func runs(command, program string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n;|&()`'\"", c) }),
		func(word string) bool { return word == program || strings.HasSuffix(word, "bin/"+program) })
}

func isReading(method string) bool {
	return slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, strings.ToUpper(cmp.Or(method, "GET")))
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Hostname() == "localhost" || ip.IsLoopback()
}
