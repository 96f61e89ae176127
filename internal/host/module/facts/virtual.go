package facts

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// A detection gathers signs of virtualization. The first decides the type and role.
type detection struct {
	kind, role  string
	guest, host []string
}

func (s *detection) note(seen bool, role, kind string, others ...string) {
	if !seen {
		return
	}
	s.kind = cmp.Or(s.kind, kind)
	s.role = cmp.Or(s.role, role)
	list := &s.guest
	if role == "host" {
		list = &s.host
	}
	for _, technology := range append(others, kind) {
		if !slices.Contains(*list, technology) {
			*list = append(*list, technology)
		}
	}
}

func virtual(p *probe) {
	var s detection
	containers(p, &s)
	machines(p, &s)
	modules := "\n" + p.ReadText("/proc/modules")
	s.note(strings.Contains(modules, "\nkvm "), "host", "kvm")
	s.note(strings.Contains(modules, "\nvboxdrv "), "host", "virtualbox")
	s.note(strings.Contains(modules, "\nvirtio "), "guest", "kvm")
	s.note(p.Exists("/dev/kvm"), "host", "kvm")
	p.set("virtualization_type", cmp.Or(s.kind, "NA"), "virtualization_role", cmp.Or(s.role, "NA"),
		"virtualization_tech_guest", value.ListOf(s.guest), "virtualization_tech_host", value.ListOf(s.host))
}

func containers(p *probe, s *detection) {
	groups := p.ReadText("/proc/1/cgroup")
	environment := "\x00" + p.ReadText("/proc/1/environ")
	s.note(strings.Contains(groups, "/docker/") || strings.Contains(groups, "/docker-"), "guest", "docker", "container")
	s.note(strings.Contains(groups, "/lxc/") || strings.Contains(groups, "/machine.slice/machine-lxc"), "guest", "lxc", "container")
	s.note(strings.Contains(groups, "/system.slice/containerd.service"), "guest", "containerd", "container")
	if _, rest, ok := strings.Cut(environment, "\x00container="); ok {
		kind, _, _ := strings.Cut(rest, "\x00")
		if kind != "lxc" && kind != "podman" {
			kind = "container"
		}
		s.note(true, "guest", kind, "container")
	}
	if p.Exists("/proc/vz") && !p.Exists("/proc/lve") {
		s.note(p.Exists("/proc/bc"), "host", "openvz")
		s.note(!p.Exists("/proc/bc"), "guest", "openvz", "container")
	}
	kind := p.ReadText("/run/systemd/container")
	s.note(kind != "", "guest", kind, "container")
	s.note(p.Exists("/.dockerenv") || p.Exists("/.dockerinit"), "guest", "docker", "container")
}

func machines(p *probe, s *detection) {
	if p.Exists("/proc/xen") {
		controls := strings.Contains(p.ReadText("/proc/xen/capabilities"), "control_d")
		s.note(controls, "host", "xen")
		s.note(!controls, "guest", "xen")
	}
	dmi := func(name string) string { return p.ReadText("/sys/devices/virtual/dmi/id/" + name) }
	product := dmi("product_name")
	vendor := dmi("sys_vendor")
	bios := dmi("bios_vendor")
	among := func(text string, names ...string) bool { return slices.Contains(names, text) }
	s.note(among(product, "KVM", "KVM Server", "Bochs", "AHV", "CloudStack KVM Hypervisor"), "guest", "kvm")
	s.note(vendor == "oVirt", "guest", "oVirt")
	s.note(vendor == "Red Hat" && dmi("product_family") == "RHV", "guest", "RHV")
	s.note(product == "RHEV Hypervisor", "guest", "RHEV")
	s.note(strings.HasPrefix(product, "VMware"), "guest", "VMware")
	s.note(among(product, "OpenStack Compute", "OpenStack Nova") || vendor == "OpenStack Foundation", "guest", "openstack")
	s.note(bios == "Xen", "guest", "xen")
	s.note(bios == "innotek GmbH", "guest", "virtualbox")
	s.note(among(bios, "Amazon EC2", "DigitalOcean", "Hetzner", "Linode"), "guest", "kvm")
	s.note(among(vendor, "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix"), "guest", "kvm")
	s.note(vendor == "KubeVirt", "guest", "KubeVirt")
	s.note(vendor == "Microsoft Corporation", "guest", "VirtualPC")
	s.note(strings.HasPrefix(vendor, "Parallels"), "guest", "parallels")
	processors := p.ReadText("/proc/cpuinfo")
	s.note(strings.Contains(processors, "QEMU Virtual CPU"), "guest", "kvm")
	s.note(strings.Contains(processors, "User Mode Linux"), "guest", "uml")
}
