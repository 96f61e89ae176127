package facts

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
)

func platform(p *probe) {
	uname := p.Uname()
	hostname, _, _ := strings.Cut(uname.Node, ".")
	fqdn := fullName(p, uname.Node)
	_, domain, _ := strings.Cut(fqdn, ".")
	bits := strconv.Itoa(strconv.IntSize)
	if shell, err := p.Open("/bin/sh"); err == nil {
		var header [5]byte // of an ELF file, whose class comes last
		_, _ = shell.Read(header[:])
		if string(header[:]) == "\x7fELF\x01" {
			bits = "32"
		}
		shell.Close()
	}
	p.set("system", uname.System, "kernel", uname.Release, "kernel_version", uname.Version, "machine", uname.Machine)
	if _, version := p.Python(); version != "" {
		p.set("python_version", version)
	}
	p.set("fqdn", fqdn, "hostname", hostname, "nodename", uname.Node, "domain", domain, "userspace_bits", bits, "architecture", uname.Machine)
	if uname.Machine == "x86_64" {
		architecture := "x86_64"
		if bits == "32" {
			architecture = "i386"
		}
		p.set("userspace_architecture", architecture)
	}
	if id := cmp.Or(p.ReadText("/var/lib/dbus/machine-id"), p.ReadText("/etc/machine-id")); id != "" {
		p.set("machine_id", id)
	}
}

func python(p *probe) {
	path, version := p.Python()
	var major, minor, micro int
	if n, _ := fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &micro); n < 3 {
		return
	}
	p.set("python", value.NewDict(
		"version", value.NewDict("major", major, "minor", minor, "micro", micro, "releaselevel", "final", "serial", 0),
		"version_info", value.NewList(major, minor, micro, "final", 0),
		"executable", path, "has_sslcontext", true, "type", "cpython",
	))
}

func systemd(p *probe) {
	if p.ServiceManager() != "systemd" {
		return
	}
	first, rest, _ := strings.Cut(p.Version("systemctl", "--version"), "\n")
	if fields := strings.Fields(first); len(fields) > 1 {
		features, _, _ := strings.Cut(rest, "\n")
		p.set("systemd", value.NewDict("features", features, "version", number(fields[1])))
	}
}

func kernelArguments(p *probe) {
	words, _ := shlex.Split(p.ReadText("/proc/cmdline"))
	last, all := value.NewDict(), value.NewDict()
	for _, word := range words {
		var setting value.Value = true
		name, text, found := strings.Cut(word, "=")
		if found {
			setting = text
		}
		last.Set(name, setting)
		if earlier, repeated := all.Lookup(name); !repeated || !found {
			all.Set(name, setting)
		} else if list, ok := earlier.(*value.List); ok {
			list.Append(setting)
		} else {
			all.Set(name, value.NewList(earlier, setting))
		}
	}
	p.set("cmdline", last, "proc_cmdline", all)
}

func dateTime(p *probe) {
	now := time.Now()
	facts := value.NewDict()
	if _, isSet := p.LookupEnv("TZ"); isSet {
		now = now.In(p.Zone())
	} else if data, err := p.ReadFile("/etc/localtime"); err == nil { // it may have changed since the agent started
		if zone, err := time.LoadLocationFromTZData("Local", data); err == nil {
			now = now.In(zone)
		}
	}
	for _, part := range [][2]string{
		{"year", "%Y"}, {"month", "%m"}, {"weekday", "%A"}, {"weekday_number", "%w"}, {"weeknumber", "%W"}, {"day", "%d"},
		{"hour", "%H"}, {"minute", "%M"}, {"second", "%S"}, {"epoch", "%s"}, {"epoch_int", "%s"}, {"date", "%Y-%m-%d"},
		{"time", "%H:%M:%S"},
	} {
		facts.Set(part[0], timefmt.Format(now, part[1]))
	}
	summer := now
	for month := 0; month < 12 && !summer.IsDST(); month++ {
		summer = now.AddDate(0, month, 0)
	}
	facts.Update(value.NewDict("iso8601_micro", now.UTC().Format("2006-01-02T15:04:05.000000Z"),
		"iso8601", now.UTC().Format(time.RFC3339), "iso8601_basic", timefmt.Format(now, "%Y%m%dT%H%M%S%f"),
		"iso8601_basic_short", now.Format("20060102T150405"), "tz", now.Format("MST"), "tz_dst", summer.Format("MST"), "tz_offset", now.Format("-0700")))
	p.set("date_time", facts)
}

func environment(p *probe) {
	variables := value.NewDict()
	for _, entry := range p.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		variables.Set(name, text)
	}
	p.set("env", variables)
}

func load(p *probe) {
	var one, five, fifteen float64
	if _, err := fmt.Sscan(p.ReadText("/proc/loadavg"), &one, &five, &fifteen); err == nil {
		p.set("loadavg", value.NewDict("1m", one, "5m", five, "15m", fifteen))
	}
}

func hostKeys(p *probe) {
	for _, folder := range []string{"/etc", "/etc/openssh", "/etc/ssh"} {
		for _, kind := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
			if fields := strings.Fields(p.ReadText(folder + "/ssh_host_" + kind + "_key.pub")); len(fields) > 1 {
				name := "ssh_host_key_" + kind + "_public"
				p.set(name, fields[1], name+"_keytype", fields[0])
			}
		}
	}
}

func user(p *probe) {
	me := p.Identity()
	name := cmp.Or(p.Getenv("LOGNAME"), p.Getenv("USER"), p.UserName(me.UID))
	account, _ := p.User(name)
	if !account.Exists() {
		account, _ = p.UserByID(me.UID)
	}
	p.set("user_id", name, "user_uid", account.UID, "user_gid", account.GID, "user_gecos", account.Comment,
		"user_dir", account.Home, "user_shell", account.Shell, "real_user_id", me.UID, "effective_user_id", me.EffectiveUID,
		"real_group_id", me.GID, "effective_group_id", me.EffectiveGID)
}
