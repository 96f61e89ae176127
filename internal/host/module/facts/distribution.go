package facts

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

const (
	osRelease   = "/etc/os-release"
	archRelease = "/etc/arch-release"
)

// A flavour is what Ansible calls a distribution, and the kind and path of the file that it knows it by.
type flavour struct{ name, variety, file string }

// flavourOf goes by a vendor's own release file, then by the words in os-release, and last by its NAME.
func flavourOf(p *probe, release map[string]string) flavour {
	id, text := release["ID"], p.ReadText(osRelease)
	redHat := p.ReadText("/etc/redhat-release")
	switch {
	case id == "ol":
		return flavour{"OracleLinux", "OracleLinux", "/etc/oracle-release"}
	case id == "centos" && strings.Contains(release["NAME"], "Stream"):
		return flavour{"CentOS", "CentOS", "/etc/centos-release"}
	case id == "tencentos":
		return flavour{"TencentOS", "CentOS", "/etc/centos-release"}
	case strings.Contains(redHat, "Red Hat"):
		return flavour{"RedHat", "RedHat", "/etc/redhat-release"}
	case redHat != "":
		return flavour{strings.Fields(redHat)[0], "RedHat", "/etc/redhat-release"}
	case id == "amzn":
		return flavour{"Amazon", "Amazon", osRelease}
	case p.Exists(archRelease):
		return flavour{"Archlinux", "Archlinux", archRelease}
	case strings.Contains(text, "Arch Linux"):
		return flavour{"Archlinux", "Archlinux", osRelease}
	case slices.Contains([]string{"server-sap", "sles-sap"}, release["VARIANT_ID"]), id == "sles_sap":
		return flavour{"SLES_SAP", "SUSE", osRelease}
	case release["VARIANT_ID"] == "transactional" && strings.Contains(text, "SUSE"):
		return flavour{"SL-Micro", "SUSE", osRelease}
	case strings.Contains(strings.ToLower(text), "suse"):
		return flavour{release["NAME"], "SUSE", osRelease}
	case id == "flatcar":
		return flavour{"Flatcar", "Flatcar", osRelease}
	}
	for _, own := range []flavour{
		{"Alpine", "Alpine", "/etc/alpine-release"}, {"Gentoo", "Gentoo", "/etc/gentoo-release"},
		{"Altlinux", "Altlinux", "/etc/altlinux-release"}, {"Slackware", "Slackware", "/etc/slackware-version"},
		{"OpenWrt", "OpenWrt", "/etc/openwrt_release"},
	} {
		if p.Exists(own.file) {
			return own
		}
	}
	for _, file := range []string{osRelease, "/etc/lsb-release"} {
		if name := debianDerivative(p.ReadText(file)); name != "" {
			return flavour{name, "Debian", file}
		}
	}
	return flavour{cmp.Or(release["NAME"], "OtherLinux"), "NA", osRelease}
}

// vendorMark returns the words that tell a vendor's release file from that of a rebuild, if the file has them.
func vendorMark(p *probe, kind flavour) string {
	marks := map[string]string{"RedHat": "Red Hat", "OracleLinux": "Oracle Linux", "Altlinux": "ALT"}
	mark := marks[kind.variety]
	if !strings.Contains(p.ReadText(kind.file), mark) {
		return ""
	}
	return mark
}

// debianDerivative returns the name that goes with the first of these words that a release file has, or "".
func debianDerivative(text string) string {
	for _, known := range [][2]string{
		{"Debian", "Debian"}, {"Raspbian", "Debian"}, {"Ubuntu", "Ubuntu"}, {"SteamOS", "SteamOS"}, {"Kali", "Kali"},
		{"Parrot", "Parrot"}, {"Devuan", "Devuan"}, {"Cumulus", "Cumulus Linux"}, {"Mint", "Linux Mint"}, {"UOS", "Uos"},
		{"uos", "Uos"}, {"Deepin", "Deepin"}, {"deepin", "Deepin"}, {"LMDE", "Linux Mint Debian Edition"},
	} {
		if strings.Contains(text, known[0]) {
			return known[1]
		}
	}
	return ""
}

