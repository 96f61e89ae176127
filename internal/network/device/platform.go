// Package device drives a network device's command line: prompts, paging, enable, questions,
// errors and timeouts. What differs between platforms is data, one file each.
package device

import (
	"fmt"
	"slices"
)

// A Platform describes one kind of command line. Patterns are Go's regular expressions.
type Platform struct {
	Names  []string // for ansible_network_os, the full one first
	Prompt string   // matches a whole last line
	Errors []string // any of these in a reply means that the command failed

	// Setup is sent after logging in. Of each group, one must be accepted.
	Setup [][]string
	// Optional is sent after Setup, and may be refused.
	Optional []string
	// Privilege, if set, is a command and what it answers when enabled.
	Privilege [2]string

	ShowConfig, ShowDefaults, ShowSaved string
	Configure, End                      string
	Save                                Command
}

func platforms() []*Platform { return []*Platform{ios(), frr()} }

// FindPlatform returns the platform that ansible_network_os names.
func FindPlatform(name string) (*Platform, error) {
	for _, platform := range platforms() {
		if slices.Contains(platform.Names, name) {
			return platform, nil
		}
	}
	return nil, fmt.Errorf("ansible_network_os is %q, which is not built in", name)
}
