package facts

// This file has the facts that come from programs that a host need not have.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// ethtool returns an interface's offloads and timestamping.
func ethtool(p *probe, name string) *value.Dict {
	facts := value.NewDict()
	if listing := p.ask("ethtool", "-k", name); listing != "" {
		features := value.NewDict()
		for line := range strings.Lines(listing) {
			if feature, state, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
				features.Set(strings.ReplaceAll(feature, "-", "_"), state)
			}
		}
		facts.Set("features", features)
	}
	listing := p.ask("ethtool", "-T", name)
	if listing == "" {
		return facts
	}
	constants := func(prefix string) *value.List {
		names := value.NewList()
		for word := range strings.FieldsSeq(listing) {
			if constant, ok := strings.CutPrefix(strings.Trim(word, "()"), prefix); ok {
				names.Append(strings.ToLower(constant))
			}
		}
		return names
	}
	facts.Set("timestamping", constants("SOF_TIMESTAMPING_"))
	facts.Set("hw_timestamp_filters", constants("HWTSTAMP_FILTER_"))
	if clock := colonFields(listing)["PTP Hardware Clock"]; clock != "" && clock != "none" {
		facts.Set("phc_index", number(clock))
	}
	return facts
}

// pciDevices returns what lspci says of each address.
func pciDevices(p *probe) map[string]string {
	described := map[string]string{}
	if p.HasProgram("lspci") {
		for line := range strings.Lines(p.ask("lspci", "-D")) {
			address, description, _ := strings.Cut(strings.TrimSpace(line), " ")
			described[address] = description
		}
	}
	return described
}

// controllerOf describes the nearest PCI device above a disk, or returns "".
func controllerOf(p *probe, disk string, pci map[string]string) string {
	for _, folder := range slices.Backward(strings.Split(p.RealPath(filepath.Join("/sys/block", disk)), "/")) {
		if description, ok := pci[folder]; ok {
			return description
		}
	}
	return ""
}

// serialNumber asks a disk for its serial number, or the kernel where sg_inq is missing.
func serialNumber(p *probe, disk string) string {
	if !p.HasProgram("sg_inq") {
		return p.ReadText("/sys/block/" + disk + "/device/serial")
	}
	found := regexp.MustCompile(`(?:Unit s|S)erial number:\s+(\w+)`).FindStringSubmatch(p.ask("sg_inq", "/dev/"+disk))
	if found == nil {
		return ""
	}
	return found[1]
}

// dmidecode fills in the firmware's facts where the kernel does not show them.
func dmidecode(p *probe, names []string) {
	keywordOf := strings.NewReplacer("bios_date", "bios-release-date", "board_name", "baseboard-product-name",
		"product_name", "system-product-name", "form_factor", "chassis-type", "bios_vendor", "bios-vendor",
		"board", "baseboard", "product", "system", "_vendor", "-manufacturer", "_serial", "-serial-number", "_", "-")
	for _, name := range names {
		lines := slices.DeleteFunc(strings.Split(p.ask("dmidecode", "-s", keywordOf.Replace(name)), "\n"), func(line string) bool {
			return strings.HasPrefix(line, "#")
		})
		if text := strings.Join(lines, ""); text != "" {
			p.set(name, text)
		}
	}
}
