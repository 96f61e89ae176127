package facts

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// A flavour is what Ansible calls a distribution, its family, and the file that it knows it by.
type flavour struct{ name, family, variety, file string }

func flavourOf(release map[string]string) flavour {
	const osRelease = "/etc/os-release"
	debian := func(name string) flavour { return flavour{name, "Debian", "Debian", osRelease} }
	redHat := func(name string) flavour { return flavour{name, "RedHat", "RedHat", "/etc/redhat-release"} }
	suse := func(name string) flavour { return flavour{name, "Suse", "SUSE", osRelease} }
	arch := flavour{"Archlinux", "Archlinux", "Archlinux", "/etc/arch-release"}
	known, ok := map[string]flavour{
		"debian": debian("Debian"), "raspbian": debian("Debian"), "ubuntu": debian("Ubuntu"), "kali": debian("Kali"),
		"linuxmint": debian("Linux Mint"), "devuan": debian("Devuan"), "pop": debian("Pop!_OS"),
		"rhel": redHat("RedHat"), "centos": redHat("CentOS"), "rocky": redHat("Rocky"), "almalinux": redHat("AlmaLinux"),
		"fedora": redHat("Fedora"), "scientific": redHat("Scientific"), "cloudlinux": redHat("CloudLinux"),
		"ol":   {"OracleLinux", "RedHat", "OracleLinux", "/etc/oracle-release"},
		"amzn": {"Amazon", "RedHat", "Amazon", osRelease},
		"sles": suse("SLES"), "sled": suse("SLED"), "sles_sap": suse("SLES_SAP"),
		"arch": arch, "archarm": arch, "manjaro": arch,
		"alpine": {"Alpine", "Alpine", "Alpine", "/etc/alpine-release"},
		"gentoo": {"Gentoo", "Gentoo", "Gentoo", "/etc/gentoo-release"},
	}[release["ID"]]
	if ok {
		return known
	}
	name := cmp.Or(release["NAME"], "OtherLinux")
	kin := strings.Fields(release["ID_LIKE"])
	switch {
	case strings.Contains(release["ID"]+release["ID_LIKE"], "suse"):
		return suse(name)
	case slices.Contains(kin, "debian") || slices.Contains(kin, "ubuntu"):
		return debian(name)
	case slices.Contains(kin, "rhel") || slices.Contains(kin, "fedora"):
		return redHat(name)
	case slices.Contains(kin, "arch"):
		return arch
	}
	return flavour{name, name, "NA", osRelease}
}

func distribution(p *probe) {
	release := p.OSRelease()
	kind := flavourOf(release)
	version, codename := release["VERSION_ID"], release["VERSION_CODENAME"]
	if _, inside, ok := strings.Cut(release["VERSION"], "("); ok && codename == "" {
		codename, _, _ = strings.Cut(inside, ")")
	}
	codename = cmp.Or(codename, "NA")
	minor := func() string { return append(strings.Split(version, "."), "")[1] }
	switch {
	case kind.name == "Debian":
		if point := p.ReadText("/etc/debian_version"); strings.HasPrefix(point, version+".") {
			version = point
			p.set("distribution_minor_version", minor())
		}
	case kind.name == "CentOS" && strings.Contains(release["NAME"], "Stream"):
		codename = "Stream"
	case kind.name == "CentOS": // only this file has the minor version
		if _, rest, ok := strings.Cut(p.ReadText("/etc/centos-release"), "release "+version+"."); ok {
			version += "." + strings.FieldsFunc(rest+" 0", func(c rune) bool { return c == '.' || c == ' ' })[0]
		}
	case kind.name == "Fedora":
		codename = ""
	case kind.name == "Amazon":
		p.set("distribution_minor_version", cmp.Or(minor(), "NA"))
	case kind.family == "Suse" && strings.Contains(version, "."):
		codename = minor()
		p.set("distribution_minor_version", minor())
	case strings.HasPrefix(kind.name, "SLE"):
		codename = "0"
	case kind.name == "Alpine":
		version = cmp.Or(p.ReadText(kind.file), version)
	}
	version = cmp.Or(version, "NA")
	major, _, _ := strings.Cut(version, ".")
	p.set("distribution", kind.name, "distribution_release", codename, "distribution_version", version,
		"distribution_major_version", major, "distribution_file_path", kind.file, "distribution_file_variety", kind.variety,
		"distribution_file_parsed", true, "os_family", kind.family)
}

func lsb(p *probe) {
	var id, release, description, codename string
	file := p.Settings("/etc/lsb-release")
	os := p.OSRelease()
	switch {
	case file["DISTRIB_ID"] != "":
		id, release, description, codename = file["DISTRIB_ID"], file["DISTRIB_RELEASE"], file["DISTRIB_DESCRIPTION"], file["DISTRIB_CODENAME"]
	case !p.HasProgram("lsb_release"):
		p.set("lsb", value.NewDict())
		return
	case os["ID"] == "debian" && os["VERSION_ID"] != "": // there the program only reads this file
		id, release, description, codename = "Debian", os["VERSION_ID"], os["PRETTY_NAME"], os["VERSION_CODENAME"]
	default:
		said := colonFields(p.ask("lsb_release", "-a"))
		id, release, description, codename = said["Distributor ID"], said["Release"], said["Description"], said["Codename"]
	}
	major, _, _ := strings.Cut(release, ".")
	p.set("lsb", value.NewDict("id", id, "description", description, "release", release, "codename", codename, "major_release", major))
}

// colonFields reads lines of "name: text".
func colonFields(text string) map[string]string {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, content, _ := strings.Cut(line, ":")
		fields[strings.TrimSpace(name)] = strings.TrimSpace(content)
	}
	return fields
}