// familyOf returns the fact os_family. A distribution that is in none is a family of its own.
func familyOf(name string) string {
	for family, members := range map[string]string{
		"Debian": "Cumulus Linux,Deepin,Devuan,Kali,KDE neon,Linux Mint,Linux Mint Debian Edition,Neon,OSMC,Pardus GNU/Linux," +
			"Parrot,Pop!_OS,Raspbian,SteamOS,Ubuntu,Univention Corporate Server,Uos",
		"RedHat": "Alibaba,AlmaLinux,Amazon,Ascendos,CentOS,CloudLinux,EulerOS,EuroLinux,Fedora,Kylin Linux Advanced Server," +
			"MIRACLE,openEuler,OracleLinux,OVS,Rocky,Scientific,TencentOS,Virtuozzo,XenServer",
		"Suse":       "ALP-Dolomite,openSUSE,openSUSE Leap,openSUSE MicroOS,openSUSE Tumbleweed,SL-Micro,SLED,SLES,SLES_SAP",
		"Archlinux":  "Antergos,Manjaro",
		"Gentoo":     "Funtoo",
		"ClearLinux": "Clear Linux Mix,Clear Linux OS",
	} {
		if slices.Contains(strings.Split(members, ","), name) {
			return family
		}
	}
	return name
}

// codenameIn returns the words in a version's brackets. With a digit among them they are no name.
func codenameIn(version string) string {
	_, inside, _ := strings.Cut(version, "(")
	inside, _, _ = strings.Cut(inside, ")")
	if strings.ContainsAny(inside, "0123456789") {
		return ""
	}
	return inside
}

// debianVersion returns the most exact version. Testing and unstable have none in os-release.
func debianVersion(p *probe, version, point string) string {
	if strings.Contains(point, ".") {
		return point
	}
	if version != "" {
		return version
	}
	return cmp.Or(colonFields(p.ask("lsb_release", "-a"))["Release"], point)
}

func distribution(p *probe) {
	release := p.OSRelease()
	kind := flavourOf(p, release)
	version := release["VERSION_ID"]
	codename := cmp.Or(release["VERSION_CODENAME"], release["UBUNTU_CODENAME"], codenameIn(release["VERSION"]), "NA")
	minor := func() string { return append(strings.Split(version, "."), "")[1] }
	var minorVersion string
	switch {
	case kind.name == "Debian":
		point := p.ReadText("/etc/debian_version")
		minorVersion = append(strings.Split(point, "."), "")[1]
		if release["ID"] == "debian" {
			version = debianVersion(p, version, point)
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
		minorVersion = cmp.Or(minor(), "NA")
	case kind.variety == "SUSE" && strings.Contains(version, "."):
		codename = minor()
	case strings.HasPrefix(kind.name, "SLE"):
		codename = "0"
	case kind.name == "Alpine":
		version = cmp.Or(p.ReadText(kind.file), version)
	}
	version = cmp.Or(version, "NA")
	major, _, _ := strings.Cut(version, ".")
	p.set("distribution", kind.name, "distribution_release", codename, "distribution_version", version,
		"distribution_major_version", major, "distribution_file_path", kind.file, "distribution_file_variety", kind.variety)
	if kind.file != archRelease { // which counts by being there, and is empty
		p.set("distribution_file_parsed", true)
	}
	mark := vendorMark(p, kind)
	if mark != "" {
		p.set("distribution_file_search_string", mark)
	}
	if minorVersion != "" {
		p.set("distribution_minor_version", minorVersion)
	}
	p.set("os_family", familyOf(kind.name))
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
	if !p.HasProgram("lsb_release") { // the order is that of the source
		p.set("lsb", value.NewDict("id", id, "release", release, "codename", codename, "description", description, "major_release", major))
		return
	}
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
