package facts

import (
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
)

func TestDistribution(t *testing.T) {
	for want, files := range map[string][]string{
		"Debian 12.7 12 bookworm Debian": {"NAME=Debian\nID=debian\nVERSION_ID=\"12\"\nVERSION_CODENAME=bookworm", "/etc/debian_version", "12.7\n"},
		"Ubuntu 24.04 24 noble Debian":   {"NAME=Ubuntu\nID=ubuntu\nVERSION_ID=\"24.04\"\nVERSION_CODENAME=noble"},
		"Rocky 9.4 9 Blue Onyx RedHat":   {"ID=\"rocky\"\nVERSION_ID=\"9.4\"\nVERSION=\"9.4 (Blue Onyx)\"", "/etc/redhat-release", "Rocky Linux release 9.4"},
		"CentOS 7.9 7 Core RedHat": {"ID=centos\nVERSION_ID=7\nVERSION=\"7 (Core)\"", "/etc/centos-release", "CentOS Linux release 7.9.2009 (Core)",
			"/etc/redhat-release", "CentOS Linux release 7.9.2009 (Core)"},
		"openSUSE Leap 15.6 15 6 Suse": {"ID=opensuse-leap\nNAME=\"openSUSE Leap\"\nVERSION_ID=\"15.6\""},
		"openEuler 22.03 22 NA RedHat": {"NAME=openEuler\nVERSION_ID=22.03\nVERSION=\"22.03 (LTS-SP1)\"", "/etc/lsb-release", ""},
		"Archlinux NA NA NA Archlinux": {"NAME=\"Arch Linux\"\nID=arch"},
		"Alpine 3.20.3 3 NA Alpine":    {"ID=alpine\nVERSION_ID=3.20.3", "/etc/alpine-release", "3.20.3"},
		"Zorin OS 17 17 NA Zorin OS":   {"NAME=\"Zorin OS\"\nID=zorin\nID_LIKE=ubuntu\nVERSION_ID=17", "/etc/lsb-release", ""},
	} {
		// The files are only pending, so the real ones stay as they are.
		s := system.New(t.Context(), system.Options{Pending: system.NewOverlay(), CheckMode: true})
		files = append([]string{"/etc/os-release"}, files...)
		for i := 0; i < len(files); i += 2 {
			if _, err := s.WriteFile(files[i], system.Bytes([]byte(files[i+1])), system.WriteOptions{}); err != nil {
				t.Fatal(err)
			}
		}
		p := &probe{System: s, facts: value.NewDict()}
		distribution(p)
		got := p.facts.Text("distribution")
		for _, key := range []string{"distribution_version", "distribution_major_version", "distribution_release", "os_family"} {
			got += " " + p.facts.Text(key)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
