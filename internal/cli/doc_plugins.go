package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"fixpoint/internal/core/value"
	"fixpoint/internal/python"
	"fixpoint/internal/report"
	"fixpoint/internal/template"
)

// docOfPlugins answers for all but modules. Their manuals are the installed Ansible's, so its own program shows them.
func (a *app) docOfPlugins(ctx context.Context, f *docFlags, flags *pflag.FlagSet, names []string) error {
	installed := python.NewFinder(a.config).Installation()
	if installed == nil {
		return a.listNativePlugins(f)
	}
	var args []string
	flags.Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		switch {
		case isList:
			for _, item := range list.GetSlice() {
				args = append(args, "--"+flag.Name+"="+item)
			}
		case flag.NoOptDefVal != "":
			args = append(args, "--"+flag.Name)
		default:
			args = append(args, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return a.runInstalled(ctx, installed, "doc", append(args, names...))
}

func nativePlugins(kind string) []string {
	switch kind {
	case "filter", "test", "lookup":
		return slices.Sorted(maps.Keys(template.Natives(template.Kind(kind))))
	}
	return strings.Fields(map[string]string{
		"become":     "su sudo community.general.doas community.general.dzdo community.general.sudosu ansible.netcommon.enable",
		"cache":      "jsonfile memory",
		"callback":   "default junit minimal oneline ansible.posix.json ansible.posix.profile_tasks ansible.posix.timer",
		"connection": "local ssh ansible.netcommon.network_cli community.docker.docker community.general.chroot community.general.incus community.general.lxd containers.podman.podman kubernetes.core.kubectl",
		"inventory":  "advanced_host_list auto constructed host_list ini script toml yaml",
		"shell":      "sh",
		"strategy":   "debug free host_pinned linear",
		"vars":       "host_group_vars",
	}[kind])
}

func (a *app) listNativePlugins(f *docFlags) error {
	if !f.list {
		return python.NeedsAnsible("a manual of anything but a module")
	}
	listed := value.NewDict()
	for _, name := range nativePlugins(f.kind) {
		if !strings.Contains(name, ".") {
			name = "ansible.builtin." + name
		}
		listed.Set(name, "Built into fixpoint.")
		if !f.json {
			a.screen.Print(report.Plain, name)
		}
	}
	if !f.json {
		return nil
	}
	text, err := value.NiceJSON().Encode(listed)
	a.screen.Print(report.Plain, text)
	return err
}
